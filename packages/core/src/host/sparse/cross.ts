/** Feature crosses: for each example, every way to take one value from each column. */

import type { Implementation, Implementations } from "../../dispatch/implementation.ts";
import { invalid } from "../../support/errors.ts";
import { bytesOfArray, keyOfBytes } from "../../tensor/host-tensor.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkCount, elementsIn, numbersIn, range, type Stored } from "../elements.ts";
import { rawsIn, strings, textOp } from "../text/bytes.ts";
import { fingerprint64, joinFingerprints, sipHash } from "../text/hash.ts";
import { bigintsIn, int64s } from "./coordinates.ts";
import { sparseLayout } from "./rows.ts";

interface CrossAttrs {
  readonly N: number;
  readonly dense_types: readonly string[];
  readonly hashed_output: boolean;
  readonly num_buckets: number | bigint;
  readonly hash_key: number | bigint;
}

interface Crosser<T> {
  feature(value: Stored, isSparse: boolean): T;
  finish(crosses: T[][]): Tensor;
}

/** Each example's values. The entries of a sparse column are in the order of their rows. */
function sparseColumn(indices: Tensor, values: Tensor, count: number): Stored[][] {
  const [coordinates, data] = [numbersIn(indices), elementsIn(values)];
  let next = 0;
  return range(count).map((row) => {
    const start = next;
    while (coordinates[2 * next] === row) next++;
    return [...data.slice(start, next)];
  });
}

const crosses = <T>(
  crosserFor: (attrs: CrossAttrs, options: Tensor[]) => Crosser<T>,
): Implementation =>
  textOp<CrossAttrs>((inputs, { attrs }) => {
    const { N } = attrs;
    const options = inputs.slice(3 * N);
    const dense = options.splice(0, attrs.dense_types.length);
    const { feature, finish } = crosserFor(attrs, options);
    const counts = [
      ...range(N).map((at) => numbersIn(inputs[2 * N + at])[0]),
      ...dense.map(({ shape }) => shape[0]),
    ];
    const [count = 0] = counts;
    if (count < 0 || counts.some((own) => own !== count))
      invalid(`the columns have [${counts}] rows.`);
    const columns = [
      ...range(N).map((at) => sparseColumn(inputs[at], inputs[N + at], count)),
      ...dense.map((column) => {
        const [data, width] = [elementsIn(column), column.shape[1]];
        return range(count).map((row) => [...data.slice(row * width, (row + 1) * width)]);
      }),
    ];
    const sizeOfRow = (row: number): number =>
      columns.reduce((size, column) => size * column[row].length, 1);
    const lengths = range(count).map(sizeOfRow);
    checkCount(lengths.reduce((total, length) => total + length, 0));
    const all = lengths.flatMap((length, row) =>
      columns.reduce<T[][]>(
        (partial, column, at) => {
          const features = column[row].map((value) => feature(value, at < N));
          return partial.flatMap((cross) => features.map((next) => [...cross, next]));
        },
        length ? [[]] : [],
      ),
    );
    const [indices, shape] = sparseLayout(lengths);
    return [indices, finish(all), shape];
  });

const joiner = (separator: string): Crosser<string> => ({
  feature: (value) => (typeof value === "object" ? keyOfBytes(value) : `${value}`),
  finish: (all) => strings(all.map((cross) => cross.join(separator))),
});

const bucketed = (all: bigint[][], buckets: bigint, seed: bigint[]): Tensor =>
  int64s(
    all.map((cross) => {
      const hash = [...seed, ...cross]
        .map((part) => BigInt.asUintN(64, part))
        .reduce(joinFingerprints);
      return hash % (buckets > 0 ? buckets : 2n ** 63n - 1n);
    }),
  );

export const crossKernels: Implementations = {
  SparseCross: crosses<unknown>(({ hashed_output, num_buckets, hash_key }) =>
    hashed_output
      ? {
          feature: (value) => (typeof value === "object" ? fingerprint64(value) : value),
          finish: (all: bigint[][]) => bucketed(all, BigInt(num_buckets), [BigInt(hash_key)]),
        }
      : joiner("_X_"),
  ),
  SparseCrossV2: crosses((_, [separator]) => joiner(rawsIn(separator)[0])),
  SparseCrossHashed: crosses<bigint>((_, [buckets, strong, salt]) => {
    const key = bigintsIn(salt);
    const hash = elementsIn(strong)[0] ? (bytes: Uint8Array) => sipHash(key, bytes) : fingerprint64;
    return {
      // TensorFlow hashes only the low four bytes of a sparse integer, and a dense one not at all.
      feature: (value, isSparse) => {
        if (typeof value === "object") return hash(value);
        return isSparse
          ? hash(bytesOfArray(BigInt64Array.of(BigInt(value))).subarray(0, 4))
          : BigInt(value);
      },
      finish: (all) => bucketed(all, bigintsIn(buckets)[0], []),
    };
  }),
};
