import { readFileSync } from "node:fs";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { evaluate, failure, near, onEachBackend, valuesOf } from "../api/backends.ts";

const keras = JSON.parse(
  readFileSync(new URL("../fixtures/autodiff/training.json", import.meta.url), "utf8"),
);
const { losses, train } = tfn;
const camelCase = (name) =>
  name
    .replace("KL", "kl")
    .replace(/^.|_./g, (part) => (part[1] ? part[1].toUpperCase() : part.toLowerCase()));

/** The problem that tools/fixtures/training.py solves. */
function problem(optimizer, wrap = (step) => step) {
  const weights = [
    tfn.variable(
      [
        [1, -2],
        [0.5, 3],
      ],
      { name: "kernel" },
    ),
    tfn.variable([0.25, -1], { name: "bias" }),
  ];
  const step = wrap(() =>
    optimizer.minimize(
      () => tfn.sum(tfn.square(tfn.add(tfn.sin(weights[0]), weights[1]))),
      weights,
    ),
  );
  const all = () => [...weights, ...optimizer.build(weights).variables];
  return {
    all,
    run(steps) {
      for (let count = 0; count < steps; count++) step().dispose();
      return all().map((variable) => [variable.name, valuesOf(variable)]);
    },
    [Symbol.dispose]() {
      step.dispose?.();
      optimizer.dispose();
      tfn.dispose(weights);
    },
  };
}

onEachBackend(() => {
  test.each(keras.optimizers)(
    "$config.class_name follows Keras, eager and compiled (%#)",
    ({ config, state }) => {
      for (const wrap of [undefined, tfn.jit]) {
        const optimizer = train.fromConfig(config);
        using solver = problem(optimizer, wrap);
        expect(config).toMatchObject(optimizer.getConfig());
        expect(solver.run(6)).toEqual(near(state, 4));
      }
    },
  );

  test("the defaults are Keras's", () => {
    for (const name of ["sgd", "adam", "adamw", "rmsprop", "adagrad"]) {
      using optimizer = train[name]();
      const { class_name, config } = optimizer.getConfig();
      const first = keras.optimizers.find((item) => item.config.class_name === class_name);
      expect(first.config.config).toMatchObject({ ...config, name: expect.any(String) });
    }
  });

  test.each(keras.schedules)(
    "$config.class_name follows Keras (%#)",
    ({ config, steps, rates }) => {
      using optimizer = train.fromConfig({ class_name: "SGD", config: { learning_rate: config } });
      expect(optimizer.getConfig().config.learning_rate).toEqual(config);
      expect(
        steps.map((step) => optimizer.iterations.assign(step) && optimizer.learningRate),
      ).toEqual(near(rates, 6));
    },
  );

  test.each(keras.losses)(
    "$name follows Keras (%#)",
    ({ name, labels, predictions, options, value, grad }) => {
      const settings = Object.fromEntries(
        Object.entries(options).map(([key, item]) => [camelCase(key), item]),
      );
      const both = (y, p) => tfn.valueAndGrad((at) => losses[camelCase(name)](y, at, settings))(p);
      using compiled = tfn.jit(both);
      for (const run of [both, compiled]) {
        expect(evaluate(() => run(tfn.tensor(labels), tfn.tensor(predictions)))).toEqual(
          near({ value, grad }, 3),
        );
      }
    },
  );

  test("restored state resumes exactly", () => {
    using first = problem(
      train.adam(
        train.exponentialDecay({ initialLearningRate: 0.1, decaySteps: 2, decayRate: 0.5 }),
      ),
      tfn.jit,
    );
    using second = problem(
      train.adam(
        train.exponentialDecay({ initialLearningRate: 0.1, decaySteps: 2, decayRate: 0.5 }),
      ),
      tfn.jit,
    );
    first.run(3);
    const saved = first.all();
    second.all().forEach((variable, index) => void variable.assign(saved[index].arraySync()));
    expect(second.run(3)).toEqual(first.run(3));
  });

  test("a compiled step follows a new learning rate, and an assigned weight", () => {
    using w = tfn.variable(0, { dtype: "float64" });
    using sgd = train.sgd(1);
    using step = tfn.jit(() => sgd.minimize(() => tfn.neg(w)));
    step().dispose();
    sgd.learningRate = 0.25;
    w.assignAdd(10);
    step().dispose();
    expect([w.arraySync(), step.traceCount, valuesOf(sgd.iterations)]).toEqual([11.25, 1, 2]);
  });

  test("weight decay spares what it is told to, and frozen variables stay", () => {
    const weights = [tfn.variable(1), tfn.variable(1), tfn.variable(1, { trainable: false })];
    using sgd = train
      .sgd({ learningRate: 0.5, weightDecay: 1 })
      .excludeFromWeightDecay([weights[1]]);
    sgd.minimize(() => tfn.tidy(() => tfn.mul(tfn.addN(weights), 0)), weights).dispose();
    expect(valuesOf(weights)).toEqual([0.5, 1, 1]);
    tfn.dispose(weights);
  });

  test("a refused step changes nothing", () => {
    using a = tfn.variable(1);
    using b = tfn.variable([1, 2], { name: "b" });
    using adam = train.adam();
    expect(() =>
      adam.applyGradients([
        [a, 1],
        [b, 1],
      ]),
    ).toThrow(
      failure("INVALID_ARGUMENT", /"b" is float32 \[2\], but its gradient is float32 \[\]/),
    );
    expect(() => adam.minimize(() => tfn.square(a), [b])).toThrow(
      failure("NO_GRADIENT", /depends on no trainable variable/),
    );
    expect(valuesOf([a, adam.iterations])).toEqual([1, 0]);
    adam.dispose();
    expect(() => adam.minimize(() => tfn.square(a))).toThrow(failure("DISPOSED", /optimizer/));
  });

  test.each([
    [() => train.adam({ lr: 1 }), /no option "lr"/],
    [() => train.adam({ beta1: 1 }), /beta1 must be .* below 1/],
    [() => train.sgd(NaN), /learningRate must be/],
    [() => train.sgd({ clipNorm: 1, clipValue: 1 }), /only one of/],
    [() => train.cosineDecay({ initialLearningRate: 1 }), /decaySteps must be/],
    [
      () =>
        losses.meanSquaredError(
          [1, 2],
          [
            [1, 2],
            [3, 4],
          ],
        ),
      /labels have shape \[2\], but predictions of shape \[2, 2\]/,
    ],
    [() => losses.categoricalCrossentropy([1], [[0.5, 0.5]]), /use sparseCategoricalCrossentropy/],
    [() => losses.categoricalCrossentropy([1], [[1]]), /Use binaryCrossentropy/],
    [
      () => losses.sparseCategoricalCrossentropy([[0, 1]], [[0.5, 0.5]]),
      /use categoricalCrossentropy/,
    ],
    [
      () =>
        losses.sparseCategoricalCrossentropy(
          [0, 2],
          [
            [1, 0],
            [1, 0],
          ],
        ),
      /label 1 is 2, .* from 0 to 1, for 2 classes/,
    ],
    [() => losses.sparseCategoricalCrossentropy([0.5], [[1, 0]]), /label 0 is 0.5/],
    [() => losses.binaryCrossentropy([-1], [0.5]), /label 0 is -1, .* from 0 to 1/],
    [() => losses.huber([[1]], [[1]], { sampleWeight: [1, 2] }), /sampleWeight has shape \[2\]/],
    [
      () => tfn.jit(losses.sparseCategoricalCrossentropy)(tfn.tensor([7]), tfn.tensor([[1, 0]])),
      /7/,
    ],
  ])("refuses %s", (body, pattern) => {
    expect(() => tfn.tidy(body)).toThrow(failure("INVALID_ARGUMENT", pattern));
  });

  test.each([
    ["binaryCrossentropy", [[0, 1]], [[0, 3]], /from 0 to 1, but one is\W+3/],
    ["categoricalCrossentropy", [[0, 1]], [[-1, 1]], /from 0 to 1, but one is\W+?-1/],
    ["klDivergence", [[0, 1]], [[0, Number.NaN]], /from 0 to 1, but one is\W+nan/],
    ["hinge", [[-1, 1]], [[2, 1]], /-1 or 1.* but one is\W+2/],
    ["sparseCategoricalCrossentropy", [1], [0.5], /whole numbers .* but one is\W+0.5/],
  ])("a compiled step refuses %s's bad labels, and changes nothing", (name, good, bad, pattern) => {
    using w = tfn.variable([[0.25, 0.75]]);
    using sgd = train.sgd(0.1);
    using step = tfn.jit((y) => sgd.minimize(() => losses[name](y, w), [w]));
    tfn.tidy(() => void step(tfn.tensor(good)));
    const before = w.arraySync();
    expect(() => tfn.tidy(() => step(tfn.tensor(bad)))).toThrow(
      failure("INVALID_ARGUMENT", pattern),
    );
    expect([w.arraySync(), step.traceCount]).toEqual([before, 1]);
  });

  test.each([
    ["categoricalCrossentropy", [[1, 0]]],
    ["sparseCategoricalCrossentropy", [0]],
  ])("%s depends only on the values of the probabilities", (name, labels) => {
    using softmax = tfn.jit(tfn.softmax);
    const copy = (x) => tfn.tensor(tfn.softmax(x).arraySync());
    for (const probabilitiesOf of [tfn.softmax, softmax, copy]) {
      const loss = (x) => losses[name](labels, probabilitiesOf(x));
      expect(evaluate(() => loss(tfn.tensor([[0, 50]])))).toEqual(near(16.118095));
    }
    const loss = (x) => losses[name](labels, tfn.softmax(x));
    using compiled = tfn.jit(loss);
    for (const run of [compiled, (x) => tfn.valueAndGrad(loss)(x).value])
      expect(evaluate(() => run(tfn.tensor([[0, 50]])))).toEqual(near(16.118095));
  });
});
