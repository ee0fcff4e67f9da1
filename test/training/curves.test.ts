/** The fixtures come from tools/fixtures/training_curves.py. */
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { near } from "../api/backends.ts";
import { ENGINES, onEngines } from "./engines.ts";
import { camelCased, fixture, readFixture } from "./fixtures.ts";

/** From Keras on JAX. On TensorFlow it squares a repeated token's rows before it adds them. */
const EMBEDDINGS = ["adam", "rmsprop", "adagrad", "clipped_sgd"].map((name) => `embedding_${name}`);

onEngines(Object.keys(ENGINES), () => {
  test.each(["mlp", "cnn", "lstm", "transformer", "two_heads", ...EMBEDDINGS])(
    "50 steps of %s follow Keras's",
    async (name) => {
      const expected = readFixture(`${name}.json`);
      using model = await tfn.loadModel(fixture(`${name}.keras`));
      using optimizer = tfn.train.fromConfig(expected.compile.optimizer);
      model.compile({ ...camelCased(expected.compile), optimizer });
      const [losses, epochs] = [[], []];
      const callbacks = {
        onBatchEnd: (_batch, logs) => losses.push(logs.batchLoss),
        onEpochEnd: (_epoch, logs) => epochs.push(logs),
      };
      const { x, y, ...options } = camelCased(expected.fit);
      await model.fit(x, y, { ...options, shuffle: false, callbacks });
      expect(losses).toHaveLength(50);
      expect(losses).toEqual(near(expected.losses, 4));
      expect(epochs).toEqual(near(expected.epochs, 4));
    },
  );
});
