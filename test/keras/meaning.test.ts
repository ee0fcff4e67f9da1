/** A file means what it meant in Python, before and after tfn saves it. From keras_meaning.py. */
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure, near, onEachBackend } from "../api/backends.ts";
import { expectKeras, jsonOf, load, tensorOf } from "./fixtures.ts";

const { x: input, cases } = jsonOf("meaning.json");

const REFUSALS = {
  ended_mask_keras2: /"identity".*Keras 2, where it ends its input's mask/,
  added_terms_keras2: /"add_loss".*model.add_loss/,
};

async function expectPython(model, { called, predicted, history }) {
  using x = tensorOf(input);
  expectKeras({ predicted: await model.predict(x) }, { predicted });
  if (history) {
    const saved = model.getWeights();
    const labels = history.size ? undefined : [[1], [1], [1], [1]];
    using optimizer = tfn.train.sgd({ learningRate: 0.02 });
    model.compile({ optimizer, ...(labels && { loss: "mse" }) });
    const result = await model.fit(x, labels, { epochs: 3, shuffle: false, verbose: false });
    for (const [name, values] of Object.entries(history))
      expect(result.history[name]).toEqual(near(values, 4));
    model.setWeights(saved);
    tfn.dispose(saved);
  }
  expectKeras({ called: Object.values(await model.run(x))[0] }, { called });
}

onEachBackend(() => {
  test.each(Object.keys(cases))("%s", async (name) => {
    using model = await load(`${name}.keras`);
    const saving = tfn.modelToBytes(model, "keras");
    if (name in REFUSALS) {
      await expect(saving).rejects.toEqual(failure("UNSUPPORTED", REFUSALS[name]));
    } else {
      using again = await tfn.loadModel({ "model.keras": await saving });
      await expectPython(again, cases[name]);
    }
    await expectPython(model, cases[name]);
  });
});
