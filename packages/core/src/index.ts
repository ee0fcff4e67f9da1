// Only `export *` here. Using a name that this file listed would make esbuild count every module
// below it as reached, and a page would then download at once what it should load lazily.

export * from "./api/any-op.ts";
export * from "./api/audio-files.ts";
export * from "./api/basics.ts";
export * from "./api/image-files.ts";
export * from "./api/index.ts";
export * from "./api/jit.ts";
export * from "./api/profile.ts";
export * from "./api/raw.ts";
export * from "./autodiff/index.ts";
