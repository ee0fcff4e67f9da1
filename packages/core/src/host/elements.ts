/** Reading and building tensors' elements, for host kernels. */
import { hostTensor } from "../dispatch/create.ts";
import { numbersOf } from "../rules/rule.ts";
import { invalid, TfnError } from "../support/errors.ts";
import type { DType } from "../tensor/dtype.ts";
import { arrayLength, type HostData, zeroedArray } from "../tensor/host-tensor.ts";
import { checkShape, formatShape, type Shape, sameShape, sizeOf } from "../tensor/shape.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";

/** An element as HostData stores it. A complex number takes two. */
export type Stored = number | bigint | Uint8Array;
export type Elements = Stored[];

/** Arrays of objects end the process, not the call, when they outgrow the heap. */
const MOST_OBJECTS = 2 ** 23;
const EMPTY = new Uint8Array();

export const numbersIn = (tensor: Tensor): number[] =>
  numbersOf({ dtype: tensor.dtype, host: tensor.host() });

/** Borrowed. A typed array passes for an array here. */
export const elementsIn = (tensor: Tensor): Elements => tensor.host() as Elements;

export const integers = (
  values: number | readonly number[],
  dtype: DType = "int64",
  shape?: Shape,
): Tensor => fromHost(hostTensor(values, shape, dtype));

/** Takes over `data`. */
export const tensorOf = (dtype: DType, shape: Shape, data: unknown): Tensor =>
  fromHost({ dtype, shape, data: data as HostData });

export function checkCount(count: number): number {
  if (count <= MOST_OBJECTS) return count;
  throw new TfnError("RESOURCE_EXHAUSTED", `${count} items are over the limit of ${MOST_OBJECTS}.`);
}

/** Zeros, or empty strings. */
export const blank = (dtype: DType, shape: Shape): Elements =>
  dtype === "string"
    ? new Array(checkCount(sizeOf(checkShape(shape)))).fill(EMPTY)
    : (zeroedArray(dtype, checkShape(shape)) as unknown as Elements);

/** Copies `length` stored values. */
export function copy(
  to: Elements,
  start: number,
  from: Elements,
  at: number,
  length: number,
): void {
  for (let offset = 0; offset < length; offset++) to[start + offset] = from[at + offset];
}

/** `pattern`, repeated to fill a shape. */
export function filled(dtype: DType, shape: Shape, pattern: Elements): Elements {
  const data = blank(dtype, shape);
  if (pattern.length === 1) return data.fill(pattern[0]);
  for (let index = 0; index < data.length; index++) data[index] = pattern[index % pattern.length];
  return data;
}

/** The given rows of a tensor. Row -1 is `fallback`. */
export function takeRows(source: Tensor, rows: readonly number[], fallback?: Tensor): Tensor {
  const { dtype } = source;
  const rowShape = source.shape.slice(1);
  const shape = [rows.length, ...rowShape];
  const data = fallback ? filled(dtype, shape, elementsIn(fallback)) : blank(dtype, shape);
  const from = elementsIn(source);
  const width = arrayLength(dtype, sizeOf(rowShape));
  rows.forEach((row, index) => {
    if (row >= 0) copy(data, index * width, from, row * width, width);
  });
  return tensorOf(dtype, shape, data);
}

export const range = (length: number): number[] =>
  Array.from({ length: checkCount(length) }, (_, index) => index);

export function checkIndex(index: number, length: number, name = "index"): number {
  if (index >= 0 && index < length) return index;
  return invalid(`${name} ${index} is not in [0, ${length}).`);
}

export function checkDType(what: string, held: DType, wanted: DType): void {
  if (held !== wanted) invalid(`${what} holds ${held}, not ${wanted}.`);
}

export const misshapen = (name: string, shape: Shape | null, wanted: Shape | null): never =>
  invalid(`${name} has shape ${formatShape(shape)}, but must fit ${formatShape(wanted)}.`);

export function checkSameShape(name: string, { shape }: Tensor, wanted: Shape): void {
  if (!sameShape(shape, wanted)) misshapen(name, shape, wanted);
}

/** Row splits start at 0, never fall, and end at `total`. */
export function splitsIn(tensor: Tensor, total: number): number[] {
  const splits = numbersIn(tensor);
  const bad = splits.findIndex((split, row) => (row ? split < splits[row - 1] : split !== 0));
  if (bad >= 0 || splits.at(-1) !== total) {
    const found = bad >= 0 ? `split ${bad} is ${splits[bad]}` : `the last is ${splits.at(-1)}`;
    invalid(`row splits must rise from 0 to ${total}, but ${found}.`);
  }
  return splits;
}
