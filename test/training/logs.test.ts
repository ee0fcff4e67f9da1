/** The fixture comes from tools/fixtures/training_logs.py. */
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { onEngines } from "./engines.ts";
import { camelCased, nearInScale, readFixture } from "./fixtures.ts";

const { batchSize, data, cases, writers } = readFixture("logs.json");

function nestedMap(convert, value) {
  if (Array.isArray(value)) return value.map((item) => nestedMap(convert, item));
  if (value === null) return undefined;
  if (typeof value !== "object" || "name" in value) return convert(value);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, nestedMap(convert, item)]),
  );
}

const withOptions = (item) => (typeof item === "object" ? camelCased(item) : item);
const nearLogs = (logs) =>
  Object.fromEntries(Object.entries(logs).map(([name, value]) => [name, nearInScale(value)]));

onEngines(["wasm"], () => {
  describe.each(Object.entries(writers))("%s", (_writer, { version, models, logs }) => {
    test.each(Object.keys(logs))("evaluate and fit report %s as Keras does", async (title) => {
      const each = cases[title];
      using model = tfn.modelFromConfig({ ...models[each.model].config, keras_version: version });
      model.setWeights(models[each.model].weights);
      model.compile({ optimizer: "sgd", ...nestedMap(withOptions, camelCased(each.compile)) });
      const tensors = [each.x, each.y, each.sample_weight].map((names) =>
        nestedMap((name) => tfn.tensor(data[name]), names),
      );
      try {
        const [x, y, sampleWeight] = tensors;
        const options = { batchSize, sampleWeight };
        expect(await model.evaluate(x, y, options)).toEqual(nearLogs(logs[title].evaluate));
        const training = { ...options, ...camelCased(each.fit), shuffle: false };
        expect((await model.fit(x, y, training)).history).toEqual(nearLogs(logs[title].fit));
      } finally {
        tfn.dispose(tensors);
      }
    });
  });
});
