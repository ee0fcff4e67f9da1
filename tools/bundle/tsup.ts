import type { Options } from "tsup";

/** Compiles `using` down, which Node 20 cannot parse. */
export const TARGET = "es2022";

/**
 * Parsing is most of what importing tfn costs. Names stay, for stack traces, and lines stay short,
 * because Node prints the line of an uncaught error. That does in place of source maps, which would
 * be a fifth of an install.
 */
const compact: Options["esbuildOptions"] = (options) =>
  Object.assign(options, { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 });

/** How every package is bundled. A few big chunks, shared by the entries, start fastest in Node. */
export const bundle = (entry: string[], overrides: Options = {}): Options => ({
  entry,
  format: "esm",
  target: TARGET,
  platform: "neutral",
  external: [/^node:/],
  removeNodeProtocol: false,
  splitting: true,

  esbuildOptions: compact,
  clean: true,
  silent: true,
  ...overrides,
});
