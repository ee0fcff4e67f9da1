/** Makes the calls, in a process that may not survive them. */
import { openSync, readFileSync, writeSync } from "node:fs";
import { clearOpCache, type OpDef, opDefOf } from "@tfn/core/internal";
import type { SweepCall } from "./call.ts";
import { Drawer } from "./draw.ts";
import { seedCalls } from "./ops.ts";
import { attempt, type Outcome, routesOfOp, startBackend } from "./routes.ts";
import { type Entry, type Job, MEMORY_CAP_KIB, type Totals } from "./sweep.ts";
import { isTfjs, tfjsDefs } from "./tfjs-ops.ts";

const job: Job = JSON.parse(readFileSync("job.json", "utf8"));
const journal = openSync("journal", "w");
const totals: Totals = {};
Error.stackTraceLimit = 3;
await startBackend(job.backend);

/** The entry is on disk before the call starts. */
async function record(position: number, route: string, call: SweepCall): Promise<Outcome> {
  const name = isTfjs(call.op) ? `tfjs-${route}` : route;
  totals[name] ??= { calls: 0, worked: 0 };
  totals[name].calls++;
  const entry: Entry = { position, route, call, totals };
  writeSync(journal, `${JSON.stringify(entry)}\n`, 0);
  const outcome = await attempt(route, call);
  if (!outcome.complaint) totals[name].worked++;
  if (outcome.fault) writeSync(1, `${JSON.stringify({ route, call, cause: outcome.fault })}\n`);
  return outcome;
}

/** Errors stand in for coverage: a call that gets a new one has got past another check. */
const kindOf = (complaint: string): string =>
  complaint
    .replace(/ with input shapes.*|(?<!rank )-?\b\d[\d.e+]*|\[[^\]]*\]|"[^"]*"|\b\w+\d+\b/gs, "")
    .slice(0, 120);

const dataKibibytes = (): number =>
  Number(/VmData:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1]);
/** WebAssembly's memory never shrinks, and at the cap it would be V8 that failed. */
const isAtCap = (): boolean => job.backend === "wasm" && dataKibibytes() > MEMORY_CAP_KIB * 0.9;

const HOPELESS_AFTER = 24;
const MOST_KEPT_SUCCESSES = 12;

async function explore(op: string, position: number, seeds: SweepCall[]): Promise<void> {
  const hash = [...op].reduce((sum, letter) => Math.imul(sum, 31) + letter.charCodeAt(0), job.seed);
  const def = isTfjs(op) ? (tfjsDefs().get(op) as OpDef) : opDefOf(op);
  const drawer = new Drawer(def, hash + position);
  const kinds = new Set<string>();
  const kept: { call: SweepCall; complaint: string }[] = [];
  const working: typeof kept = [];
  const tried: SweepCall[] = [];
  let isHopeless = true;

  function next(count: number): SweepCall {
    if (count < 6 || drawer.below(working.length > 0 ? 20 : 5) === 0) {
      return seeds.length > 0 && drawer.below(3) > 0 ? drawer.pick(seeds) : drawer.plausible();
    }
    const pool = working.length > 0 && drawer.below(4) > 0 ? working : kept;
    const { call, complaint } = drawer.pick(drawer.below(2) ? pool.slice(-2) : pool);
    const once = drawer.mutate(call, complaint);
    return drawer.below(4) > 0 ? once : drawer.mutate(once, "");
  }

  // TensorFlow optimises each function that it is given, which costs as much as many calls.
  const isCostly = def.attrs.some(({ kind }) => kind === "func") || op.startsWith("Xla");
  for (let count = 0; count < job.callsPerOp / (isCostly ? 10 : 1); count++) {
    if (isHopeless && count === HOPELESS_AFTER) return;
    const call = next(count);
    const { complaint, code, fault } = await record(position, "eager", call);
    if (fault || isAtCap()) return;
    isHopeless &&= code === "UNSUPPORTED";
    if (code !== "UNSUPPORTED") tried.push(call);
    if (!complaint) {
      const isFull = working.length === MOST_KEPT_SUCCESSES;
      working[isFull ? 1 + drawer.below(working.length - 1) : working.length] = { call, complaint };
    }
    if (kinds.size < kinds.add(kindOf(complaint)).size) kept.push({ call, complaint });
  }
  for (const route of await routesOfOp(op, job.compiledRoutes)) {
    for (let count = 0; count < job.compiledCallsPerOp && tried.length > 0; count++) {
      const pool = drawer.pick([kept, working, []]);
      const call = drawer.pick(pool)?.call ?? drawer.pick(tried);
      if ((await record(position, route, call)).fault) return;
    }
  }
}

const seedsOf = job.tasks.some((task) => typeof task === "string") ? await seedCalls() : () => [];
const startingKibibytes = dataKibibytes();
for (const [position, task] of job.tasks.entries()) {
  if (position < job.start) continue;
  if (typeof task === "string") await explore(task, position, seedsOf(task));
  else {
    for (const route of await routesOfOp(task.op, ["eager", ...job.compiledRoutes]))
      await record(position, route, task);
  }
  clearOpCache();
  // The next op starts in a new process, with room to grow.
  if (dataKibibytes() > (startingKibibytes + MEMORY_CAP_KIB) / 2) break;
}
