// What the npm scripts run. Plain JavaScript, because Node 20 must run it with nothing installed.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { installChromium } from "./browser.js";
import { installLavapipe } from "./lavapipe.js";
import { announce, Failure, prepare, ROOT, run } from "./shell.js";
import { installToolchain, stageLibrary } from "./toolchain.js";

function build() {
  if (!existsSync(join(ROOT, "packages/tfn/dist"))) announce("building (once; a few minutes)");
  stageLibrary();
  prepare("turbo", ["run", "build", "--output-logs=errors-only", "--ui=stream"]);
}

const cppSources = () =>
  ["kernels", "native", "wasm", "test"]
    .flatMap((top) =>
      readdirSync(join(ROOT, top), { recursive: true }).map((path) => `${top}/${path}`),
    )
    .filter((path) => /\.(cc|h)$/.test(path) && !/\.gen\.|\/(node_modules|build)\//.test(path));

/** Runs a script in the folder where npm was called, so that relative paths are the user's. */
const runScript = (/** @type {string} */ script, /** @type {string[]} */ args) =>
  run("node", [join(ROOT, script), ...args], { cwd: process.env.INIT_CWD ?? process.cwd() });

/** Runs tests of the packages as users install them. */
function testInstalled(/** @type {string[]} */ suites, /** @type {string[]} */ args) {
  build();
  run("vitest", ["run", "--config", "test/hosts/vitest.config.ts", ...suites, ...args]);
}

/** @type {Record<string, (args: string[]) => void>} */
const COMMANDS = {
  build,
  start(args) {
    build();
    runScript(args.length > 0 ? "packages/tfn/dist/cli/main.js" : "tools/demo/main.ts", args);
  },
  test(args) {
    build();
    installChromium();
    installLavapipe();
    run("vitest", ["run", ...args]);
  },
  "test-gpu"(args) {
    build();
    process.env.TFN_DEVICE ||= "gpu:0";
    const isGpu = process.env.TFN_DEVICE.startsWith("gpu");
    if (isGpu) runScript("packages/tfn/dist/cli/main.js", ["doctor", "--gpu"]);
    run("vitest", ["run", "--config", "test/gpu/vitest.config.ts", "--project=device", ...args]);
    if (isGpu) runScript("tools/bench/main.ts", ["--suites=standard", "--peers=tfn-native"]);
  },
  "test-cuda-build"(args) {
    build();
    run("vitest", ["run", "--config", "test/gpu/vitest.config.ts", "--project=build", ...args]);
  },
  "test-hosts"(args) {
    installChromium();
    testInstalled(["test/hosts", "test/install/tarballs"], args);
  },
  "test-platforms"(args) {
    build();
    run("vitest", ["run", "--config", "test/platforms/vitest.config.ts", ...args]);
  },
  "test-git-install": (args) => testInstalled(["test/install/git"], args),
  pack(args) {
    build();
    run("node", ["tools/pack/main.ts", ...args]);
  },
  "test-soak"(args) {
    build();
    const env = { ...process.env, TFN_SOAK: "1" };
    run("vitest", ["run", "test/safety", "--maxWorkers=1", "--testTimeout=0", ...args], { env });
  },
  "test-sanitize"(args) {
    build();
    runScript("tools/sanitize/main.ts", args);
  },
  "test-keras"(args) {
    build();
    runScript("tools/keras-sweep/main.ts", args);
  },
  bench(args) {
    build();
    installChromium();
    runScript("tools/bench/main.ts", args);
  },
  "bench-server"(args) {
    build();
    runScript("tools/bench/server/main.ts", args);
  },
  "gpu-kit"() {
    build();
    run("node", ["--conditions=tfn-source", "tools/gpu-kit/main.ts"]);
  },
  playground(args) {
    build();
    runScript("examples/playground/main.ts", args);
  },
  docs() {
    const folder = join(ROOT, "tools/api-reference");
    run(join(folder, "node_modules/.bin/typedoc"), [], { cwd: folder });
    announce("open docs/api/index.html");
  },
  lint(args) {
    const fix = args.includes("--write");
    run("biome", ["check", "--error-on-warnings", ...args]);
    run("node", ["tools/order/main.ts"]);
    run("clang-format", [...(fix ? ["-i"] : ["--dry-run", "--Werror"]), ...cppSources()]);
  },
  typecheck: (args) => run("tsc", args),
  exec([command, ...args]) {
    installLavapipe();
    run(command, args);
  },
};

const [name, ...args] = process.argv.slice(2);
try {
  if (Number.parseInt(process.versions.node, 10) < 20) {
    throw new Failure(`tfn needs Node 20 or later, but this is ${process.version}.`);
  }
  if (!Object.hasOwn(COMMANDS, name)) {
    throw new Failure(`Usage: main.js ${Object.keys(COMMANDS).join("|")} [arguments]`);
  }
  installToolchain();
  COMMANDS[name](args);
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  if (error.message) console.error(error.message);
  process.exitCode = error.exitCode;
}
