/** Models what more threads than the machine has would give. docs/threads.md has the method. */
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TOOLCHAIN } from "../../../native/paths.ts";
import { markdownTable } from "../markdown.ts";
import { exportStandard } from "../setup.ts";
import type { Parts } from "./child.ts";

const ROOT = join(import.meta.dirname, "../../..");
const MODELS = ["mobilenetv2", "resnet50", "bert_mini"];
const THREADS = [2, 8, 16];
/** Six trips of a cache line between cores that share no cache. */
const BARRIER_MS = 0.0015;
const TOTALS_BYTES = 3 * Float64Array.BYTES_PER_ELEMENT;

/** Links the built addon again, with this folder's workers in place of its own. */
function linkAddon(addon: string): void {
  const options = { cwd: join(ROOT, "native/build"), encoding: "utf8" } as const;
  const objects = execFileSync("ninja", ["-t", "inputs", "Release/tfn.node"], options)
    .split("\n")
    .filter((path) => path.endsWith(".o") && !path.endsWith("runtime/workers.cc.o"));
  const includes = ["", "include", "build"].map((path) => `-I${join(ROOT, "kernels", path)}`);
  const flags = ["-std=c++20", "-O2", "-fPIC", "-shared", "-static-libstdc++", "-o", addon];
  const workers = join(import.meta.dirname, "workers.cc");
  const compiler = process.env.CXX ?? join(TOOLCHAIN, "bin/clang++");
  execFileSync(compiler, [...flags, ...includes, workers, ...objects], options);
}

function partsOf(model: string, threads: number, addon: string): Parts {
  const totals = `${addon}.totals`;
  writeFileSync(totals, new Uint8Array(TOTALS_BYTES));
  const swap = ["--import", join(ROOT, "tools/sanitize/swap-addon.ts")];
  const args = [...process.execArgv, ...swap, join(import.meta.dirname, "child.ts")];
  const env = { ...process.env, TFN_OTHER_ADDON: addon, TFN_TOTALS: totals };
  return JSON.parse(`${execFileSync(process.execPath, [...args, model, `${threads}`], { env })}`);
}

const msOf = ({ jobs, serialMs, slowestSharesMs }: Parts): number =>
  serialMs + slowestSharesMs + jobs * BARRIER_MS;

export function manyThreadsTable(folder: string, wanted: RegExp): string {
  exportStandard(folder);
  mkdirSync(join(folder, "works"), { recursive: true });
  const addon = join(folder, "works/many-threads.node");
  linkAddon(addon);
  const rows = MODELS.filter((name) => wanted.test(name)).map((name) => {
    const [alone, ...shared] = [1, ...THREADS].map((threads) =>
      partsOf(join(folder, "models", name), threads, addon),
    );
    const { jobs, serialMs } = shared[0];
    const gains = shared.map((parts) => (msOf(alone) / msOf(parts)).toFixed(1));
    return [name, `${jobs}`, `${((100 * serialMs) / msOf(alone)).toFixed(1)}%`, ...gains];
  });
  const heading = ["Work", "Barriers", "Serial share", ...THREADS.map((n) => `${n} threads`)];
  return markdownTable([heading, ...rows]);
}
