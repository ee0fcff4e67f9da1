// Only `export *` here, for the reason that @tfn/core's index gives.
export * from "./fit/index.ts";
export * from "./layers/index.ts";
export * from "./models.ts";
export * from "./save/index.ts";
export * as train from "./train/index.ts";
export * as losses from "./train/losses.ts";
