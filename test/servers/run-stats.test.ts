import * as tfn from "tfn";
import { expect, test } from "vitest";
import { fixture, onBothBackends } from "../models/support.ts";

const DENSE = fixture("dense_exported");
const settle = (runs) => Promise.allSettled(runs.map((run) => run.then(tfn.dispose)));
const rows = (count) => new Array(count).fill([3, 4]);
const built = () =>
  tfn.sequential([
    tfn.input({ shape: [2] }),
    tfn.layers.dense({ units: 1, kernelInitializer: "ones" }),
  ]);

onBothBackends(() => {
  test("each call is counted once, by how it ended", async () => {
    using model = await tfn.loadModel(DENSE, { maxQueue: 3 });
    const hangUp = new AbortController();
    const runs = [
      model.run(rows(1)),
      model.run(rows(1), { signal: hangUp.signal }),
      model.run([[1, 2, 3]]),
      model.run(rows(1)),
    ];
    const during = tfn.runStats(model);
    hangUp.abort();
    await settle(runs);
    await settle([model.run(rows(1), { signal: AbortSignal.abort() })]);
    expect(during).toMatchObject({ queueDepth: 3, succeeded: 0, refused: 1 });
    expect(tfn.runStats(model)).toMatchObject({
      queueDepth: 0,
      succeeded: 1,
      failed: 1,
      cancelled: 2,
      refused: 1,
      batchSizes: { 1: 1 },
    });
  });

  test("a batch counts once, and the time in which it filled is waiting", async () => {
    using model = await tfn.loadModel(DENSE, { batching: { maxBatchSize: 4, maxDelayMs: 30 } });
    await settle([1, 1, 1, 1, 1, 2].map((count) => model.run(rows(count))));
    const { succeeded, batchSizes, waitingMs, runningMs } = tfn.runStats(model);
    expect({ succeeded, batchSizes }).toEqual({ succeeded: 6, batchSizes: { 2: 1, 4: 1 } });
    expect(runningMs).toBeGreaterThan(0);
    // Two calls waited for the timer, which Node may fire a little early by its own clock.
    expect(waitingMs).toBeGreaterThan(30);
  });

  test.each([
    ["a SavedModel", () => tfn.loadModel(DENSE)],
    ["a model built in code", () => tfn.configureRuns(built())],
  ])("%s stops making plans, though its sizes go on changing", async (_name, open) => {
    using model = await open();
    const runAt = async (sizes) => {
      for (const count of sizes) tfn.dispose(await model.run(rows(count)));
      return tfn.runStats(model);
    };
    const early = await runAt([20, 21, 22]);
    expect(early.plans).toBeGreaterThan(0);
    expect(early.planningMs).toBeGreaterThan(0);
    expect((await runAt([23, 24, 25, 26])).plans).toBe(early.plans);
  });

  test("a model that counts nothing says so", () => {
    using model = built();
    expect(() => tfn.runStats(model)).toThrow(/only after configureRuns/);
    expect(() => tfn.runStats({})).toThrow(/runStats takes a model/);
  });
});
