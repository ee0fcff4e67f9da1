/** Runs the sweep in child processes, one at a time, and carries on after each crash. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { SweepCall } from "./call.ts";

export interface SweepOptions {
  readonly backend: string;
  /** An op to explore, or one call to make on every route. */
  readonly tasks: readonly (string | SweepCall)[];
  readonly seed: number;
  readonly callsPerOp: number;
  /** Each of these routes gets `compiledCallsPerOp` of the calls that were made eagerly. */
  readonly compiledRoutes: readonly string[];
  readonly compiledCallsPerOp: number;
}

export interface Job extends SweepOptions {
  readonly start: number;
}

/** By route. Those of TF.js's functions start with "tfjs". */
export type Totals = Record<string, { calls: number; worked: number }>;

export const showTotals = (totals: Totals): string =>
  Object.entries(totals)
    .map(([route, { calls, worked }]) => `${route} ${calls} (${worked} accepted)`)
    .join(", ");

export interface Entry {
  readonly totals: Totals;
  readonly position: number;
  readonly route: string;
  readonly call: SweepCall;
}

export interface Crash {
  readonly route: string;
  readonly call: SweepCall;
  readonly cause: string;
}

/** "libtensorflow" is the native backend with that engine. */
export const SWEPT_BACKENDS: readonly string[] = ["native", "libtensorflow", "wasm"];

export const routesOf = (backend: string): string[] => [
  ...["jit", "model", "file", "gradient"],
  ...(backend === "wasm" ? [] : ["dataset"]),
];

export const MEMORY_CAP_KIB: number = 1.5 * 2 ** 20;
/** A call hangs once it has used this much processor time, or has slept for this long. */
const HANG_SECONDS = 4;
const POLLS_PER_SECOND = 4;
const TICKS_PER_SECOND = 100;

/** Reads /proc, so that a busy or paused machine is not taken for a hang. */
function watchForHang(pid: number, progress: () => string, onHang: () => void): NodeJS.Timeout {
  let [last, startTicks, lastTicks, sleeps] = ["", 0, 0, 0];
  return setInterval(() => {
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
    const ticks = Number(fields[10]) + Number(fields[11]);
    const now = progress();
    if (now !== last || now === "") [last, startTicks, sleeps] = [now, ticks, 0];
    if (state === "S" && ticks === lastTicks) sleeps++;
    lastTicks = ticks;
    const seconds = Math.max((ticks - startTicks) / TICKS_PER_SECOND, sleeps / POLLS_PER_SECOND);
    if (seconds > HANG_SECONDS) onHang();
  }, 1000 / POLLS_PER_SECOND);
}

async function runWorker(
  folder: string,
  job: Job,
  onCrash: (crash: Crash) => void,
): Promise<{ entry: Entry; cause: string | undefined }> {
  writeFileSync(join(folder, "job.json"), JSON.stringify(job));
  writeFileSync(join(folder, "journal"), "");
  const lastEntry = (): string => readFileSync(join(folder, "journal"), "utf8").split("\n")[0];
  const node = [
    process.execPath,
    "--conditions=tfn-source",
    join(import.meta.dirname, "worker.ts"),
  ];
  const script = `ulimit -c 0; ulimit -s 2048; ulimit -d ${MEMORY_CAP_KIB}; exec "$@"`;
  const child = spawn("sh", ["-c", script, "sh", ...node], {
    cwd: folder,
    stdio: ["ignore", "pipe", "pipe"],
    env: { NODE_COMPILE_CACHE: join(folder, "cache"), ...process.env },
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log = (log + text).slice(-4000);
  });
  createInterface(child.stdout).on("line", (line) => {
    if (line.startsWith('{"route"')) onCrash(JSON.parse(line));
  });
  const watchdog = watchForHang(child.pid as number, lastEntry, () => {
    log = "hang";
    child.kill("SIGKILL");
  });
  child.on("exit", () => clearInterval(watchdog));
  const [status, signal] = await once(child, "close");
  if (!lastEntry()) throw new Error(`The sweep's worker did not start:\n${log}`);
  const reason =
    /(Check failed|what\(\)|FATAL ERROR|\] ).*/.exec(log)?.[0] ?? log.trim().slice(-160);
  return {
    entry: JSON.parse(lastEntry()),
    cause: status === 0 ? undefined : `${signal ?? status} ${reason.slice(0, 200)}`,
  };
}

export async function sweep(
  options: SweepOptions,
  onCrash: (crash: Crash) => void,
): Promise<Totals> {
  const folder = mkdtempSync(join(tmpdir(), "tfn-sweep-"));
  const totals: Totals = {};
  try {
    for (let start = 0; start < options.tasks.length; ) {
      const { entry, cause } = await runWorker(folder, { ...options, start }, onCrash);
      for (const [route, { calls, worked }] of Object.entries(entry.totals)) {
        totals[route] ??= { calls: 0, worked: 0 };
        totals[route].calls += calls;
        totals[route].worked += worked;
      }
      if (cause) onCrash({ route: entry.route, call: entry.call, cause });
      start = entry.position + 1;
    }
    return totals;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
