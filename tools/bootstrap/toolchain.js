// Installs the pinned compilers, libraries and Node into .toolchain/, and puts them on PATH.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";
import { announce, Failure, findOnPath, prepare, ROOT, TOOLCHAIN } from "./shell.js";

const PREFIX = join(TOOLCHAIN, "env");

/** conda-forge packages, as name=version or name=version=build. */
function wantedPackages() {
  const tensorflowBuild = process.arch === "x64" ? "cpu*_54" : "cpu*";
  return [
    "nodejs=24",
    "clangxx=21",
    // The oldest glibc that the addon runs on.
    ...(process.platform === "linux" && process.arch === "x64" ? ["sysroot_linux-64=2.28"] : []),
    "cmake=4",
    "ninja=1",
    "libhwy=1.4.0",
    "clang-format=22",
    ...(process.env.EMSDK ? [] : ["emscripten=4.0.9"]),
    ...(process.env.TFN_LIBTENSORFLOW
      ? []
      : [`libtensorflow=2.19.1=${tensorflowBuild}`, "binutils=2"]),
  ];
}

/** Each installed package has a file here named name-version-build.json. */
export function installedPackages(prefix = PREFIX) {
  const folder = join(prefix, "conda-meta");
  return existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith(".json")) : [];
}

/** @param {string} prefix @param {string} spec */
function isInstalled(prefix, spec) {
  const [name, version, build = "*"] = spec.split("=");
  const pattern = new RegExp(
    `^${name}-${version}(\\.[^-]+)?-${build.replace("*", "[^-]*")}\\.json$`,
  );
  return installedPackages(prefix).some((file) => pattern.test(file));
}

/** Makes the paths that the user named absolute, since the build runs in other folders. */
function checkNamedPaths() {
  for (const [name, inside, what] of [
    ["EMSDK", "upstream/emscripten/emcc", "an emsdk folder with Emscripten installed"],
    ["TFN_LIBTENSORFLOW", "", "a libtensorflow file, such as /opt/tensorflow/lib/libtensorflow.so"],
  ]) {
    const given = process.env[name];
    if (!given) continue;
    const path = resolve(process.env.INIT_CWD ?? ".", given);
    if (!existsSync(join(path, inside))) {
      throw new Failure(`${name} must name ${what}, but ${join(path, inside)} does not exist.`);
    }
    process.env[name] = path;
  }
  if (process.platform !== "linux" && !process.env.TFN_LIBTENSORFLOW) {
    throw new Failure(
      "The pinned libtensorflow is for Linux. Install one from " +
        "https://www.tensorflow.org/install/lang_c and set TFN_LIBTENSORFLOW to the library file.",
    );
  }
}

/**
 * Installs conda-forge packages into a folder, unless they are there.
 * @param {string} prefix @param {string[]} wanted @param {string} what
 * @param {string[]} flags For the package manager.
 */
export function installFromConda(prefix, wanted, what, flags = []) {
  if (wanted.every((spec) => isInstalled(prefix, spec))) return;
  const manager = findOnPath("micromamba", "mamba", "conda");
  if (!manager) {
    throw new Failure(
      `Cannot install ${what} from conda-forge: none of micromamba, mamba and conda is on PATH.\n` +
        "Install micromamba, a single file, and try again: " +
        "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
    );
  }
  announce(`installing ${what} into .toolchain/ with ${basename(manager)} (once; a few minutes)`);
  const action = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  const channel = ["--override-channels", "--channel", "conda-forge"];
  prepare(manager, [action, "--yes", "--prefix", prefix, ...channel, ...flags, ...wanted]);
}

function activate() {
  const { EMSDK, PATH } = process.env;
  const emscripten = EMSDK ? [join(EMSDK, "upstream/emscripten")] : [];
  const tools = [join(PREFIX, "bin"), join(ROOT, "node_modules/.bin")];
  process.env.PATH = [...emscripten, ...tools, PATH].join(delimiter);
  // The Binaryen that conda-forge pairs with Emscripten is too old for it.
  if (!EMSDK) process.env.EM_BINARYEN_ROOT ??= join(ROOT, "node_modules/binaryen");
  process.env.TURBO_TELEMETRY_DISABLED = "1";
}

/**
 * Runs `action` unless it has made `output` from the same `inputs` before.
 * @param {string} name @param {string} output @param {string[]} inputs @param {() => void} action
 */
function once(name, output, inputs, action) {
  const stamp = join(TOOLCHAIN, "stamps", name);
  const digest = createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
  if (existsSync(output) && existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  action();
  mkdirSync(join(TOOLCHAIN, "stamps"), { recursive: true });
  writeFileSync(stamp, digest);
}

/** @param {string} path */
const read = (path) => readFileSync(join(ROOT, path), "utf8");

function installNodePackages() {
  const pnpm = JSON.parse(read("package.json")).packageManager;
  once("pnpm", join(PREFIX, "bin/pnpm"), [pnpm], () => {
    prepare("npm", ["install", "--global", "--prefix", PREFIX, pnpm]);
  });
  once(
    "node_modules",
    join(ROOT, "node_modules/.bin/turbo"),
    [ROOT, read("pnpm-lock.yaml")],
    () => {
      announce("installing packages");
      prepare("pnpm", ["install", "--frozen-lockfile", "--config.confirm-modules-purge=false"]);
    },
  );
}

export function installToolchain() {
  checkNamedPaths();
  installFromConda(PREFIX, wantedPackages(), "the toolchain");
  activate();
  installNodePackages();
}

/** Lays out the packaged libtensorflow. It is 600 MB, too much for turbo's cache. */
export function stageLibrary() {
  if (process.env.TFN_LIBTENSORFLOW) return;
  const script = "native/stage-library.ts";
  const sources = [script, "packages/tfn/src/cli/private-runtime.ts"];
  const inputs = [...sources.map((path) => read(path)), ...installedPackages()];
  once("libtensorflow", join(ROOT, "native/lib"), inputs, () => prepare("node", [script]));
}
