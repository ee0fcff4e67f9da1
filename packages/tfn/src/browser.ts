// tfn for pages and workers. Only `export *` here, for the reason that @tfn/core's index gives.
export * from "@tfn/core";
export * from "@tfn/data";
export * from "@tfn/keras";
export * from "@tfn/media";
export * from "./gpu-buffers.ts";
export * from "./page.ts";
