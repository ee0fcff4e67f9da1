/** The stateful random ops: stateless ones, fed with a counter that each call moves on. */

import { tensor } from "../dispatch/create.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../dispatch/implementation.ts";
import { attrsKey } from "../registry/keys.ts";
import type { Call } from "../rules/rule.ts";
import { BoundedCache } from "../support/bounded-cache.ts";
import { invalid } from "../support/errors.ts";
import type { Tensor } from "../tensor/tensor.ts";

export type Seeded = Call<
  unknown,
  { readonly seed: number | bigint; readonly seed2: number | bigint }
>;

/** A seeded stream starts again once this many others have been used since it last was. */
const MAX_STREAMS = 4096;
/** What TensorFlow sets aside for each element, however few it needs. */
export const BLOCKS_PER_ELEMENT = 256;

const streams = new BoundedCache<{ words: BigUint64Array; dispose(): void }>(MAX_STREAMS);

/** The key, counter and algorithm of the next `blocks` blocks in the stream of this op and seeds. */
export function reserve({ op: name, attrs }: Seeded, blocks: number): [Tensor, Tensor, number] {
  const id = name + attrsKey(attrs);
  let words = streams.get(id)?.words;
  if (!words) {
    words = BigUint64Array.of(BigInt(attrs.seed), 0n, BigInt(attrs.seed2));
    if (!attrs.seed && !attrs.seed2)
      crypto.getRandomValues(new Uint8Array(words.buffer as ArrayBuffer));
    streams.set(id, { words, dispose(): void {} });
  }
  const [key, counter] = [tensor(words.subarray(0, 1)), tensor(words.subarray(1))];
  words[1] += BigInt(blocks);
  return [key, counter, 1];
}

const fill = (stateless: string): Implementation =>
  implement(([shape, ...bounds], call: Seeded) => {
    const { dtype, size } = call.outputs[0];
    const stream = reserve(call, size * BLOCKS_PER_ELEMENT);
    return [op(stateless, [shape, ...stream, ...bounds], { dtype })];
  });

export const randomKernels: Implementations = {
  // A tf.random.Generator's variable holds a 128-bit counter, then a key.
  RngReadAndSkip: implement(([handle, algorithm, delta]) => {
    const state = op("ReadVariableOp", [handle], { dtype: "int64" });
    const isPhilox = [1, 3].includes(algorithm.host<Int32Array>()[0]);
    if (!isPhilox || state.rank !== 1 || state.size < 3 || delta.size !== 1)
      invalid("needs Philox, a state of 3 words, and one delta.");
    const words = state.host<BigInt64Array>().slice();
    const skipped = delta.host<BigUint64Array>()[0] * BigInt(BLOCKS_PER_ELEMENT);
    const low = BigInt.asUintN(64, words[0]) + BigInt.asUintN(64, skipped);
    words.set([low, words[1] + (low >> 64n)]);
    executeOp("AssignVariableOp", [handle, words]);
    return [op("Slice", [state, [0], [3]])];
  }),
  RandomUniform: fill("StatelessRandomUniformV2"),
  RandomUniformInt: fill("StatelessRandomUniformIntV2"),
  RandomStandardNormal: fill("StatelessRandomNormalV2"),
  TruncatedNormal: fill("StatelessTruncatedNormalV2"),
  RandomShuffle: implement(([value], call: Seeded) =>
    value.size > 1
      ? [op("StatelessShuffle", [value, ...reserve(call, Math.ceil((value.shape[0] - 1) / 4))])]
      : [value],
  ),
  // No stateless op takes both logits and a counter, so the search is done here.
  Multinomial: implement(([logits], call: Seeded) => {
    const { dtype, shape } = call.outputs[0];
    const [rows, samples] = shape;
    const classes = logits.shape[1];
    const reserved = rows * Math.ceil(samples / 4) * 8;
    const stream = reserve(call, reserved * BLOCKS_PER_ELEMENT);
    const units = op("StatelessRandomUniformV2", [shape, ...stream], { dtype: "float64" });
    const totals = Float64Array.from(logits.dataSync() as Float32Array);
    for (let start = 0; start < totals.length; start += classes) {
      const row = totals.subarray(start, start + classes);
      const largest = row.reduce((a, b) => (b > a && b < Infinity ? b : a), -Infinity);
      for (let index = 0, total = 0; index < classes; index++) {
        if (Number.isFinite(row[index])) total += Math.exp(row[index] - largest);
        row[index] = total;
      }
    }
    const sorted = tensor(totals, logits.shape);
    const targets = op("Mul", [units, op("GatherV2", [sorted, [classes - 1], 1])]);
    return [op("UpperBound", [sorted, targets], { out_type: dtype })];
  }),
};
