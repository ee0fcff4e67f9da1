/** Runs whole programs from scenarios/, each in a process of its own. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";

/** `npm run test:soak` sets this, for the full-sized version of every test here. */
export const IS_LONG = process.env.TFN_SOAK === "1";

export const BACKENDS = ["native", "wasm"];

/** In MiB. The heaps move by tens of them; a loss in each round would cost 100 or more. */
export const MOST_GROWTH = 48;

/** V8 would grow its young generation by 100 MiB at a time of its choosing, which is no leak. */
const STEADY_HEAP = "--max-semi-space-size=8";

/** Gives the scenario's result, once it has exited cleanly and silently. */
export function runScenario(file, backend, ...names) {
  const main = join(import.meta.dirname, "scenarios/main.ts");
  // As users run, with no `gc`. And with no threads to help it, as on a machine that is busy.
  const gcFlag = names[0].startsWith("neverDispose") ? "--single-threaded-gc" : "--expose-gc";
  const { status, signal, stdout, stderr } = spawnSync(
    process.execPath,
    ["--conditions=tfn-source", gcFlag, STEADY_HEAP, main, file, backend, ...names],
    { encoding: "utf8", timeout: IS_LONG ? 1_500_000 : 240_000 },
  );
  expect({ status, signal }, stderr).toEqual({ status: 0, signal: null });
  // libtensorflow's JPEG library prints what it makes of a spoilt file.
  if (file !== "files") expect(stderr).toBe("");
  if (IS_LONG) console.log(file, backend, stdout.trim());
  // The HDF5 library may have printed a complaint first.
  return JSON.parse(stdout.trim().split("\n").at(-1));
}
