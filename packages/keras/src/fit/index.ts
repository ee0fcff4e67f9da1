export * as callbacks from "./callbacks.ts";
export type * from "./types.ts";
