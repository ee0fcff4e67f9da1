// Compiles the addon to dist/tfn.node.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, renameSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { TOOLCHAIN, tensorflowHeaders } from "./paths.ts";

await import("../tools/commands/generate.ts");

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
  ],
  { stdio: "inherit" },
);

// Writing over the file itself would crash any process that has it loaded.
mkdirSync("dist", { recursive: true });
copyFileSync("build/Release/tfn.node", "dist/tfn.node.new");
renameSync("dist/tfn.node.new", "dist/tfn.node");
