/** Compiles the addon for any platform, with Zig, which brings each one's C and C++ libraries. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { installFromConda } from "../tools/bootstrap/toolchain.js";
import { TOOLCHAIN, tensorflowHeaders } from "./paths.ts";
import { PLATFORMS } from "./platforms.ts";

export const ZIG_PREFIX: string = join(TOOLCHAIN, "../zig");
const ZIG = join(ZIG_PREFIX, "bin/zig");
const MODULES = join(import.meta.dirname, "node_modules");

function run(command: string, ...args: string[]): void {
  const env = { ...process.env, ZIG_GLOBAL_CACHE_DIR: join(ZIG_PREFIX, "cache") };
  execFileSync(command, args, { env, stdio: ["ignore", process.stderr, process.stderr] });
}

/** Windows must be told beforehand that Node-API is in node.exe. */
function importLibrary(folder: string): string {
  const library = join(folder, "libnode_api.a");
  const definitions = join(MODULES, "node-api-headers/def/node_api.def");
  if (!existsSync(library))
    run(ZIG, "dlltool", "-m", "i386:x86-64", "-d", definitions, "-l", library);
  return library;
}

/** The commands must have been generated, as any build does. Gives the folder that holds dist/tfn.node. */
export function crossCompile(name: string): string {
  const { os, target } = PLATFORMS[name];
  installFromConda(ZIG_PREFIX, ["zig=0.15"], "Zig");
  const folder = join(TOOLCHAIN, "../cross", name);
  mkdirSync(folder, { recursive: true });
  const settings = {
    // Zig takes GCC's flags for every system, so CMake need not know which it is.
    CMAKE_SYSTEM_NAME: "Linux",
    TFN_CROSS: os,
    CMAKE_SYSTEM_PROCESSOR: target.split("-")[0],
    CMAKE_CXX_COMPILER: [ZIG, "c++", "-target", target].join(";"),
    CMAKE_CXX_COMPILER_WORKS: "ON",
    CMAKE_LINK_DEPENDS_USE_LINKER: "OFF",
    CMAKE_BUILD_TYPE: "Release",
    CMAKE_LIBRARY_OUTPUT_DIRECTORY: join(folder, "dist"),
    CMAKE_JS_INC: ["node-api-headers/include", "node-addon-api"]
      .map((path) => join(MODULES, path))
      .join(";"),
    CMAKE_JS_LIB: os === "win32" ? importLibrary(folder) : "",
    HWY_INCLUDE_DIR: join(TOOLCHAIN, "include"),
    TENSORFLOW_INCLUDE_DIR: tensorflowHeaders(),
  };
  const definitions = Object.entries(settings).map(([key, value]) => `-D${key}=${value}`);
  if (!existsSync(join(folder, "build.ninja")))
    run("cmake", "-S", import.meta.dirname, "-B", folder, "-GNinja", ...definitions);
  run("ninja", "--quiet", "-C", folder);
  return folder;
}
