/** Builds dist/gpu-kit.tar.xz, which checks and times WebGPU on a Linux x64 machine with no network. */
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { serialize } from "node:v8";
import { build } from "esbuild";
import { allAnswers } from "../../test/conformance/answers.ts";
import { ROOT, TOOLCHAIN } from "../bootstrap/shell.js";
import { installFromConda } from "../bootstrap/toolchain.js";

const DIST = join(ROOT, "dist");
const STAGE = join(DIST, "gpu-kit");
const MOST_BYTES = 50e6;

/** The kit's libraries are only a fallback, since a driver needs the system's own. */
const SCRIPT = `#!/bin/sh
kit=$(dirname "$(readlink -f "$0")")
/sbin/ldconfig -p | grep -q libvulkan.so.1 || export LD_LIBRARY_PATH="\${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$kit/loader"
exec "$kit/bin/node" "$kit/program/program.js" "$@"
`;

const copy = (from: string, to: string): void =>
  cpSync(from, join(STAGE, to), { dereference: true, recursive: true });

/** Node 20 is the smallest that tfn runs on. It finds its libraries in ../lib. */
function stageNode(): void {
  const prefix = join(TOOLCHAIN, "gpu-kit");
  installFromConda(prefix, ["nodejs=20", "libvulkan-loader=1"], "gpu-kit");
  const node = join(prefix, "bin/node");
  copy(node, "bin/node");
  for (const [, path] of execFileSync("ldd", [node], { encoding: "utf8" }).matchAll(/=> (\S+)/g))
    if (path.startsWith(prefix)) copy(path, join("lib", basename(path)));
  copy(join(prefix, "lib/libvulkan.so.1"), "loader/libvulkan.so.1");
}

async function stageProgram(): Promise<void> {
  await build({
    entryPoints: [join(import.meta.dirname, "program.ts")],
    outdir: join(STAGE, "program"),
    bundle: true,
    splitting: true,
    external: ["webgpu"],
    platform: "node",
    mainFields: ["module", "main"],
    format: "esm",
    target: "node20",
    logLevel: "error",
    // For TF.js's dependencies, which are CommonJS.
    banner: {
      js: "var require = process.getBuiltinModule('module').createRequire(import.meta.url);",
    },
  });
  writeFileSync(join(STAGE, "package.json"), '{ "type": "module" }\n');
  for (const path of ["package.json", "index.js", "dist/linux-x64"])
    copy(join(ROOT, "node_modules/webgpu", path), join("node_modules/webgpu", path));
  writeFileSync(join(STAGE, "run"), SCRIPT, { mode: 0o755 });
}

rmSync(STAGE, { recursive: true, force: true });
mkdirSync(STAGE, { recursive: true });
stageNode();
await stageProgram();
writeFileSync(join(STAGE, "program/answers.bin"), serialize(await allAnswers()));
execFileSync("tar", ["-cJf", "gpu-kit.tar.xz", "gpu-kit"], {
  cwd: DIST,
  env: { ...process.env, XZ_OPT: "-T0" },
});
const { size } = statSync(`${STAGE}.tar.xz`);
console.log(`${STAGE}.tar.xz has ${(size / 1e6).toFixed(1)} MB. Unpack it, and run gpu-kit/run.`);
if (size > MOST_BYTES) throw new Error(`That is over ${MOST_BYTES / 1e6} MB.`);
