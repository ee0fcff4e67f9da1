import type { Options } from "tsup";

/** Compiles `using` down, which Node 20 cannot parse. */
export const TARGET = "es2022";

/** How every package is bundled. A few big chunks, shared by the entries, start fastest in Node. */
export const bundle = (entry: string[], overrides: Options = {}): Options => ({
  entry,
  format: "esm",
  target: TARGET,
  platform: "neutral",
  external: [/^node:/],
  removeNodeProtocol: false,
  splitting: true,
  sourcemap: true,
  clean: true,
  silent: true,
  ...overrides,
});
