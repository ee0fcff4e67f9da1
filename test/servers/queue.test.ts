import { readFileSync } from "node:fs";
import { coresWithinQuota } from "@tfn/core/internal";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { loadModel as loadInPage } from "../../packages/tfn/src/page.ts";
import { fixture, onBothBackends, valuesOf } from "../models/support.ts";

const DENSE = fixture("dense_exported");
const NEVER_MS = 60_000;
const answerOf = async (run) => valuesOf(await run).output_0;
const codeOf = (run) =>
  run.then(tfn.dispose).then(
    () => "ran",
    ({ code }) => code,
  );

/** A batched embedding, and the shape of each input that reaches the model itself. */
function watchedModel(batching) {
  const model = tfn.sequential([
    tfn.input({ shape: [null], dtype: "int32" }),
    tfn.layers.embedding({ inputDim: 4, outputDim: 1, embeddingsInitializer: "zeros" }),
  ]);
  model.variables[0].assign([[10], [11], [12], [13]]);
  const [shapes, run] = [[], model.run.bind(model)];
  model.run = (inputs, options) => {
    shapes.push(Object.values(inputs)[0].shape);
    return run(inputs, options);
  };
  tfn.configureRuns(model, { batching });
  const embed = async (ids, options) =>
    Object.values(valuesOf(await model.run(ids, options)))[0].flat(2);
  return { embed, shapes, [Symbol.dispose]: () => model.dispose() };
}

onBothBackends(() => {
  test("concurrent runs each get their own answer, batched or not", async () => {
    using plain = await tfn.loadModel(DENSE);
    using batched = await tfn.loadModel(DENSE, { batching: { maxBatchSize: 8, maxDelayMs: 1 } });
    const inputs = Array.from({ length: 50 }, (_, at) => new Array(1 + (at % 3)).fill([at, 1]));
    const expected = inputs.map((x) => valuesOf(plain.apply(x)).output_0);
    for (const model of [plain, batched])
      expect(await Promise.all(inputs.map((x) => answerOf(model.run(x))))).toEqual(expected);
  });

  test("the loadModel of pages bounds the queue too, by default", async () => {
    const files = { "saved_model.pb": readFileSync(`${fixture("twelve_outputs")}/saved_model.pb`) };
    using model = await loadInPage(files);
    using roomy = await loadInPage(files, { maxQueue: Infinity });
    const [[name, { shape }]] = Object.entries(model.signatures.serving_default.inputs);
    using x = tfn.zeros(shape.map(Math.abs));
    const flood = (target) =>
      Promise.all(Array.from({ length: 1025 }, () => codeOf(target.run({ [name]: x }))));
    expect((await flood(model)).slice(-2)).toEqual(["ran", "RESOURCE_EXHAUSTED"]);
    expect((await flood(roomy)).at(-1)).toBe("ran");
  });

  test("a full queue refuses, and takes runs again once it has drained", async () => {
    using model = await tfn.loadModel(DENSE, { maxQueue: 2 });
    const runs = [1, 2, 3].map(() => model.run([[3, 4]]));
    await expect(runs[2]).rejects.toThrow(/queue is full: 2 runs .* raise maxQueue/);
    expect(await Promise.all(runs.map(codeOf))).toEqual(["ran", "ran", "RESOURCE_EXHAUSTED"]);
    expect(await answerOf(model.run([[3, 4]]))).toEqual([[11.5]]);
  });

  test("the queue is bounded by default", async () => {
    using model = await tfn.loadModel(DENSE);
    const codes = await Promise.all(
      Array.from({ length: 1030 }, () => codeOf(model.run([[3, 4]]))),
    );
    expect(codes.filter((code) => code === "RESOURCE_EXHAUSTED")).toHaveLength(6);
  });

  test("a cancelled run leaves the queue before the runs ahead of it have finished", async () => {
    using model = await tfn.loadModel(DENSE);
    const stop = new AbortController();
    const ahead = Array.from({ length: 50 }, () => codeOf(model.run([[3, 4]])));
    const last = codeOf(model.run([[3, 4]], { signal: stop.signal }));
    stop.abort();
    expect(await Promise.race([ahead.at(-1), last])).toBe("CANCELLED");
    expect(new Set(await Promise.all(ahead))).toEqual(new Set(["ran"]));
  });

  test("a signal stops a run that would never end", async () => {
    using model = await tfn.loadModel(fixture("stateful"));
    const run = model.run(2 ** 31 - 1, { signature: "add", signal: AbortSignal.timeout(30) });
    expect(await codeOf(run)).toBe("CANCELLED");
  });

  test("a full batch starts at once, and only like shapes are merged", async () => {
    using model = watchedModel({ maxBatchSize: 2, maxDelayMs: NEVER_MS });
    const answers = await Promise.all(
      [[[0]], [[1, 2]], [[3]], [[2, 0]]].map((x) => model.embed(x)),
    );
    expect(answers).toEqual([[10], [11, 12], [13], [12, 10]]);
    expect(model.shapes).toEqual([
      [2, 1],
      [2, 2],
    ]);
  });

  test("a bad request fails alone", async () => {
    using model = watchedModel({ maxBatchSize: 3, maxDelayMs: NEVER_MS });
    const outcomes = await Promise.allSettled([1, 99, 3].map((id) => model.embed([[id]])));
    expect(outcomes.map(({ value, reason }) => value ?? reason.code)).toEqual([
      [11],
      "INVALID_ARGUMENT",
      [13],
    ]);
  });

  test("a request can be cancelled while its batch gathers, and while it runs", async () => {
    using model = watchedModel({ maxBatchSize: 2, maxDelayMs: NEVER_MS });
    const [early, late] = [new AbortController(), new AbortController()];
    const gathering = codeOf(model.embed([[0]], { signal: early.signal }));
    early.abort();
    const [running, kept] = [
      codeOf(model.embed([[1]], { signal: late.signal })),
      model.embed([[2]]),
    ];
    late.abort();
    expect(await Promise.all([gathering, running, kept])).toEqual(["CANCELLED", "CANCELLED", [12]]);
    expect(model.shapes).toEqual([[2, 1]]);
  });

  test("a batch that is still gathering outlives the model's disposal", async () => {
    const model = await tfn.loadModel(DENSE, { batching: { maxBatchSize: 8, maxDelayMs: 1 } });
    const runs = [answerOf(model.run([[3, 4]])), answerOf(model.run([[3, 4]]))];
    model.dispose();
    expect(await codeOf(model.run([[3, 4]]))).toBe("DISPOSED");
    expect(await Promise.all(runs)).toEqual([[[11.5]], [[11.5]]]);
  });

  test("bad settings are refused", async () => {
    await expect(tfn.loadModel(DENSE, { maxQueue: 0 })).rejects.toThrow(/maxQueue must be/);
    await expect(tfn.loadModel(DENSE, { batching: { maxBatchSize: 4 } })).rejects.toThrow(
      /maxDelayMs/,
    );
  });
});

describe("the default number of threads, on 16 cores", () => {
  const v1 = (folder, quota) => ({
    [`cpu/${folder}cpu.cfs_quota_us`]: `${quota}\n`,
    [`cpu/${folder}cpu.cfs_period_us`]: "100000\n",
  });
  test.each([
    ["no control groups", undefined, {}, 16],
    ["no quota", "0::/\n", { "cpu.max": "max 100000\n" }, 16],
    ["a container's quota", "0::/\n", { "cpu.max": "250000 100000\n" }, 2],
    ["less than a core", "0::/\n", { "cpu.max": "50000 100000\n" }, 1],
    ["more than the machine has", "0::/\n", { "cpu.max": "6400000 100000\n" }, 16],
    ["a parent's quota", "0::/a/b\n", { "a/cpu.max": "3000 1000", "a/b/cpu.max": "8000 1000" }, 3],
    ["version 1 with no quota", "3:cpuset:/\n1:cpu:/\n0::/\n", v1("", -1), 16],
    ["version 1 in a container", "2:cpu,cpuacct:/docker/abc\n", v1("", 400000), 4],
    ["version 1 on the host", "2:cpu,cpuacct:/job\n", v1("job/", 500000), 5],
  ])("with %s", (_name, groups, files, threads) => {
    const read = (path) =>
      (path === "/proc/self/cgroup" ? groups : files[path.replace("/sys/fs/cgroup/", "")]) ??
      readFileSync("/no such file");
    expect(coresWithinQuota(16, read)).toBe(threads);
  });
});
