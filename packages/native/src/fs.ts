/** Importing node:fs would load all of Node's streams too, which takes milliseconds. */
export const fs: typeof import("node:fs") = process.getBuiltinModule("node:fs");

/** For a file that we can do without. Under Node's permission model, even asking may throw. */
export function isVisible(path: string): boolean {
  try {
    return fs.existsSync(path);
  } catch {
    return false;
  }
}
