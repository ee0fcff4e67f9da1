/** Reads what tools/fixtures/keras_layers.py wrote. */
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { tensor } from "@tfn/core";
import { loadModel } from "tfn";
import { expect } from "vitest";

const read = (name) => readFileSync(new URL(`../fixtures/keras/${name}`, import.meta.url));

export const bytesOf = (name) =>
  new Uint8Array(name.endsWith(".keras") ? read(name) : gunzipSync(read(`${name}.gz`)));
export const jsonOf = (name) => JSON.parse(new TextDecoder().decode(bytesOf(name)));

export const filesOf = (name) =>
  name.endsWith(".model.json")
    ? {
        "model.json": bytesOf(name),
        "weights.bin": bytesOf(name.replace("model.json", "weights.bin")),
      }
    : { [name]: bytesOf(name) };

export const load = (name) => loadModel(filesOf(name));

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

export const tensorOf = ({ values, shape, dtype }) => tensor(values, shape, dtype);

/** Names each tensor that differs from Keras's, and disposes them all. */
export function expectKeras(results, expected, relative = 2e-5) {
  const problems = Object.entries(expected).flatMap(([name, { dtype, shape, values }]) => {
    using result = results[name];
    const [got, wanted] = [`${result.dtype}[${result.shape}]`, `${dtype}[${shape}]`];
    if (got !== wanted) return `${name} is ${got}, not ${wanted}`;
    const data = result.dataSync();
    const margin = dtype.includes("float")
      ? 1e-6 + relative * Math.max(...values.map(Math.abs))
      : 0;
    const at = values.findIndex((value, index) =>
      dtype === "string"
        ? value !== data[index]
        : !(Math.abs(Number(data[index]) - value) <= margin),
    );
    return at < 0 ? [] : `${name}[${at}] is ${data[at]}, not ${values[at]}`;
  });
  if (problems.length > 0) expect.fail(problems.join("\n"));
}
