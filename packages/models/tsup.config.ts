import { realpathSync } from "node:fs";
import { join } from "node:path";
import { library } from "../../tools/bundle/library.ts";

export default library({
  entries: ["src/internal.ts"],
  trunk: ["@tfn/core/trunk", "load"],
  isUsedLazily: true,
  builtIn: ["@zip.js/zip.js", "crc-32", "p-limit", "snappyjs"],
  builtInBelow: [join(realpathSync("node_modules/p-limit"), "../yocto-queue")],
});
