/** Makes a model case's runs in tfn or in TF.js, with results in a form that any reader can give. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as tf from "@tensorflow/tfjs";
import { chooseSignature } from "@tfn/models/internal";
import { cast, dispose, type Model, type Tensor } from "tfn";
import { readTensors } from "../models/case.ts";
import type { FoundCase } from "../models/find-cases.ts";

export interface Result {
  readonly shape: readonly number[];
  readonly values: ArrayLike<number> | readonly string[];
}

/** Each run's outputs, by name. */
export type Results = Record<string, Result>[];

export type Run = FoundCase["spec"]["runs"][number];

const decoder = new TextDecoder();

function resultOf(shape: readonly number[], data: ArrayLike<unknown>): Result {
  const textOf = (item: unknown): string =>
    typeof item === "string" ? item : decoder.decode(item as Uint8Array);
  const values = Array.isArray(data) ? data.map(textOf) : Float64Array.from(data, Number);
  return { shape, values };
}

/** It disposes of the tensors. */
export function resultsOf(outputs: Record<string, Tensor>): Results[number] {
  const entries = Object.entries(outputs).map(([name, y]) => [
    name,
    resultOf(y.shape, y.dataSync()),
  ]);
  dispose(outputs);
  return Object.fromEntries(entries);
}

async function eachRun(
  { folder, spec }: FoundCase,
  call: (inputs: Record<string, Tensor>, run: Run) => Promise<Results[number]>,
): Promise<Results> {
  const results: Results = [];
  for (const run of spec.runs) {
    const inputs = await readTensors(run.inputs, (name) => readFile(join(folder, name)));
    results.push(await call(inputs, run).finally(() => dispose(inputs)));
  }
  return results;
}

export const runInTfn = (model: Model, found: FoundCase): Promise<Results> =>
  eachRun(found, async (inputs, run) => {
    const isSole = Object.keys(model.signatures).length === 1;
    const signature = isSole ? undefined : run.signature;
    const declared = model.signatures[chooseSignature(model.signatures, signature)].inputs;
    // A TF.js graph model takes int32 in place of int16.
    for (const [name, input] of Object.entries(inputs)) {
      if (input.dtype !== "int16" || declared[name]?.dtype !== "int32") continue;
      inputs[name] = cast(input, "int32");
      input.dispose();
    }
    const outputs = await model.run(inputs, { signature, outputs: Object.keys(run.outputs) });
    return resultsOf(outputs);
  });

export class TooWideForTfjs extends Error {}

function toTfjs(input: Tensor): tf.Tensor {
  const { shape, values } = resultOf(input.shape, input.dataSync());
  const { dtype } = input;
  if (dtype === "string") return tf.tensor(values as string[], [...shape], dtype);
  const type = dtype === "bool" ? dtype : /float/.test(dtype) ? "float32" : "int32";
  const numbers = Array.from(values as Float64Array);
  if (type === "int32" && numbers.some((number) => number !== (number | 0)))
    throw new TooWideForTfjs("an input does not fit TF.js's 32 bits");
  return tf.tensor(numbers, [...shape], type);
}

/** On whichever backend TF.js has, with its own reader and executor. */
export async function openInTfjs(folder: string) {
  const json = JSON.parse(await readFile(join(folder, "model.json"), "utf8"));
  const { buffer } = new Uint8Array(await readFile(join(folder, "weights.bin")));
  const specs = json.weightsManifest[0].weights;
  const model = tf.loadGraphModelSync(tf.io.getModelArtifactsForJSONSync(json, specs, buffer));
  async function execute(inputs: tf.NamedTensorMap, names: string[]) {
    try {
      return model.execute(inputs, names);
    } catch (error) {
      // TF.js says when a model needs the other method, and warns when it does not.
      if (!/executeAsync/.test(`${error}`)) throw error;
      return model.executeAsync(inputs, names);
    }
  }
  async function run(given: Record<string, Tensor>, names: string[]): Promise<Results[number]> {
    const inputs = Object.fromEntries(Object.entries(given).map(([key, x]) => [key, toTfjs(x)]));
    const outputs = [await execute(inputs, names)].flat();
    const entries = outputs.map((y, at) => [names[at], resultOf(y.shape, y.dataSync())]);
    tf.dispose([inputs, outputs]);
    return Object.fromEntries(entries);
  }
  return { run, [Symbol.dispose]: () => model.dispose() };
}

export async function runInTfjs(folder: string, found: FoundCase): Promise<Results> {
  using model = await openInTfjs(folder);
  return await eachRun(found, (inputs, run) => model.run(inputs, Object.keys(run.outputs)));
}

/** The largest of the outputs' errors, each as a share of the output's length. */
export function errorOf(got: Results, want: Results): number {
  const errors = want.flatMap((outputs, run) =>
    Object.entries(outputs).map(([name, { shape, values }]) => {
      const other = got[run][name];
      if (`${other?.shape}` !== `${shape}`) return Infinity;
      let [squaredError, squaredValues] = [0, 0];
      for (let at = 0; at < values.length; at++) {
        const [a, b] = [other.values[at], values[at]] as number[];
        if (Number.isFinite(b)) squaredValues += b ** 2;
        if (!Object.is(a, b)) squaredError += (a - b) ** 2;
      }
      if (Number.isNaN(squaredError)) return Infinity;
      return squaredError === 0 ? 0 : Math.sqrt(squaredError / squaredValues);
    }),
  );
  return Math.max(...errors);
}
