/** Segment ops whose output size is in their indices. They read those, and let other ops move the data. */

import { tensor } from "../dispatch/create.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { invalid } from "../support/errors.ts";
import { isInteger } from "../tensor/dtype.ts";
import type { TypedArray } from "../tensor/host-tensor.ts";
import type { Shape } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { numbersIn } from "./elements.ts";

/** How many segments rising ids span. */
const spanOf = (ids: Tensor): number =>
  Math.max(Number(ids.host<TypedArray>().at(-1) ?? -1) + 1, 0);

function checkRising(ids: Tensor): void {
  const data = ids.host<TypedArray>();
  let last: number | bigint = 0;
  for (let index = 0; index < data.length; last = data[index++]) {
    if (data[index] < last) {
      invalid(`segment_ids[${index}] = ${data[index]} is negative, or breaks the rising order.`);
    }
  }
}

const IGNORE = { bad_indices_policy: "IGNORE" };

const int64 = (values: number | Shape): Tensor => tensor(values, null, "int64");

function sortedSegments([data, ids]: readonly Tensor[], call: Call): Tensor[] {
  checkRising(ids);
  const count = int64(spanOf(ids));
  const kind = call.op.slice("Segment".length);
  const reduce = (name: string, x: Tensor): Tensor => op(`UnsortedSegment${name}`, [x, ids, count]);
  if (kind === "Prod") return [reduce(kind, data)];
  if (kind === "Sum" || data.size === 0) return [reduce("Sum", data)];
  if (kind === "Mean") {
    const ones = op("Fill", [
      data.shape.map((size, axis) => (axis === 0 ? size : 1)),
      Int32Array.of(1),
    ]);
    const sizes = op("Cast", [op("Maximum", [reduce("Sum", ones), 1])], { DstT: data.dtype });
    return [op(isInteger(data.dtype) ? "Div" : "RealDiv", [reduce("Sum", data), sizes])];
  }
  // Each segment starts from its first row. One with no rows points past the end, and gets zeros.
  const firsts = reduce("Min", op("Range", [0, ids.size, 1], { Tidx: "int32" }));
  const starts = op("GatherNd", [data, asRows(firsts, firsts.size, [1])], IGNORE);
  return [op(`TensorScatter${kind}`, [starts, asRows(ids, ids.size, [1]), data])];
}

/** `x` as a list of `count` rows of shape `inner`. */
const asRows = (x: Tensor, count: number, inner: Shape): Tensor =>
  op("Reshape", [x, int64([count, ...inner])]);

function dynamicPartition([data, partitions]: readonly Tensor[], { outputs }: Call): Tensor[] {
  const owners = partitions.host<Int32Array>();
  const sizes = outputs.map(() => 0);
  owners.forEach((owner, index) => {
    if (!(owner >= 0 && owner < sizes.length)) {
      invalid(`partitions[${index}] = ${owner} is not in [0, ${sizes.length}).`);
    }
    sizes[owner]++;
  });
  const next = [0];
  for (const size of sizes) next.push(next[next.length - 1] + size);
  const order = new Int32Array(owners.length);
  owners.forEach((owner, index) => {
    order[next[owner]++] = index;
  });
  const grouped = op("Gather", [asRows(data, order.length, outputs[0].shape.slice(1)), order]);
  return executeOp("SplitV", [grouped, int64(sizes), 0], { num_split: sizes.length });
}

function dynamicStitch(inputs: readonly Tensor[], { outputs }: Call): Tensor[] {
  const indices = inputs.slice(0, inputs.length / 2);
  const inner = outputs[0].shape.slice(1);
  let count = 0;
  for (const part of indices) {
    for (const index of part.host<Int32Array>()) {
      if (index < 0) invalid(`indices cannot be negative, but one is ${index}.`);
      count = Math.max(count, index + 1);
    }
  }
  const zeros = op("Empty", [[count, ...inner]], { dtype: outputs[0].dtype, init: true });
  if (zeros.size === 0) return [zeros];
  const joined = (first: number, shape: Shape): Tensor => {
    const parts = indices.map(({ size }, part) => asRows(inputs[first + part], size, shape));
    return parts.length > 1 ? op("ConcatV2", [parts, 0]) : parts[0];
  };
  return [op("TensorScatterUpdate", [zeros, joined(0, [1]), joined(indices.length, inner)])];
}

function histogram(
  [values]: readonly Tensor[],
  call: Call<{ low: number; step: number }>,
): Tensor[] {
  const { low, step } = call.geometry;
  const { size: bins, dtype } = call.outputs[0];
  if (bins === 1) return [tensor([values.size], null, dtype)];
  const counts = new Int32Array(bins);
  for (const value of numbersIn(values)) {
    if (Number.isNaN(value)) invalid("values cannot hold NaN.");
    counts[Math.floor(Math.min((Math.max(value, low) - low) / step, bins - 1))]++;
  }
  return [tensor(counts, null, dtype)];
}

export const segmentKernels: Implementations = {
  ...forOps("SegmentSum SegmentMean SegmentProd SegmentMin SegmentMax", implement(sortedSegments)),
  ...forOps(
    "SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN",
    implement((inputs, call: Call) => [
      op(`${call.op}WithNumSegments`, [...inputs, int64(spanOf(inputs[2]))]),
    ]),
  ),
  DynamicPartition: implement(dynamicPartition),
  ...forOps("DynamicStitch ParallelDynamicStitch", implement(dynamicStitch)),
  HistogramFixedWidth: implement(histogram),
};
