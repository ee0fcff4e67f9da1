/** Ops that read or write where a tensor of indices says: gathers, scatters and segments. */

import { MAX_LIST_LENGTH } from "../registry/bind.ts";
import { isLess } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { checkShape, formatShape, normalizeAxis, type Shape } from "../tensor/shape.ts";
import { checkBetween, checkMatches, shapeAfter } from "./movement-checks.ts";
import {
  checkRank,
  forOps,
  type Inferred,
  type Operand,
  type Rules,
  rule,
  scalarOf,
  vectorOf,
} from "./rule.ts";

/** Each index addresses `depth` axes from `axis` on. The first `batchRank` axes are batches. */
export interface Indexed extends Inferred {
  readonly axis: number;
  readonly depth: number;
  readonly batchRank: number;
  readonly ignoresBadIndices?: boolean;
}

type Policy = { bad_indices_policy: string };

function ignoresBadIndices({ bad_indices_policy: policy }: Policy): boolean {
  if (!["", "DEFAULT", "ERROR", "IGNORE"].includes(policy)) {
    invalid(`bad_indices_policy is "${policy}", but must be DEFAULT, ERROR or IGNORE.`);
  }
  return policy === "IGNORE";
}

function gather(params: Operand, indices: Operand, givenAxis: number, batchDims: number): Indexed {
  const shape = checkRank("params", params, 1, Infinity);
  const axis = normalizeAxis(givenAxis, shape.length);
  const rank = indices.shape.length;
  const batchRank = batchDims < 0 ? batchDims + rank : batchDims;
  checkBetween("batch_dims", batchRank, 0, Math.min(rank, axis));
  const picked = shapeAfter("indices", indices.shape, shape.slice(0, batchRank));
  const result = [...shape.slice(0, axis), ...picked, ...shape.slice(axis + 1)];
  return { shapes: [result], axis, depth: 1, batchRank };
}

function scatter(shape: Shape, indices: Operand, updates: Operand, attrs: Policy): Indexed {
  const outer = checkRank("indices", indices, 2, Infinity).slice(0, -1);
  const depth = Number(indices.shape[outer.length]);
  if (depth >= 0) {
    checkBetween("the last size of indices", depth, 1, shape.length);
    checkMatches("updates", updates.shape, [...outer, ...shape.slice(depth)]);
  }
  if (isLess(0, indices.size) && shape.includes(0)) {
    invalid(`cannot scatter into the empty shape ${formatShape(shape)}.`);
  }
  const ignores = ignoresBadIndices(attrs);
  return { shapes: [shape], axis: 0, depth, batchRank: 0, ignoresBadIndices: ignores };
}

const countOf = (name: string, operand: Operand): number =>
  checkBetween(name, scalarOf(name, operand), 0, Infinity);

function sparseSegments([data, indices, ids, count]: readonly Operand[]): Inferred {
  checkMatches("segment_ids", ids.shape, checkRank("indices", indices, 1));
  const inner = checkRank("data", data, 1, Infinity).slice(1);
  return { shapes: [[count ? countOf("num_segments", count) : -1, ...inner]] };
}

function checkWeights(weights: Operand, input: Operand): void {
  if (weights.size !== 0) checkMatches("weights", weights.shape, input.shape);
}

const partial = { partial: true };

export const indexingRules: Rules = {
  Gather: rule(([params, indices]) => gather(params, indices, 0, 0), partial),
  GatherV2: rule(
    ([params, indices, axis], attrs: { batch_dims: number }) =>
      gather(params, indices, scalarOf("axis", axis), attrs.batch_dims),
    { values: [2], partial: true },
  ),
  GatherNd: rule(([params, indices], attrs: Policy): Indexed => {
    const shape = checkRank("params", params, 1, Infinity);
    const outer = checkRank("indices", indices, 1, Infinity).slice(0, -1);
    const depth = Number(indices.shape[outer.length]);
    if (depth >= 0) checkBetween("the last size of indices", depth, 0, shape.length);
    if (params.size === 0 && outer.every((size) => isLess(0, size))) {
      invalid(`cannot gather from the empty shape ${formatShape(shape)}.`);
    }
    return {
      shapes: [depth < 0 ? null : [...outer, ...shape.slice(depth)]],
      axis: 0,
      depth,
      batchRank: 0,
      ignoresBadIndices: ignoresBadIndices(attrs),
    };
  }, partial),
  ScatterNd: rule(
    ([indices, updates, shape], attrs: Policy) =>
      scatter(checkShape(vectorOf("shape", shape)), indices, updates, attrs),
    { values: [2], partial: true },
  ),
  ...forOps(
    "TensorScatterUpdate TensorScatterAdd TensorScatterSub TensorScatterMin TensorScatterMax",
    rule(
      ([x, indices, updates], attrs: Policy) => scatter(x.shape, indices, updates, attrs),
      partial,
    ),
  ),
  OneHot: rule(
    ([{ shape }, depth, on, off], attrs: { axis: number }) => {
      checkRank("on_value", on, 0);
      checkRank("off_value", off, 0);
      const rank = shape.length;
      const axis = normalizeAxis(checkBetween("axis", attrs.axis, -1, rank), rank + 1);
      const result = [...shape.slice(0, axis), countOf("depth", depth), ...shape.slice(axis)];
      return { shapes: [result], axis };
    },
    { values: [1], partial: true },
  ),
  DynamicPartition: rule(([data, partitions], attrs: { num_partitions: number }) => {
    const count = checkBetween("num_partitions", attrs.num_partitions, 1, MAX_LIST_LENGTH);
    return { shapes: Array(count).fill([-1, ...shapeAfter("data", data.shape, partitions.shape)]) };
  }, partial),
  ...forOps(
    "DynamicStitch ParallelDynamicStitch",
    rule((inputs) => {
      const data = inputs.slice(inputs.length / 2);
      const inner = shapeAfter("data[0]", data[0].shape, inputs[0].shape);
      data.forEach(({ shape }, index) => {
        checkMatches(`data[${index}]`, shape, [...inputs[index].shape, ...inner]);
      });
      return { shapes: [[-1, ...inner]] };
    }, partial),
  ),
  ...forOps(
    "SegmentSum SegmentMean SegmentProd SegmentMin SegmentMax",
    rule(
      ([data, ids]) => ({
        shapes: [[-1, ...shapeAfter("data", data.shape, checkRank("segment_ids", ids, 1))]],
      }),
      partial,
    ),
  ),
  ...forOps(
    "UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMin UnsortedSegmentMax",
    rule(
      ([data, ids, count]) => ({
        shapes: [[countOf("num_segments", count), ...shapeAfter("data", data.shape, ids.shape)]],
      }),
      { values: [2], partial: true },
    ),
  ),
  ...forOps("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", rule(sparseSegments, partial)),
  ...forOps(
    "SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
    rule(sparseSegments, { values: [3], partial: true }),
  ),
  Bincount: rule(
    ([input, size, weights]) => {
      checkWeights(weights, input);
      return { shapes: [[countOf("size", size)]] };
    },
    { values: [1] },
  ),
  DenseBincount: rule(
    ([input, size, weights]) => {
      checkWeights(weights, input);
      return { shapes: [[...checkRank("input", input, 0, 2).slice(0, -1), countOf("size", size)]] };
    },
    { values: [1] },
  ),
  HistogramFixedWidth: rule(
    ([, range, bins]) => {
      const [low, high] = vectorOf("value_range", range, 2);
      const count = checkBetween("nbins", scalarOf("nbins", bins), 1, Infinity);
      const step = high / count - low / count;
      // With an infinite or vanishing step, libtensorflow writes out of bounds.
      if (!(step >= 2 ** -1022 && step < Infinity)) {
        invalid(`value_range must be finite and rising, but is [${low}, ${high}].`);
      }
      return { shapes: [[count]], low, step };
    },
    { values: [1, 2], partial: true },
  ),
};
