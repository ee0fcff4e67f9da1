/**
 * The build for pages' bundlers: one file for each module, in dist/modules. They drop unused files
 * whole, but can seldom prove that a table in a big chunk is unused.
 */
import { globSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { build, type Plugin } from "esbuild";
import { nameReexports, splitIfList } from "./reexports.ts";
import { TARGET } from "./tsup.ts";

const FOLDER = "dist/modules";

/** Each dynamic import goes through a file of this suffix, which `writeLazyFront` describes. */
const LAZY_SUFFIX = ".lazy.js";

const keepImports = (lazyModules: Set<string>): Plugin => ({
  name: "keep-imports",
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
      if (kind === "entry-point") return undefined;
      const isLazy = kind === "dynamic-import" && path.endsWith(".ts");
      if (isLazy) lazyModules.add(relative("src", join(resolveDir, path)).replace(/\.ts$/, ""));
      return { path: path.replace(/\.ts$/, isLazy ? LAZY_SUFFIX : ".js"), external: true };
    }),
});

/**
 * esbuild cuts a chunk for each set of importers, so the lazy modules would shred what a page needs
 * at once into some twenty requests. Having each of them reach the same `trunk` keeps that whole.
 * These imports name nothing, so they keep no code alive, and other bundlers drop them.
 */
function writeLazyFront(name: string, trunk: readonly string[]): void {
  const specifierOf = (path: string): string =>
    path.startsWith("@") ? path : `./${relative(dirname(name), path)}.js`;
  const reach = trunk.map((path) => `import {} from "${specifierOf(path)}";\n`);
  const text = `${reach.join("")}export * from "./${basename(name)}.js";\n`;
  writeFileSync(join(FOLDER, name + LAZY_SUFFIX), text);
}

export async function writeModules(
  patterns: string[],
  trunk: readonly string[] = [],
): Promise<void> {
  const lazyModules = new Set<string>();
  const sources = globSync(patterns, { exclude: ["**/*.d.ts"] });
  const { metafile } = await build({
    entryPoints: sources,
    outbase: "src",
    outdir: FOLDER,
    format: "esm",
    target: TARGET,
    platform: "neutral",
    bundle: true,
    metafile: true,
    plugins: [keepImports(lazyModules)],
  });
  nameReexports(
    new Map(Object.entries(metafile.outputs).map(([path, { exports }]) => [path, exports])),
  );
  for (const source of sources)
    splitIfList(source, join(FOLDER, relative("src", source)).replace(/\.ts$/, ".js"));
  for (const name of lazyModules) writeLazyFront(name, trunk);
}
