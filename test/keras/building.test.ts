import { trace } from "@tfn/core/internal";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { failure, near, onEachBackend, valuesOf } from "../api/backends.ts";
import { callOn, statistics } from "./support.ts";

const { layers } = tfn;

function initialValues(kernelInitializer, inputs, units) {
  using layer = layers.dense({ units, kernelInitializer });
  layer.build([[-1, inputs]]);
  return layer.weights[0].arraySync();
}

onEachBackend(() => {
  describe("models", () => {
    test("a sequential model names, shapes and counts its weights", () => {
      using model = tfn.sequential([
        layers.conv2d({ name: "c", filters: 4, kernelSize: 3, inputShape: [null, 8, 1] }),
        layers.batchNormalization({ name: "b" }),
        layers.globalMaxPooling2d({ name: "p" }),
      ]);
      expect(model.outputOf("c").shape).toEqual([-1, -1, 6, 4]);
      expect(model.trainableWeights.map(({ name }) => name)).toEqual([
        "c/kernel",
        "c/bias",
        "b/gamma",
        "b/beta",
      ]);
      expect(model.summary()).toMatch(
        /c +Conv2D +\[\?, \?, 6, 4\] +40\n.*56 weights, 48 trainable$/s,
      );
      model.trainable = false;
      model.getLayer("b").trainable = true;
      expect(model.trainableWeights.map(({ name }) => name)).toEqual(["b/gamma", "b/beta"]);
    });

    test("a sequential model with no input builds at its first call", () => {
      using model = tfn.sequential([layers.dense({ units: 1, kernelInitializer: "ones" })]);
      expect(() => model.inputs).toThrow(/does not know its input/);
      expect(callOn(model, [[1, 2, 3]])).toEqual([[6]]);
    });

    test("layers live until the last model that holds them is disposed", async () => {
      const whole = tfn.sequential([
        tfn.input({ shape: [2] }),
        layers.dense({ name: "features", units: 1, kernelInitializer: "ones" }),
        layers.dense({ units: 3 }),
      ]);
      using front = tfn.model({ inputs: whole.inputs, outputs: whole.outputOf("features") });
      whole.dispose();
      expect(valuesOf(await front.run([[1, 2]]))).toEqual({ features: [[3]] });
    });

    test("a model may be deeper than the call stack", () => {
      const start = tfn.input({ shape: [1] });
      const same = layers.identity();
      let x = start;
      for (let depth = 0; depth < 12_000; depth++) x = same.apply(x);
      using model = tfn.model({ inputs: start, outputs: x });
      expect(callOn(model, [[7]])).toEqual([[7]]);
    });

    test("mistakes name the layer and the values", () => {
      const x = tfn.input({ shape: [3], name: "x" });
      expect(() => layers.dense({ unit: 3 })).toThrow(/Dense has no option "unit"/);
      expect(() => layers.dense({ units: 0 })).toThrow(
        /units must be a positive integer, but is 0/,
      );
      expect(() => layers.dense({ units: 1, activation: "rleu" })).toThrow(/no activation "rleu"/);
      expect(() => layers.lstm({ name: "l", units: 1 }).apply(x)).toThrow(
        /"l" \(LSTM\).*rank 3.*\[\?, 3\]/,
      );
      expect(() => layers.reshape({ targetShape: [2, 2] }).apply(x)).toThrow(/3 values.*\[2, 2\]/);
      expect(() => layers.dense({ units: 1 }).apply(tfn.input({ shape: [null] }))).toThrow(
        /fixed size/,
      );
      expect(() => tfn.model({ inputs: [], outputs: layers.identity().apply(x) })).toThrow(
        /need the input "x"/,
      );
      using dense = layers.dense({ units: 1 });
      dense.apply(x);
      expect(() => callOn(dense, [[1, 2]])).toThrow(
        failure("INVALID_ARGUMENT", /given \[1, 2\].*end in \[3\]/),
      );
      expect(() =>
        dense.setWeights([
          [[1], [2], [3]],
          [1, 2],
        ]),
      ).toThrow(/bias is float32 \[1\]/);
    });
  });

  describe("weights", () => {
    test.each([
      ["glorot_uniform", Math.sqrt(2 / 300)],
      ["glorotNormal", Math.sqrt(2 / 300)],
      ["he_normal", Math.sqrt(2 / 100)],
      ["he_uniform", Math.sqrt(2 / 100)],
      ["lecun_normal", Math.sqrt(1 / 100)],
      ["random_normal", 0.05],
      ["uniform", 0.05 / Math.sqrt(3)],
    ])("%s has the right spread", (name, deviation) => {
      tfn.setSeed(1);
      const found = statistics(initialValues(name, 100, 200));
      expect([found.mean / deviation, found.deviation / deviation]).toEqual(near([0, 1], 1));
    });

    test("orthogonal, identity and seeded initialisers", () => {
      const wide = initialValues("orthogonal", 2, 5);
      expect(valuesOf(tfn.matMul(wide, wide, false, true))).toEqual(
        near([
          [1, 0],
          [0, 1],
        ]),
      );
      expect(initialValues(tfn.initializers.identity({ gain: 2 }), 2, 3)).toEqual([
        [2, 0, 0],
        [0, 2, 0],
      ]);
      const seeded = tfn.initializers.heNormal({ seed: 3 });
      expect(initialValues(seeded, 2, 2)).toEqual(initialValues(seeded, 2, 2));
    });

    test("an LSTM starts with its forget gate open", () => {
      using lstm = layers.lstm({ units: 2 });
      lstm.build([[-1, -1, 1]]);
      expect(lstm.weights[2].arraySync()).toEqual([0, 0, 1, 1, 0, 0, 0, 0]);
    });

    test("an STFT starts as a Fourier transform", () => {
      using layer = layers.stftSpectrogram({ mode: "stft", frameLength: 4, window: null });
      expect(callOn(layer, [[[1], [2], [3], [4]]])).toEqual(near([[[10, -2, -2, 0, 2, 0]]]));
    });

    test.each([
      ["non_neg", [[3], [0]]],
      ["max_norm", [[1.2], [-1.6]]],
      ["unit_norm", [[0.6], [-0.8]]],
      [tfn.constraints.minMaxNorm({ minValue: 15, maxValue: 20, rate: 0.5 }), [[6], [-8]]],
    ])("constraint %j", (kernelConstraint, expected) => {
      using layer = layers.dense({ units: 1, useBias: false, kernelConstraint });
      layer.build([[-1, 2]]);
      layer.setWeights([[[3], [-4]]]);
      layer.applyConstraints();
      expect(layer.weights[0].arraySync()).toEqual(near(expected));
    });
  });

  describe("recurrent layers", () => {
    const summing = {
      units: 1,
      activation: "linear",
      kernelInitializer: "ones",
      recurrentInitializer: "ones",
    };

    test("a stateful layer carries on from the last run", async () => {
      using model = tfn.sequential([
        tfn.input({ shape: [null, 1], batchSize: 1 }),
        layers.simpleRNN({ ...summing, name: "sum", stateful: true }),
      ]);
      const run = async () => valuesOf(await model.run([[[1], [2]]])).sum[0][0];
      expect(await Promise.all([run(), run()])).toEqual([3, 6]);
      model.resetStates();
      const last = [run(), run()];
      model.dispose();
      expect(await Promise.all(last)).toEqual([3, 6]);
    });

    test("a mask travels between layers that are called one by one", () => {
      using masking = layers.masking({ maskValue: 9 });
      using mean = layers.globalAveragePooling1d();
      using x = tfn.tensor([[[1], [9], [3]]]);
      using masked = masking.call(x);
      expect(valuesOf(mean.call(masked))).toEqual([[2]]);
    });

    test("gradients pass through masks and both directions", () => {
      using model = tfn.sequential([
        tfn.input({ shape: [3, 2], dtype: "float64" }),
        layers.masking({ dtype: "float64" }),
        layers.bidirectional({
          layer: layers.gru({ units: 2, dtype: "float64" }),
          dtype: "float64",
        }),
      ]);
      using x = tfn.tensor(
        [
          [
            [1, -1],
            [0, 0],
            [0.5, 2],
          ],
        ],
        null,
        "float64",
      );
      const loss = () => tfn.sum(model.call(x));
      const { value, grads } = tfn.variableGrads(loss, model.weights);
      for (const weight of model.weights) {
        const step = 1e-6;
        const before = valuesOf(tfn.tidy(loss));
        weight.assignAdd(step);
        const slope = (valuesOf(tfn.tidy(loss)) - before) / step;
        weight.assignSub(step);
        expect(valuesOf(tfn.sum(grads.get(weight)))).toBeCloseTo(slope, 4);
      }
      tfn.dispose([value, grads]);
    });

    test("a custom cell", () => {
      const doubling = tfn.registerLayer("Doubling", {
        options: { stateSize: 1 },
        build:
          () =>
          ([x, state]) =>
            Array(2).fill(tfn.add(tfn.mul(state, 2), x)),
      });
      using layer = layers.rnn({ cell: doubling(), returnSequences: true });
      expect(callOn(layer, [[[1], [0], [1]]])).toEqual([[[1], [2], [5]]]);
    });

    test("dropout keeps its mask for the whole sequence", () => {
      using layer = layers.simpleRNN({ ...summing, dropout: 0.5, seed: 1 });
      const sums = callOn(layer, Array(32).fill([[1], [1], [1]]), { training: true });
      expect(new Set(sums.flat())).toEqual(new Set([0, 6]));
    });

    test("the inputs are projected once, and a trace loops", () => {
      using layer = layers.lstm({ units: 2 });
      const opsFor = (length) => {
        const traced = trace([{ dtype: "float32", shape: [1, length, 3] }], ([x]) => [
          layer.call(x),
        ]);
        return traced.graph.nodes.map(({ op }) => op);
      };
      expect(opsFor(10).filter((op) => op === "MatMul")).toHaveLength(1);
      expect(opsFor(1000)).toEqual(opsFor(10));
    });
  });

  test("preprocessing layers adapt to data", () => {
    using text = layers.textVectorization({ maxTokens: 5 });
    expect(() => callOn(text, ["the"])).toThrow(failure("FAILED_PRECONDITION", /adapt/));
    text.adapt(["The cat sat", "the hat", "a cat in the hat"]);
    expect(callOn(text, ["the hat cat sat"])).toEqual([[2, 3, 4, 1]]);

    using strict = layers.integerLookup({ numOovIndices: 0 });
    strict.adapt([5, 7, 7]);
    expect(callOn(strict, [5, 7])).toEqual([1, 0]);
    expect(() => callOn(strict, [6])).toThrow(/not in the vocabulary/);

    using normalize = layers.normalization();
    normalize.adapt([
      [1, 0],
      [3, 8],
    ]);
    expect(callOn(normalize, [[3, 0]])).toEqual(near([[1, -1]]));

    using bins = layers.discretization({ numBins: 2 });
    bins.adapt([1, 2, 30, 40]);
    expect(callOn(bins, [2, 35])).toEqual([0, 1]);
  });
});
