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

const HDF5 = "h5wasm";

/** It is 4 MB, so both entries share one copy. */
const sharedHdf5: Plugin = {
  name: "shared-hdf5",
  setup: (bundler) =>
    bundler.onResolve({ filter: new RegExp(`^${HDF5}$`) }, () => ({
      path: `./${HDF5}.js`,
      external: true,
    })),
};

const SETTINGS = {
  outdir: FOLDER,
  format: "esm",
  target: TARGET,
  bundle: true,
  minify: true,
  metafile: true,
} as const;

export async function writeWebFolder(): Promise<void> {
  const hdf5 = await build({
    ...SETTINGS,
    entryPoints: { [HDF5]: `../keras/node_modules/${HDF5}/dist/esm/hdf5_hl.js` },
    // It holds its WebAssembly as a string, which escapes would make a third longer.
    charset: "utf8",
  });
  const sources = Object.keys(hdf5.metafile.inputs);
  // Apart, because chunks that they shared would bring run.js what only tfn.js uses.
  for (const [name, entry] of Object.entries({ tfn: "browser", run: "run-only" })) {
    const { metafile } = await build({
      entryPoints: { [name]: `dist/modules/${entry}.js` },
      ...SETTINGS,
      splitting: true,
      plugins: [binariesBeside, sharedHdf5, ...(name === "run" ? [withoutUncommon] : [])],
    });
    sources.push(...Object.keys(metafile.inputs));
  }
  writeLicences(FOLDER, sources);
  cpSync("../media/dist/modules/image-worker.js", `${FOLDER}/image-worker.js`);
  cpSync("../wasm/binaries", FOLDER, { recursive: true });
  cpSync("../wasm/dist/browser-worker.js", `${FOLDER}/browser-worker.js`);
}
