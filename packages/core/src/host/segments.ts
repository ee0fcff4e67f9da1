/** Segment ops whose output size is in their indices. They read those, and let other ops move the data. */
import { tensor } from "../create.ts";
import { isInteger } from "../dtype.ts";
import { invalid } from "../errors.ts";
import { executeOp, op } from "../execute-op.ts";
import type { TypedArray } from "../host-tensor.ts";
import { type Implementations, implement } from "../implementation.ts";
import { type Call, forOps } from "../rules/rule.ts";
import type { Shape } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import { numbersIn } from "./shapes.ts";

/** Checks that the ids rise from 0 or more, and returns how many segments they span. */
function segmentCount(ids: Tensor): number {
  const data = ids.host<TypedArray>();
  let last: number | bigint = 0;
  for (let index = 0; index < data.length; last = data[index++]) {
    if (data[index] < last) {
      invalid(`segment_ids[${index}] = ${data[index]} is negative, or breaks the rising order.`);
    }
  }
  return data.length > 0 ? Number(last) + 1 : 0;
}

const int64 = (values: number | Shape): Tensor => tensor(values, null, "int64");

function sortedSegments([data, ids]: readonly Tensor[], call: Call): Tensor[] {
  const count = int64(segmentCount(ids));
  const kind = call.op.slice("Segment".length);
  const reduced = op(`UnsortedSegment${kind === "Mean" ? "Sum" : kind}`, [data, ids, count]);
  if (kind === "Sum" || kind === "Prod") return [reduced];
  const ones = op("Fill", [ids.shape, tensor(1, null, "int32")]);
  const column = reduced.shape.map((size, axis) => (axis === 0 ? size : 1));
  const sizes = op("Reshape", [op("UnsortedSegmentSum", [ones, ids, count]), column]);
  // A segment with no rows is zero.
  if (kind !== "Mean") return [op("SelectV2", [op("Greater", [sizes, 0]), reduced, 0])];
  const divisors = op("Cast", [op("Maximum", [sizes, 1])], { DstT: data.dtype });
  return [op(isInteger(data.dtype) ? "Div" : "RealDiv", [reduced, divisors])];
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
  const targets = indices.flatMap(numbersIn);
  const count = targets.reduce((most, target) => Math.max(most, target + 1), 0);
  // Rows that no index names take a row of zeros, which goes last.
  const sources = new Int32Array(count).fill(targets.length);
  targets.forEach((target, source) => {
    if (target < 0) invalid(`indices cannot be negative, but one is ${target}.`);
    sources[target] = source;
  });
  const parts = indices.map(({ size }, part) => asRows(inputs[indices.length + part], size, inner));
  const zero = tensor(outputs[0].dtype === "string" ? "" : 0, null, outputs[0].dtype);
  const zeros = op("Fill", [int64([1, ...inner]), zero]);
  return [op("Gather", [op("ConcatV2", [[...parts, zeros], 0]), sources])];
}

function histogram([values, range]: readonly Tensor[], { outputs }: Call): Tensor[] {
  const [low, high] = numbersIn(range);
  if (!(low < high)) invalid(`value_range must rise, but is [${low}, ${high}].`);
  const { size: bins, dtype } = outputs[0];
  const step = high / bins - low / bins;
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
      op(`${call.op}WithNumSegments`, [...inputs, int64(segmentCount(inputs[2]))]),
    ]),
  ),
  DynamicPartition: implement(dynamicPartition),
  ...forOps("DynamicStitch ParallelDynamicStitch", implement(dynamicStitch)),
  HistogramFixedWidth: implement(histogram),
};
