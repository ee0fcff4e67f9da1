/** Importing node:fs would load all of Node's streams too, which takes milliseconds. */
export const fs: typeof import("node:fs") = process.getBuiltinModule("node:fs");
