// Only `export *` here, for the reason that @tfn/core's index gives.
export * from "./decode-image.ts";
export * from "./draw.ts";
export * from "./from-pixels.ts";
export * from "./placement.ts";
