/** The fixture comes from tools/fixtures/loss_scales.py. */
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { evaluate } from "../api/backends.ts";
import { onEngines } from "./engines.ts";
import { camelCased, nearInScale, readFixture } from "./fixtures.ts";

const { scales, values, losses, metrics } = readFixture("scales.json");

const scaled = (name, scale) =>
  values[name].map((row) => (Array.isArray(row) ? row.map((value) => value * scale) : row));
const operands = ({ labels, scalesLabels, predictions }, scale) => [
  scaled(labels, scalesLabels ? scale : 1),
  scaled(predictions, scale),
];

onEngines(["wasm", "native"], () => {
  test.each(losses)("the loss $name $options and its gradient follow Keras's", (each) => {
    const name = Object.keys(tfn.losses).find(
      (key) => key.toLowerCase() === each.name.toLowerCase(),
    );
    const measure = (y, p) =>
      Object.values(tfn.valueAndGrad((x) => tfn.losses[name](y, x, camelCased(each.options)))(p));
    using compiled = tfn.jit(measure);
    for (const run of [measure, compiled]) {
      const results = scales.map((scale) =>
        evaluate(() => run(...operands(each, scale).map((rows) => tfn.tensor(rows)))),
      );
      expect(results).toEqual(each.results.map((result) => result.map(nearInScale)));
    }
  });

  test.each(metrics)("the metric $name $options follows Keras's", async (each) => {
    using model = tfn.sequential([tfn.input({ shape: [3] }), tfn.layers.identity()]);
    const metric = { name: each.name, ...camelCased(each.options) };
    model.compile({ loss: (_labels, p) => tfn.mean(p), metrics: [metric] });
    const results = [];
    for (const scale of scales) {
      const [y, p] = operands(each, scale);
      results.push((await model.evaluate(p, y))[each.name]);
    }
    expect(results).toEqual(each.results.map(nearInScale));
  });
});
