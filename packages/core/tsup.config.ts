import { realpathSync } from "node:fs";
import { join } from "node:path";
import { abridgeRegistry } from "../../tools/bundle/abridge-registry.ts";
import { keepTogether } from "../../tools/bundle/few-files.ts";
import { writeLicences } from "../../tools/bundle/licences.ts";
import { writeModules } from "../../tools/bundle/modules.ts";
import { bundle } from "../../tools/bundle/tsup.ts";

const ENTRIES = ["src/index.ts", "src/internal.ts"];

/** Every import of core needs a little of these, and they come as many files. */
const BUILT_IN = ["@petamoriken/float16", "crc-32", "leven", "lru.min", "p-limit", "snappyjs"];

export default bundle([...ENTRIES, "src/codecs.ts"], {
  noExternal: BUILT_IN,
  esbuildPlugins: [keepTogether(ENTRIES)],
  async onSuccess() {
    writeLicences("dist", [
      ...BUILT_IN.map((name) => `node_modules/${name}`),
      join(realpathSync("node_modules/p-limit"), "../yocto-queue"),
    ]);
    await writeModules(["src/**/*.ts"], ["model/load"]);
    await abridgeRegistry("dist/modules/registry", "dist/internal.js");
  },
});
