/** An assignment during an asynchronous run or a step of fit takes effect in order, or throws. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { activeBackend } from "@tfn/core/internal";
import { withDataParallel } from "@tfn/keras/internal";
import * as tfn from "tfn";
import { expect, onTestFinished, test } from "vitest";
import { Claim } from "../../packages/core/src/dispatch/claim.ts";
import { failure, near, valuesOf } from "../api/backends.ts";
import { ENGINES, onEngines, weightsOf } from "./engines.ts";

const { layers } = tfn;
const BUSY = failure("FAILED_PRECONDITION", /cannot be assigned now/);

/** Every step adds 1 to the bias of "counter", and leaves all else as it is. */
function counting(counter = layers.dense({ units: 1, name: "counter" })) {
  const frozen = layers.dense({ units: 1, trainable: false, inputShape: [1] });
  const model = tfn.sequential([frozen, counter]);
  model.compile({ optimizer: "sgd", loss: (_labels, p) => tfn.mul(p, -100) });
  return model;
}
const biasOf = (model) => model.variables[3];

/** Calls `action` in the middle of a model's first step, which is always asynchronous. */
async function duringStep(model, action, fit = (...args) => model.fit(...args), labels = [[0]]) {
  async function watch() {
    for (let turn = 0; turn < 100 && !biasOf(model).claim; turn++) await null;
    expect(biasOf(model).claim).toBeDefined();
    return action();
  }
  let outcome;
  const callbacks = {
    onBatchBegin() {
      outcome = watch().catch((error) => error);
    },
  };
  await fit([[0]], labels, { callbacks });
  return outcome;
}

onEngines(Object.keys(ENGINES), () => {
  test("nothing else may assign a variable until the runs that assign it have ended", async () => {
    using w = tfn.variable(0);
    using other = tfn.variable(0);
    using step = tfn.jit(() => void [other.assignAdd(1), w.assignAdd(1)]);
    using increment = tfn.jit(() => void w.assignAdd(1));
    using sgd = tfn.train.sgd(1);
    const runs = [increment.run([]), increment.run([])];
    const both = [other, w].map((variable) => [variable, 1]);
    const attempts = [
      () => w.assign(9),
      () => w.assignSub(9),
      step,
      () => sgd.applyGradients(both),
    ];
    for (const attempt of attempts) expect(attempt).toThrow(BUSY);
    await runs[0];
    await runs[1];
    expect(valuesOf([w.assignAdd(10), other])).toEqual([12, 0]);
  });

  test("a run reads the other variables as they were when it was called", async () => {
    using total = tfn.variable(0);
    using amount = tfn.variable(1);
    using step = tfn.jit(() => void total.assignAdd(amount));
    const runs = [step.run([]), step.run([])];
    amount.assign(100);
    await Promise.all([...runs, step.run([])]);
    expect(valuesOf([total, amount])).toEqual([102, 100]);
  });

  test("runs with constant weights take turns too", async () => {
    using w = tfn.variable(0);
    using step = tfn.jit(() => void w.assignAdd(1), { constantWeights: true });
    await Promise.all([step.run([]), step.run([]), step.run([])]);
    expect(w.arraySync()).toBe(3);
  });

  test("a run that is cancelled frees its variables, and has drawn nothing", async () => {
    using w = tfn.variable(0);
    using step = tfn.jit(() => void w.assign(tfn.randomUniform([])));
    const state = tfn.getRandomState();
    const running = step.run([], { signal: AbortSignal.abort() });
    await expect(running).rejects.toEqual(failure("CANCELLED"));
    expect([w.assign(5).arraySync(), tfn.getRandomState()]).toEqual([5, state]);
  });

  test("draws and seeds during a run that draws take effect, and repeat none of its numbers", async () => {
    const draw = () => tfn.randomUniform([]);
    using compiled = tfn.jit(draw);
    const stream = valuesOf([draw(), draw()]);
    tfn.setSeed(1);
    expect(valuesOf([await compiled.run([]), draw()])).toEqual(stream);

    const running = compiled.run([]);
    const mixed = valuesOf([draw(), compiled(), await running, draw(), draw()]);
    expect(new Set([...stream, ...mixed]).size).toBe(7);

    const last = compiled.run([]);
    tfn.setSeed(1);
    (await last).dispose();
    expect(valuesOf([draw(), draw()])).toEqual(stream);
  });

  test("a run whose random stream is disposed while it waits rejects", async () => {
    const dropout = layers.dropout({ rate: 0.5, seed: 1 });
    using x = tfn.ones([2]);
    using drop = tfn.jit((values) => dropout.call(values, { training: true }));
    const runs = [drop.run([x]), drop.run([x])];
    dropout.dispose();
    (await runs[0]).dispose();
    await expect(runs[1]).rejects.toEqual(failure("DISPOSED"));
  });

  test("a stateful model's states cannot be reset during its run", async () => {
    using model = tfn.sequential([
      tfn.input({ shape: [1, 1], batchSize: 1 }),
      layers.simpleRNN({ units: 1, activation: "linear", stateful: true, name: "total" }),
    ]);
    model.setWeights([[[1]], [[1]], [0]]);
    const running = model.run([[[2]]]);
    expect(() => model.resetStates()).toThrow(BUSY);
    expect(valuesOf([await running, await model.run([[[3]]])])).toEqual([
      { total: [[2]] },
      { total: [[5]] },
    ]);
  });

  test("what a timer adds during fit is all there, unless it was refused", async () => {
    using model = counting();
    let added = 0;
    const timer = setInterval(() => {
      try {
        biasOf(model).assignAdd(1000);
        added += 1000;
      } catch (error) {
        expect(error).toEqual(BUSY);
      }
    });
    const callbacks = { onEpochEnd: () => new Promise((resolve) => setTimeout(resolve, 2)) };
    await model.fit([[0]], [[0]], { epochs: 5, callbacks }).finally(() => clearInterval(timer));
    expect(added).toBeGreaterThan(0);
    expect(biasOf(model).arraySync()).toEqual(near([added + 5], 2));
  });

  test("setWeights during a step assigns nothing", async () => {
    using model = counting();
    const [frozen] = weightsOf(model);
    const assign = () => model.setWeights([[[7]], [7], [[7]], [7]]);
    expect(await duringStep(model, assign)).toEqual(BUSY);
    expect(weightsOf(model)[0]).toEqual(frozen);
  });

  test("a checkpoint that is loaded during a run restores nothing", async () => {
    const folder = mkdtempSync(join(tmpdir(), "tfn-claims-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    using free = tfn.variable(0);
    using busy = tfn.variable(0);
    await tfn.saveCheckpoint({ free, busy }, folder);
    free.assign(1);
    using _run = new Claim([busy]);
    await expect(tfn.loadCheckpoint({ free, busy }, folder)).rejects.toEqual(BUSY);
    expect(free.arraySync()).toBe(1);
  });

  test("each step sees the frozen weights as they are, however often they are assigned", async () => {
    const frozen = layers.dense({ units: 1, trainable: false, inputShape: [1] });
    using model = tfn.sequential([frozen, layers.dense({ units: 1, kernelInitializer: "ones" })]);
    model.compile({ optimizer: tfn.train.sgd(0), loss: "meanAbsoluteError" });
    for (let value = 1; value <= 7; value++) {
      frozen.setWeights([[[value]], [0]]);
      expect((await model.trainOnBatch([[2]], [[0]])).loss).toBe(2 * value);
      expect((await model.evaluate([[3]], [[0]])).loss).toBe(3 * value);
    }
    model.optimizer.dispose();
  });

  test("a learning rate and a frozen weight that are set during a step stay, even if it is undone", async () => {
    using model = counting();
    model.compile({ optimizer: "sgd", loss: "mse" });
    const set = () => {
      model.optimizer.learningRate = 0.5;
      model.variables[1].assign([7]);
    };
    await expect(duringStep(model, set, undefined, [[NaN]])).rejects.toEqual(failure("NOT_FINITE"));
    expect([model.optimizer.learningRate, weightsOf(model)[1]]).toEqual([0.5, [7]]);
  });

  test("two fits that share a layer take turns", async () => {
    const shared = layers.dense({ units: 1, name: "counter" });
    using first = counting(shared);
    using second = counting(shared);
    await Promise.all([first, second].map((model) => model.fit([[0]], [[0]], { epochs: 10 })));
    expect(biasOf(first).arraySync()).toEqual(near([20]));
  });

  test("a step that is split between backends claims its variables too", async () => {
    using model = counting();
    const backends = [activeBackend(), activeBackend()];
    const fit = (...args) => withDataParallel(model, backends, () => model.fit(...args));
    expect(await duringStep(model, () => biasOf(model).assign([9]), fit)).toEqual(BUSY);
    expect(biasOf(model).arraySync()).toEqual(near([1]));
  });
});
