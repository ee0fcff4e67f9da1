// Only `export *` here. Using a name that this file listed would make esbuild count every module
// below it as reached, and a page would then download at once what it should load lazily.
export * from "./api/index.ts";
export * from "./autodiff/index.ts";
export * from "./basics.ts";
export * from "./fit/index.ts";
export * from "./image/index.ts";
export * from "./jit.ts";
export * from "./layers/index.ts";
export * from "./profile.ts";
export * from "./save/index.ts";
export * as train from "./train/index.ts";
export * as losses from "./train/losses.ts";
