import type * as tf from "@tensorflow/tfjs";
import type { Tensor } from "@tfn/core";
import { family } from "./elementwise.ts";
import {
  axesOf,
  cast,
  constant,
  float,
  int32,
  ints,
  type Kernels,
  numeric,
  run,
  runAll,
} from "./kernel.ts";

type Axes = number | number[];

function reduce(op: string, x: Tensor, axis: Axes, keepDims = false): Tensor {
  const axes = axesOf(x, axis);
  return run(op, [x, ints(axes)], { keep_dims: keepDims });
}

const extreme = (op: string, x: Tensor, axis: Axes, keepDims: boolean): Tensor =>
  cast(reduce(op, numeric(x), axis, keepDims), x.dtype);

export const REDUCTIONS: Kernels = {
  ...family(
    "All Any",
    (op) =>
      ({ x }, { axis, keepDims }: tf.AllAttrs) =>
        reduce(op, x, axis, keepDims),
  ),
  ...family(
    "Sum Prod",
    (op) =>
      ({ x }, { axis, keepDims }: tf.SumAttrs) =>
        reduce(op, numeric(x), axis, keepDims),
  ),
  Mean: ({ x }, { axis, keepDims }: tf.MeanAttrs) => reduce("Mean", float(x), axis, keepDims),
  Min: ({ x }, { axis, keepDims }: tf.MinAttrs) => extreme("Min", x, axis, keepDims),
  Max: ({ x }, { reductionIndices, keepDims }: tf.MaxAttrs) =>
    extreme("Max", x, reductionIndices, keepDims),
  ...family("ArgMax ArgMin", (op) => ({ x }, { axis }: tf.ArgMaxAttrs) => {
    const [first] = axesOf(x, axis);
    return run(op, [numeric(x), ints(first)], { output_type: "int32" });
  }),
  ...family(
    "Cumsum Cumprod",
    (op) =>
      ({ x }, { axis, exclusive, reverse }: tf.CumsumAttrs) =>
        run(op, [numeric(x), ints(axis)], { exclusive, reverse }),
  ),
  Softmax: ({ logits }) => run("Softmax", [float(logits)]),
  TopK({ x }, { k, sorted }: tf.TopKAttrs) {
    const [values, indices] = runAll("TopKV2", [numeric(x), ints(k)], { sorted });
    return [cast(values, x.dtype), indices];
  },
  UnsortedSegmentSum: ({ x, segmentIds }, { numSegments }: tf.UnsortedSegmentSumAttrs) =>
    run("UnsortedSegmentSum", [numeric(x), segmentIds, ints(numSegments)]),
  Bincount: ({ x, weights }, { size }: tf.BincountAttrs) =>
    run("Bincount", [x, ints(size), weights]),
  DenseBincount: ({ x, weights }, { size, binaryOutput = false }: tf.DenseBincountAttrs) =>
    run("DenseBincount", [x, ints(size), weights], { binary_output: binaryOutput }),
  SearchSorted: ({ sortedSequence, values }, { side }: tf.SearchSortedAttrs) =>
    run(side === "left" ? "LowerBound" : "UpperBound", [
      sortedSequence,
      cast(values, sortedSequence.dtype),
    ]),
  Multinomial({ logits }, { numSamples, seed, normalized }: tf.MultinomialAttrs) {
    // A seed may be any number, and is a fraction unless the caller gave one.
    const seeds = constant(new Int32Array(Float64Array.of(seed).buffer), "int32");
    const scores = normalized ? run("Log", [float(logits)]) : float(logits);
    return int32(run("StatelessMultinomial", [scores, ints(numSamples), seeds]));
  },
};
