/** The build for a plain script tag: tfn's dist/web, a folder that needs nothing outside itself. */
import { cpSync, readFileSync } from "node:fs";
import { build, type Plugin } from "esbuild";
import { writeLicences } from "./licences.ts";
import { TARGET } from "./tsup.ts";

const FOLDER = "dist/web";

const binariesBeside: Plugin = {
  name: "binaries-beside",
  setup(bundler) {
    // The embedded copies are for bundlers that lose the files.
    bundler.onLoad({ filter: /wasm[/\\]dist[/\\]/ }, ({ path }) => ({
      contents: /tfn-[\w-]+\.js$/.test(path)
        ? "export default '';"
        : readFileSync(path, "utf8").replaceAll('"../binaries/', '"./'),
    }));
  },
};

/** run.js has `raw` for the odd step around a model, and leaves those kernels to `loadRareOps`. */
const withoutUncommon: Plugin = {
  name: "without-uncommon",
  setup(bundler) {
    bundler.onLoad({ filter: /modules[/\\]api[/\\](raw|any-op)\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/^.*\bsupplyUncommon\b.*$/gm, ""),
    }));
  },
};

export async function writeWebFolder(): Promise<void> {
  const sources: string[] = [];
  // Apart, because chunks that they shared would bring run.js what only tfn.js uses.
  for (const [name, entry] of Object.entries({ tfn: "browser", run: "run-only" })) {
    const { metafile } = await build({
      entryPoints: { [name]: `dist/modules/${entry}.js` },
      outdir: FOLDER,
      format: "esm",
      target: TARGET,
      bundle: true,
      splitting: true,
      minify: true,
      metafile: true,
      plugins: name === "run" ? [binariesBeside, withoutUncommon] : [binariesBeside],
    });
    sources.push(...Object.keys(metafile.inputs));
  }
  writeLicences(FOLDER, sources);
  cpSync("../wasm/binaries", FOLDER, { recursive: true });
  cpSync("../wasm/dist/browser-worker.js", `${FOLDER}/browser-worker.js`);
}
