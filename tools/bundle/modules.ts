/**
 * The build for pages' bundlers: one file for each module, in dist/modules. They drop unused files
 * whole, but can seldom prove that a table in a big chunk is unused.
 */
import { globSync } from "node:fs";
import { build, type Plugin } from "esbuild";
import { nameReexports } from "./reexports.ts";
import { TARGET } from "./tsup.ts";

const keepImports: Plugin = {
  name: "keep-imports",
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === "entry-point" ? undefined : { path: path.replace(/\.ts$/, ".js"), external: true },
    ),
};

export async function writeModules(patterns: string[]): Promise<void> {
  const { metafile } = await build({
    entryPoints: globSync(patterns, { exclude: ["**/*.d.ts"] }),
    outbase: "src",
    outdir: "dist/modules",
    format: "esm",
    target: TARGET,
    platform: "neutral",
    bundle: true,
    metafile: true,
    plugins: [keepImports],
  });
  nameReexports(
    new Map(Object.entries(metafile.outputs).map(([path, { exports }]) => [path, exports])),
  );
}
