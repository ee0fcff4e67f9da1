/** Trains one example for two epochs. It saves the model, and a batch with its predictions, for Python to check. */
import { writeFileSync } from "node:fs";
import * as tfn from "tfn";
import { EXAMPLES } from "../../../examples/from-files/examples.ts";

const [backend, threads, out, name, ...files] = process.argv.slice(2);
await tfn.init({ backend: backend as "native", threads: Number(threads) });
tfn.setSeed(0);
const { model, training, validation, saved } = await EXAMPLES[name](...files);
const [seconds, losses]: number[][] = [[], []];
while (seconds.length < 2) {
  const start = performance.now();
  losses.push((await model.fit(training)).history.loss[0]);
  seconds.push((performance.now() - start) / 1000);
}

await tfn.saveModel(saved, `${out}.keras`);
const [first] = (await validation.take(1).toArray()) as {
  x: tfn.Tensor | Record<string, tfn.Tensor>;
}[];
const x = saved === model ? first.x : tfn.randomNormal([8, ...saved.inputs[0].shape.slice(1)]);
const columns = Object.entries(x instanceof tfn.Tensor ? { x } : x).map(([key, column]) => [
  key,
  {
    dtype: column.dtype,
    values: (column.rank > 1 ? column : tfn.expandDims(column, 1)).arraySync(),
  },
]);
const y = await (await saved.predict(x)).array();
// A gap becomes null, which NumPy reads as NaN.
writeFileSync(`${out}.json`, JSON.stringify({ x: Object.fromEntries(columns), y }));
console.log(JSON.stringify({ seconds, losses }));
