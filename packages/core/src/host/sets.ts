/** Ops that pick out elements: the distinct ones, the true ones, those that another tensor lacks. */
import { tensor } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { TfnError } from "../support/errors.ts";
import { isComplex, isHalf } from "../tensor/dtype.ts";
import { widenHalves } from "../tensor/half.ts";
import { keyOfBytes, type TypedArray, zeroedArray } from "../tensor/host-tensor.ts";
import { sizeOf } from "../tensor/shape.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";

type Key = number | bigint | string;

/** What a Map can hold. */
const MOST_DISTINCT = 2 ** 24;

const elementsOf = (x: Tensor): TypedArray =>
  isHalf(x.dtype) ? widenHalves(x.dtype, x.host<Uint16Array>()) : x.host<TypedArray>();

/** One key for each element. The two zeros are equal, but in halves, whose bits TensorFlow hashes. */
function keysOf(x: Tensor): ArrayLike<Key> {
  if (x.dtype === "string") return x.host<Uint8Array[]>().map(keyOfBytes);
  if (!isHalf(x.dtype)) return elementsOf(x);
  return Array.from(elementsOf(x) as Float32Array, (value) =>
    Object.is(value, -0) ? "-0" : value,
  );
}

/** One key for each slice along `axis`, which is NaN if the slice holds a NaN. */
function sliceKeysOf(x: Tensor, axis: number): ArrayLike<Key> {
  const keys = keysOf(x);
  const count = x.shape[axis];
  if (keys.length === count) return keys;
  const inner = sizeOf(x.shape.slice(axis + 1));
  return Array.from({ length: count }, (_, slice) => {
    const parts: Key[] = [];
    for (let start = slice * inner; start < keys.length; start += count * inner) {
      for (let index = start; index < start + inner; index++) parts.push(keys[index]);
    }
    if (parts.includes(Number.NaN)) return Number.NaN;
    return x.dtype === "string" ? JSON.stringify(parts) : parts.join();
  });
}

/** Numbers the distinct keys in the order that they first appear. NaN equals nothing. */
function distinct(keys: ArrayLike<Key>) {
  const ids = new Map<Key, number>();
  const groups = new Int32Array(keys.length);
  const firsts: number[] = [];
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index];
    let id = ids.get(key);
    if (id === undefined) {
      id = firsts.push(index) - 1;
      if (id === MOST_DISTINCT) {
        throw new TfnError("RESOURCE_EXHAUSTED", `the limit is ${MOST_DISTINCT} distinct values.`);
      }
      if (!Number.isNaN(key)) ids.set(key, id);
    }
    groups[index] = id;
  }
  return { ids, groups, firsts: Int32Array.from(firsts) };
}

function unique([x]: readonly Tensor[], { geometry, outputs }: Call<{ axis: number }>): Tensor[] {
  const { groups, firsts } = distinct(sliceKeysOf(x, geometry.axis));
  const { dtype } = outputs[1];
  const results = [op("GatherV2", [x, firsts, geometry.axis]), tensor(groups, null, dtype)];
  if (outputs.length === 2) return results;
  const counts = new Int32Array(firsts.length);
  for (const group of groups) counts[group]++;
  return [...results, tensor(counts, null, dtype)];
}

function listDiff([x, y]: readonly Tensor[], { outputs }: Call): Tensor[] {
  const { ids } = distinct(keysOf(y));
  const keys = keysOf(x);
  const kept = new Int32Array(x.size).map((_, index) => index).filter((i) => !ids.has(keys[i]));
  return [op("Gather", [x, kept]), tensor(kept, null, outputs[1].dtype)];
}

function where([x]: readonly Tensor[]): Tensor[] {
  const { shape, rank, size } = x;
  const flags = x.dtype === "bool" ? x.host<Uint8Array>() : nonZeros(x);
  const places = new Int32Array(size + 1);
  let count = 0;
  for (let index = 0; index < size; index++) {
    places[count] = index;
    count += Math.min(flags[index], 1);
  }
  const data = zeroedArray("int64", [count, rank]);
  // A coordinate fits the low half of its int64, so no BigInt is made.
  const halves = new Int32Array(data.buffer);
  for (let row = 0; row < count; row++) {
    let rest = places[row];
    for (let axis = rank - 1; axis > 0; axis--) {
      const outer = (rest / shape[axis]) | 0;
      halves[2 * (row * rank + axis)] = rest - outer * shape[axis];
      rest = outer;
    }
    halves[2 * row * rank] = rest;
  }
  return [fromHost({ dtype: "int64", shape: [count, rank], data })];
}

function nonZeros(x: Tensor): Uint8Array {
  const elements = elementsOf(x);
  const flags = new Uint8Array(x.size);
  const shift = isComplex(x.dtype) ? 1 : 0;
  for (let index = 0; index < elements.length; index++) {
    if (Number(elements[index]) !== 0) flags[index >> shift] = 1;
  }
  return flags;
}

export const setKernels: Implementations = {
  ...forOps("Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", implement(unique)),
  ListDiff: implement(listDiff),
  Where: implement(where),
};
