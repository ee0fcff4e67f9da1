/** Pipelines in `fit`, with the callbacks that write files. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { valuesOf } from "../api/backends.ts";
import { scratchFolder } from "../support/scratch.ts";
import { failOnLeaks, upTo } from "./support.ts";

const { layers, callbacks } = tfn;
failOnLeaks();

function setUp(seed) {
  tfn.setSeed(seed);
  const model = tfn.sequential([
    tfn.input({ shape: [2] }),
    layers.dense({ units: 4 }),
    layers.dropout({ rate: 0.3 }),
    layers.dense({ units: 1 }),
  ]);
  model.compile({ optimizer: "nadam", loss: "mse" });
  const batches = tfn.data
    .array(upTo(20))
    .shuffle(8)
    .map((at) => ({ x: tfn.add([at / 20, 1], tfn.randomNormal([2], 0, 0.1)), y: at % 2 }))
    .batch(4)
    .prefetch(2);
  return { model, batches, [Symbol.dispose]: () => model.dispose() };
}

test.each([
  [{}, "epoch", 7],
  [{}, 1, 7],
  [{}, 1, 10],
  [{ stepsPerEpoch: 3 }, 2, 8],
  [{ stepsPerEpoch: 5 }, "epoch", 6],
])(
  "a resumed run equals an unbroken one: %o, saved by %s, cut after %i steps",
  async (options, saveFreq, cut) => {
    const folder = scratchFolder();
    async function train(seed, more) {
      using run = setUp(seed);
      const plateau = callbacks.reduceLROnPlateau({ monitor: "loss", patience: 2, minDelta: 9 });
      const { history } = await run.model.fit(run.batches, {
        ...options,
        epochs: 5,
        callbacks: [...more, plateau],
      });
      return { last: history.loss.slice(-3), weights: valuesOf(run.model.getWeights()) };
    }
    const backup = () => callbacks.backupAndRestore(folder, { saveFreq });
    let steps = 0;
    const crash = { onBatchBegin: () => steps++ === cut && JSON.parse("") };
    await expect(train(1, [backup(), crash])).rejects.toBeInstanceOf(SyntaxError);
    // Another seed, as in a new process.
    expect(await train(2, [backup()])).toEqual(await train(1, []));
    expect(readdirSync(folder)).toEqual([]);
  },
);

test("a checkpoint of one's own keeps a pipeline's position", async () => {
  using first = setUp(1);
  await first.model.fit(first.batches, { stepsPerEpoch: 3 });
  const saved = await tfn.checkpointToBytes({ batches: first.batches });
  using resumed = setUp(2);
  await tfn.loadCheckpoint({ batches: resumed.batches }, saved);
  const labels = async ({ batches }) => valuesOf(await batches.toArray()).map(({ y }) => y);
  using again = setUp(1);
  expect(await labels(resumed)).toEqual((await labels(again)).slice(3));
  await expect(tfn.loadCheckpoint({ other: first.batches }, saved)).rejects.toThrow(
    /no position for "other"/,
  );
});

test("evaluate and predict take a pipeline", async () => {
  using run = setUp(1);
  const examples = {
    x: [
      [1, 2],
      [3, 4],
      [5, 6],
    ],
    y: [0, 1, 0],
  };
  const batches = tfn.data.slices(examples).batch(2);
  expect((await run.model.evaluate(batches)).loss).toBeCloseTo(
    (await run.model.evaluate(examples.x, examples.y)).loss,
    4,
  );
  expect(valuesOf(await run.model.predict(batches))).toEqual(
    valuesOf(await run.model.predict(examples.x, { batchSize: 2 })),
  );
});

test("modelCheckpoint and csvLogger", async () => {
  const folder = scratchFolder();
  const log = join(folder, "logs/log.csv");
  using run = setUp(1);
  const figures = [3, 1, 2];
  const all = [
    { onEpochEnd: (epoch, logs) => Object.assign(logs, { "a,b": figures[epoch] ?? 9, loss: 0.5 }) },
    callbacks.modelCheckpoint(join(folder, "{epoch:02d}-{loss:.2f}.keras"), {
      monitor: "a,b",
      saveBestOnly: true,
    }),
    callbacks.csvLogger(log),
  ];
  await run.model.fit(run.batches, { epochs: 3, callbacks: all });
  await run.model.fit(run.batches, { initialEpoch: 3, epochs: 4, callbacks: all });
  expect(readdirSync(folder).sort()).toEqual(["01-0.50.keras", "02-0.50.keras", "logs"]);
  expect(readFileSync(log, "utf8")).toBe('epoch,"a,b",loss\n0,3,0.5\n1,1,0.5\n2,2,0.5\n3,9,0.5\n');
  using best = await tfn.loadModel(join(folder, "02-0.50.keras"));
  expect(best.optimizer.iterations.arraySync()).toBe(10n);
});
