import { readFileSync } from "node:fs";
import { join } from "node:path";
import { add, init, saveModel } from "tfn";
import { expect, test } from "vitest";
import { summarize } from "../../packages/tfn/src/cli/bench-report.ts";
import { madeUpTensor } from "../../packages/tfn/src/cli/made-up.ts";
import { runCli } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { fixture } from "./support.ts";

const DENSE = fixture("dense_exported");
const QUICKLY = ["--backend", "wasm", "--threads", "1", "--runs", "3", "--warmup", "0"];
await init({ backend: "wasm", threads: 1 });

test("bench makes up the inputs that are not given, and writes a trace", async () => {
  const [model, trace] = ["model", "traces/trace.json"].map((name) => join(scratchFolder(), name));
  const free = { shape: [null, null] };
  await saveModel(
    { inputs: { a: free, b: free, c: free }, call: ({ a, b, c }) => ({ sum: add(add(a, b), c) }) },
    model,
  );
  const sizes = ["--batch", "2", "--size", "5", "--shape", "b=1,5"];
  const { stdout } = await runCli([
    "bench",
    model,
    "c=[[1]]",
    ...sizes,
    ...QUICKLY,
    "--json",
    "--trace",
    trace,
  ]);
  const { inputs, runs, perRun } = JSON.parse(stdout);
  expect(inputs).toMatchObject([
    { name: "c", shape: [1, 1], isMadeUp: false },
    { name: "a", shape: [2, 5], isMadeUp: true },
    { name: "b", shape: [1, 5], isMadeUp: true },
  ]);
  expect(runs).toBe(3);
  const calls = perRun.ops.reduce((sum, { count }) => sum + count, 0);
  expect(calls).toBeGreaterThan(0);
  const slices = JSON.parse(readFileSync(trace, "utf8")).traceEvents.filter(({ cat }) => cat);
  expect(slices).toHaveLength(calls * perRun.runs);
});

test("bench shows time in libtensorflow, and time between ops", async () => {
  const { stdout } = await runCli(["bench", DENSE, "--loader", "libtensorflow", "--runs", "2"]);
  expect(stdout).toMatch(
    /x {2}float32 \[1, 2\] \(made up\).*First run.*2 runs .*p99.*\(graph\) +libtensorflow +1 .*\(between ops\)/s,
  );
});

test("a failure names the inputs that were made up", async () => {
  const { status, stderr } = await runCli(["bench", DENSE, "--shape", "x=1,3", ...QUICKLY]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("made up: x float32 [1, 3]")]);
});

test("percentiles are by nearest rank, and ops are given for one run", () => {
  const times = Array.from({ length: 200 }, (_, index) => 200 - index);
  const ops = [{ op: "Exp", engine: "kernel", count: 4, totalMs: 6 }];
  expect(summarize(times, { result: [5, 5], totalMs: 10, otherMs: 4, ops })).toEqual({
    runs: 200,
    latencyMs: { min: 1, p50: 100, p90: 180, p99: 198, max: 200, mean: 100.5 },
    perRun: { runs: 2, totalMs: 5, otherMs: 2, ops: [{ ...ops[0], count: 2, totalMs: 3 }] },
  });
});

test.each([
  ["int64", [1n, 1n]],
  ["bool", [true, true]],
  ["string", ["text", "text"]],
])("a made-up %s input is %o", (dtype, values) => {
  using input = madeUpTensor(dtype, [2]);
  expect(input.arraySync()).toEqual(values);
});
