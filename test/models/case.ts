/** Runs one model case, on any host. README.md describes the layout. */

import type { DType } from "@tfn/core";
import {
  activeBackend,
  arrayOfBytes,
  clearOpCache,
  encodeText,
  fromHost,
  isComplex,
  isFloat,
  whenReadable,
} from "@tfn/core/internal";
import { dispose, type LoadOptions, loadModel, type ModelFormat, memory, type Tensor } from "tfn";

interface StoredTensor {
  readonly dtype: DType;
  readonly shape: number[];
  readonly file?: string;
  /** The bytes of `file` that hold it, if not all. */
  readonly range?: [number, number];
  readonly values?: string[];
  /** The only places at which an output is compared. */
  readonly only?: number[];
}

export interface CaseFile {
  readonly model:
    | string
    | {
        readonly npm: string;
        readonly path: string;
        readonly packing?: string;
        readonly range?: [number, number];
        readonly member?: string;
      };
  readonly format: ModelFormat;
  readonly tags?: string[];
  /** A SavedModel that libtensorflow's own loader cannot run. */
  readonly importerOnly?: boolean;
  readonly rtol: number;
  readonly atol: number;
  /** How far off a quantised output may be. */
  readonly steps?: number;
  readonly runs: readonly {
    readonly signature?: string;
    readonly inputs: Record<string, StoredTensor>;
    readonly outputs: Record<string, StoredTensor>;
  }[];
}

export type ReadFile = (name: string) => Promise<Uint8Array>;

export async function readTensors(stored: Record<string, StoredTensor>, read: ReadFile) {
  const entries = Object.entries(stored).map(
    async ([name, { dtype, shape, file, range = [0], values }]) => {
      const data = file
        ? arrayOfBytes(dtype, (await read(file)).subarray(...range))
        : (values ?? []).map(encodeText);
      return [name, fromHost({ dtype, shape, data })] as const;
    },
  );
  return Object.fromEntries(await Promise.all(entries));
}

function difference(
  got: Tensor | undefined,
  want: Tensor,
  { rtol, atol, steps = 0 }: CaseFile,
  only: readonly number[] | undefined,
): string | undefined {
  if (got?.spec.key !== want.spec.key) return `is ${got?.spec.key}, not ${want.spec.key}`;
  const [actual, expected] = [got, want].map((tensor) => {
    const data = tensor.dataSync() as Float32Array;
    return only?.map((place) => data[place]) ?? data;
  }) as Float32Array[];
  const isExact = !isFloat(want.dtype) && !isComplex(want.dtype);
  const largest = isExact
    ? 0
    : expected.reduce((most, x) => (Number.isFinite(x) ? Math.max(most, Math.abs(x)) : most), 0);
  const isQuantized = ["int8", "uint8", "int16"].includes(want.dtype);
  const leeway = isQuantized ? steps : atol + rtol * largest;
  const agrees = (a: number, b: number): boolean =>
    Object.is(a, b) || ((isQuantized || !isExact) && Math.abs(a - b) <= leeway);
  const at = expected.findIndex((value, index) => !agrees(actual[index], value));
  return at < 0 ? undefined : `has ${actual[at]} at ${at}, not ${expected[at]}`;
}

/** What is alive, in tfn and in its backend. */
export function liveCounts() {
  clearOpCache();
  return { ...memory(), ...activeBackend().counts() };
}

/** Gives what was wrong: nothing, if the case passes and leaks nothing. */
export async function runCase(
  spec: CaseFile,
  where: string,
  read: ReadFile,
  options: LoadOptions = {},
): Promise<string[]> {
  const problems: string[] = [];
  const before = JSON.stringify(liveCounts());
  {
    using model = await loadModel(where, { tags: spec.tags, ...options });
    if (model.format !== spec.format) problems.push(`was taken for ${model.format}`);
    for (const [index, run] of spec.runs.entries()) {
      const inputs = await readTensors(run.inputs, read);
      const expected = await readTensors(run.outputs, read);
      const outputs = Object.keys(expected);
      const results = await model.run(inputs, { signature: run.signature, outputs });
      await whenReadable(Object.values(results));
      for (const name of outputs) {
        const problem = difference(results[name], expected[name], spec, run.outputs[name].only);
        if (problem) problems.push(`run ${index}: ${name} ${problem}`);
      }
      dispose([inputs, expected, results]);
    }
  }
  const after = JSON.stringify(liveCounts());
  if (after !== before) problems.push(`leaked: ${before} became ${after}`);
  return problems;
}
