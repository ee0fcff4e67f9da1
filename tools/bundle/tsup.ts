import type { Options } from "tsup";

/** How every package is bundled. Entries share chunks, so each module has one instance. */
export const bundle = (entry: string[], overrides: Options = {}): Options => ({
  entry,
  format: "esm",
  // Compiles `using` down, which Node 20 cannot parse.
  target: "es2022",
  platform: "neutral",
  external: [/^node:/],
  removeNodeProtocol: false,
  splitting: true,
  sourcemap: true,
  clean: true,
  silent: true,
  ...overrides,
});
