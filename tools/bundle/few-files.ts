/** Node spends a quarter of a millisecond on each file that it imports, before it parses any. */
import { resolve } from "node:path";
import type { Plugin } from "esbuild";

const LAZY = "lazy";

/**
 * esbuild cuts a chunk for each set of importers, so every dynamic import would split what loads at
 * once into more files. This has each one reach all of `entries`, which leaves no such difference.
 */
export const keepTogether = (entries: readonly string[]): Plugin => ({
  name: "keep-together",
  setup(bundler) {
    const paths = entries.map((entry) => resolve(entry));
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
      return kind === "dynamic-import"
        ? { path: resolve(resolveDir, path), namespace: LAZY }
        : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: LAZY }, ({ path }) => ({
      contents: [
        ...paths.map((entry) => `import {} from ${JSON.stringify(entry)};`),
        `export * from ${JSON.stringify(path)};`,
      ].join("\n"),
      resolveDir: ".",
    }));
  },
});
