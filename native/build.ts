// Compiles the addon to dist/tfn.node or, given a -march, with sanitizers in a folder of its own.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { sanitizedBuild, TOOLCHAIN, tensorflowHeaders } from "./paths.ts";

await import("../tools/commands/generate.ts");

const [march] = process.argv.slice(2);

process.chdir(import.meta.dirname);
execFileSync(
  process.execPath,
  [
    createRequire(import.meta.url).resolve("cmake-js/bin/cmake-js"),
    "build",
    "--generator=Ninja",
    "--log-level=error",
    `--CDCMAKE_CXX_COMPILER=${process.env.CXX ?? join(TOOLCHAIN, "bin/clang++")}`,
    `--CDHWY_INCLUDE_DIR=${process.env.HWY_INCLUDE_DIR ?? join(TOOLCHAIN, "include")}`,
    `--CDTENSORFLOW_INCLUDE_DIR=${tensorflowHeaders()}`,
    ...(march ? [`--out=${sanitizedBuild(march)}`, `--CDTFN_SANITIZE=${march}`] : []),
  ],
  { stdio: "inherit" },
);

if (!march) {
  // Writing over the file itself would crash any process that has it loaded.
  mkdirSync("dist", { recursive: true });
  copyFileSync("build/Release/tfn.node", "dist/tfn.node.new");
  renameSync("dist/tfn.node.new", "dist/tfn.node");
}
