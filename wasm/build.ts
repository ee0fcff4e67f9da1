/**
 * Builds kernels/ into packages/wasm/binaries/. With --quick it builds only the relaxed-SIMD
 * modules and skips wasm-opt, which keeps function names for profilers.
 */
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const ROOT = join(import.meta.dirname, "..");
const TOOLCHAIN = join(ROOT, ".toolchain");
const BUILD = join(ROOT, "wasm/build");
const BINARIES = join(ROOT, "packages/wasm/binaries");

const { quick } = parseArgs({ options: { quick: { type: "boolean" } } }).values;
const { EMSDK, EM_CACHE, HWY_INCLUDE_DIR, PATH } = process.env;

const env = {
  ...process.env,
  PATH: [EMSDK && join(EMSDK, "upstream/emscripten"), join(TOOLCHAIN, "env/bin"), PATH]
    .filter(Boolean)
    .join(delimiter),
  EM_CACHE: EM_CACHE ?? join(TOOLCHAIN, "emscripten-cache"),
};

function run(command: string, ...args: string[]): void {
  try {
    execFileSync(command, args, { env, stdio: "inherit" });
  } catch (error) {
    console.error(`The WebAssembly build failed. ${(error as Error).message}`);
    process.exit(1);
  }
}

const modified = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function optimize(linked: string): string {
  const optimized = linked.replace(/\.wasm$/, ".opt.wasm");
  if (modified(optimized) < modified(linked)) {
    const wasmOpt = fileURLToPath(import.meta.resolve("binaryen/bin/wasm-opt"));
    const strip = ["--strip-debug", "--strip-producers", "--strip-target-features"];
    run(process.execPath, wasmOpt, linked, "-O3", "--converge", ...strip, "-o", optimized);
  }
  return optimized;
}

function build(stem: string): string[] {
  const names = levels.flatMap((level) => [
    `${stem}-${level}.wasm`,
    `${stem}-${level}-threads.wasm`,
  ]);
  run("ninja", "-C", BUILD, "--quiet", "-k", "0", ...names);
  return names;
}

/** Has the main module export the functions that the one for narrow numbers calls. */
function listImports(level: string): void {
  const module = new WebAssembly.Module(readFileSync(join(BUILD, `tfn-narrow-${level}.wasm`)));
  const flags = WebAssembly.Module.imports(module)
    .filter(({ kind }) => kind === "function")
    .map(({ name }) => `--export=${name}\n`)
    .join("");
  const path = join(BUILD, `narrow-${level}-imports.txt`);
  // An unchanged file keeps its time, so nothing is linked again.
  if (!existsSync(path) || readFileSync(path, "utf8") !== flags) writeFileSync(path, flags);
}

await import("../tools/commands/generate.ts");

run("embuilder", "build", "libc", "libc_optz", "libcompiler_rt", "libdlmalloc");
if (!existsSync(join(BUILD, "build.ninja"))) {
  const highway = `-DHWY_INCLUDE_DIR=${HWY_INCLUDE_DIR ?? join(TOOLCHAIN, "env/include")}`;
  run("emcmake", "cmake", "-S", import.meta.dirname, "-B", BUILD, "-G", "Ninja", highway);
}

const levels = quick ? ["relaxed"] : ["relaxed", "simd"];
const modules = build("tfn-narrow");
levels.forEach(listImports);
modules.push(...build("tfn"));

mkdirSync(BINARIES, { recursive: true });
for (const name of modules) {
  const linked = join(BUILD, name);
  // Renamed into place, so that a running test never reads half a module.
  const staged = join(BUILD, `${name}.${process.pid}`);
  copyFileSync(quick ? linked : optimize(linked), staged);
  renameSync(staged, join(BINARIES, name));
}
