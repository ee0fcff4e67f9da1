import { writeFileSync } from "node:fs";
import { buildSync, type Plugin } from "esbuild";
import { library } from "../../tools/bundle/library.ts";
import { writeLicences } from "../../tools/bundle/licences.ts";
import { TARGET } from "../../tools/bundle/tsup.ts";

/** One file, so that it starts after one request. It is the same in Node. */
const worker = buildSync({
  entryPoints: ["src/image-worker.ts"],
  bundle: true,
  minify: true,
  target: TARGET,
  conditions: ["tfn-source"],
  metafile: true,
  write: false,
});
const script = worker.outputFiles[0].text;
const embedded = `export const script = ${JSON.stringify(script)};\n`;

const forNode: Plugin = {
  name: "worker-for-node",
  setup(bundler) {
    bundler.onLoad({ filter: /worker-script\.ts$/ }, () => ({ contents: embedded }));
    bundler.onLoad({ filter: /worker-file\.ts$/ }, () => ({ contents: "export let fromFile;" }));
  },
};

export default library({
  entries: ["src/index.ts"],
  trunk: ["@tfn/core/trunk"],
  plugins: [forNode],
  async afterwards() {
    writeFileSync("dist/modules/image-worker.js", script);
    writeFileSync("dist/modules/worker-script.js", embedded);
    writeLicences("dist", Object.keys(worker.metafile.inputs));
  },
});
