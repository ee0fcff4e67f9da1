/** Bundles the specs that ship inside @tensorflow/tfjs-core, whose modules Node cannot load as they are. */
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build } from "esbuild";

const require = createRequire(import.meta.url);
const { version } = require("@tensorflow/tfjs-core/package.json");
const BUNDLE = join(import.meta.dirname, `../../.toolchain/tfjs-specs/${version}.cjs`);

export async function bundleSpecs(): Promise<string> {
  if (existsSync(BUNDLE)) return BUNDLE;
  mkdirSync(dirname(BUNDLE), { recursive: true });
  const outfile = `${BUNDLE}.${process.pid}`;
  await build({
    stdin: {
      contents: `
        require("./index.js");
        require("./public/chained_ops/register_all_chained_ops.js");
        require("./register_all_gradients.js");
        exports.setTestEnvs = require("./jasmine_util.js").setTestEnvs;
        exports.define = () => require("./tests.js");`,
      resolveDir: dirname(require.resolve("@tensorflow/tfjs-core")),
    },
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    ignoreAnnotations: true,
    external: ["jasmine-core", "@tensorflow/*", "node-fetch"],
    logLevel: "error",
    outfile,
  });
  renameSync(outfile, BUNDLE);
  return BUNDLE;
}
