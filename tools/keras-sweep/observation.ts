/** What python/observe.py and python/generate.py record, and its tensors as tfn's. */
import type { DType } from "@tfn/core";
import { fromHost, toHost } from "@tfn/core/internal";
import * as tfn from "tfn";

/** Text has one character for each byte. Integers and what is not finite are text too. */
export interface Stored {
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly values: readonly (number | string)[];
}

/** By key if Keras was given a dictionary, and otherwise in order. */
export type Ports = readonly Stored[] | Readonly<Record<string, Stored>>;

export interface Failure {
  readonly failure: string;
}

export const hasFailed = (result: object | null): result is Failure =>
  result !== null && "failure" in result;

/** The outputs of calls in a row, on the same inputs. */
export interface Calls {
  readonly isRandom: boolean;
  readonly outputs: readonly Ports[];
}

export interface Outputs {
  readonly inference: Calls;
  readonly training: Calls | Failure;
  /** The sum of the regularisers' losses. */
  readonly penalty: Stored;
  readonly trainableSize: number;
}

export interface Steps {
  readonly learningRate: number;
  readonly targets: Ports;
  readonly losses: Stored;
  readonly weights: readonly { name: string; before: Stored; after: Stored }[];
}

/** What a file means to the Keras that wrote it. There are no steps if nothing can be trained. */
export interface Meaning extends Outputs {
  readonly steps: Steps | Failure | null;
}

export const FORMATS = ["keras", "h5"] as const;
export type Format = (typeof FORMATS)[number];

export interface Generated {
  readonly inputs: Ports;
  /** Of the model before it was saved. */
  readonly original: Calls;
  readonly computeDtypes: readonly string[];
  readonly files: Readonly<Record<Format, Meaning | Failure>>;
}

export const isExact = (dtype: DType): boolean => !/float|complex/.test(dtype);

export function tensorOf({ dtype, shape, values }: Stored): tfn.Tensor {
  if (dtype === "string") {
    const data = values.map((text) => new Uint8Array(Buffer.from(String(text), "latin1")));
    return fromHost({ dtype, shape, data });
  }
  if (dtype === "complex64")
    return fromHost({ dtype, shape, data: Float32Array.from(values, Number) });
  if (dtype === "complex128")
    return fromHost({ dtype, shape, data: Float64Array.from(values, Number) });
  return tfn.tensor(
    dtype.endsWith("int64") ? values.map(BigInt) : values.map(Number),
    shape,
    dtype,
  );
}

export function store(tensor: tfn.Tensor): Stored {
  const { dtype, shape } = tensor;
  if (dtype === "string") {
    const texts = toHost(tensor).data as Uint8Array[];
    return { dtype, shape, values: texts.map((bytes) => Buffer.from(bytes).toString("latin1")) };
  }
  const numbers = [...(tensor.dataSync() as Iterable<number>)];
  return { dtype, shape, values: isExact(dtype) ? numbers.map(String) : numbers };
}
