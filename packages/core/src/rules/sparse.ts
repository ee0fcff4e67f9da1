/** Sparse and ragged tensors, and tf.Example. */

import type { Attrs } from "../registry/op-def.ts";
import { invalid } from "../support/errors.ts";
import {
  checkShape,
  formatShape,
  normalizeAxis,
  type PartialShape,
  type Shape,
  sameShape,
} from "../tensor/shape.ts";
import { checkRanks, checkSameLength } from "./ranks.ts";
import {
  checkRank,
  numbersOf,
  type Operand,
  type Rules,
  rule,
  scalarOf,
  vectorOf,
} from "./rule.ts";

function checkCount(what: string, count: number, wanted: number): void {
  if (count !== wanted) invalid(`there must be ${wanted} ${what}, but there are ${count}.`);
}

/** Checks indices, values and a dense shape, and returns the rank. */
function sparseRank(inputs: readonly Operand[]): number {
  const [indices, values, shape] = inputs;
  checkRanks("indices:2 values:1 shape:1", inputs);
  checkSameLength("indices and values", indices, values);
  checkCount("coordinates in an index", indices.shape[1], shape.size);
  return shape.size || invalid("a sparse tensor must have rank 1 or more.");
}

/** The ranks of `count` sparse tensors, whose indices, values and shapes come as three lists. */
const sparseRanks = (inputs: readonly Operand[], count: number): number[] =>
  inputs
    .slice(0, count)
    .map((indices, at) => sparseRank([indices, inputs[count + at], inputs[2 * count + at]]));

const sparseOf = (rank: number, count = -1): Shape[] => [[count, rank], [count], [rank]];

export const sparseReduce = rule(
  (inputs, { keep_dims }: Attrs) => {
    const rank = sparseRank(inputs);
    const sizes = checkShape(numbersOf(inputs[2]));
    checkRank("reduction_axes", inputs[3], 0, 1);
    const axes = numbersOf(inputs[3]).map((axis) => normalizeAxis(axis, rank));
    const kept = [...sizes.keys()].filter((axis) => !axes.includes(axis));
    const shape = keep_dims
      ? sizes.map((size, axis) => (axes.includes(axis) ? 1 : size))
      : kept.map((axis) => sizes[axis]);
    return { shapes: [shape], kept, sizes };
  },
  { values: [2, 3] },
);

function crossShapes(inputs: readonly Operand[], attrs: Attrs): Shape[] {
  const { N, dense_types, sparse_types } = attrs as {
    N: number;
    dense_types: string[];
    sparse_types: string[];
  };
  checkCount("lists of values", sparse_types.length, N);
  for (const rank of sparseRanks(inputs, N)) checkCount("axes in a column", rank, 2);
  for (const dense of inputs.slice(3 * N, 3 * N + dense_types.length))
    checkRank("a dense column", dense, 2);
  return sparseOf(2);
}

function binsOf(size: Operand, values: Operand, weights: Operand): number {
  if (weights.size > 0) checkCount("weights", weights.size, values.size);
  return checkShape([scalarOf("size", size)])[0];
}

function checkNested(nested: readonly Operand[], values: Operand): void {
  for (const splits of nested)
    if (checkRank("splits", splits, 1)[0] === 0) invalid("splits are empty.");
  checkRank("values", values, 1, Infinity);
}

/** `keyCounts` is how many sparse, dense and ragged keys there are. */
function exampleShapes(
  inputs: readonly Operand[],
  attrs: Attrs,
  keyCounts: unknown[],
): { shapes: PartialShape[] } {
  const {
    sparse_types,
    Tdense,
    dense_shapes,
    ragged_value_types = [],
    ragged_split_types = [],
  } = attrs as Record<string, PartialShape[]>;
  const [sparse, dense, ragged = 0] = keyCounts as number[];
  checkCount("sparse_types", sparse_types.length, sparse);
  checkCount("sparse keys", sparse, (attrs.num_sparse ?? sparse) as number);
  for (const list of [Tdense, dense_shapes])
    checkCount("dense defaults and shapes", list.length, dense);
  for (const list of [ragged_value_types, ragged_split_types])
    checkCount("ragged types", list.length, ragged);
  const batch = inputs[0].shape;
  const denseShapes = dense_shapes.map((shape, at) => {
    const fallback = inputs[inputs.length - dense + at];
    if (!shape || shape.includes(-1, 1))
      invalid(`only the first size of ${formatShape(shape)} may be unknown.`);
    if (
      shape[0] === -1 ? fallback.size !== 1 : fallback.size > 0 && !sameShape(fallback.shape, shape)
    ) {
      invalid(
        `default ${at} has shape ${formatShape(fallback.shape)}, for a feature of ${formatShape(shape)}.`,
      );
    }
    return [...batch, ...shape];
  });
  return {
    shapes: [
      ...sparseOf(batch.length + 1).flatMap((shape) => sparse_types.map(() => shape)),
      ...denseShapes,
      ...ragged_value_types.map(() => [-1]),
      ...ragged_value_types.map(() => [batch.length ? batch[0] + 1 : 0]),
    ],
  };
}

function checkNames([serialized, names]: readonly Operand[]): void {
  if (names.size > 0) checkCount("names", names.size, serialized.size);
}

export const sparseRules: Rules = {
  SparseToDense: rule(
    (inputs) => {
      checkRanks("sparse_indices:0-2 output_shape:1 sparse_values:0-1 default_value:0", inputs);
      const [count = 1, rank = 1] = inputs[0].shape;
      if (inputs[2].shape.length > 0) checkCount("values", inputs[2].size, count);
      return { shapes: [checkShape(vectorOf("output_shape", inputs[1], rank))] };
    },
    { values: [1] },
  ),
  SparseFillEmptyRows: rule((inputs) => {
    checkRank("default_value", inputs[3], 0);
    return { shapes: [[-1, sparseRank(inputs)], [-1], [-1], inputs[1].shape] };
  }),
  SparseReshape: rule((inputs) => {
    const [{ shape }, from, to] = inputs;
    checkRanks("input_indices:2 input_shape:1 new_shape:1", inputs);
    checkCount("coordinates in an index", shape[1], from.size);
    return { shapes: [[shape[0], to.size], to.shape] };
  }),
  SparseReorder: rule((inputs) => ({ shapes: sparseOf(sparseRank(inputs), inputs[1].size) })),
  SparseConcat: rule((inputs, { N, concat_dim }: { N: number; concat_dim: number }) => {
    const [rank, ...others] = sparseRanks(inputs, N);
    for (const other of others) checkCount("axes in each input", other, rank);
    normalizeAxis(concat_dim, rank);
    return {
      shapes: sparseOf(
        rank,
        inputs.slice(N, 2 * N).reduce((sum, { size }) => sum + size, 0),
      ),
    };
  }),
  SparseSlice: rule((inputs) => {
    const rank = sparseRank(inputs);
    for (const bound of inputs.slice(3))
      checkCount("starts and sizes", checkRank("start and size", bound, 1)[0], rank);
    return { shapes: sparseOf(rank) };
  }),
  SparseTensorDenseAdd: rule(
    (inputs) => {
      sparseRank(inputs);
      const [sizes, shape] = [numbersOf(inputs[2]), checkRank("b", inputs[3], 1, 5)];
      if (!sameShape(sizes, shape))
        invalid(`a is ${formatShape(sizes)}, but b is ${formatShape(shape)}.`);
      return { shapes: [shape] };
    },
    { values: [2] },
  ),
  SparseTensorDenseMatMul: rule(
    (inputs, { adjoint_a, adjoint_b }: Attrs) => {
      checkCount("axes in a", sparseRank(inputs), 2);
      const turned = (shape: Shape, isAdjoint: unknown): Shape =>
        isAdjoint ? shape.toReversed() : shape;
      const a = turned(checkShape(numbersOf(inputs[2])), adjoint_a);
      const b = turned(checkRank("b", inputs[3], 2), adjoint_b);
      if (a[1] !== b[0])
        invalid(`${formatShape(a)} and ${formatShape(b)} disagree on the inner dimension.`);
      return { shapes: [[a[0], b[1]]] };
    },
    { values: [2] },
  ),
  SparseReduceSum: sparseReduce,
  SparseCross: rule((inputs, attrs: Attrs) => {
    const wanted = attrs.hashed_output ? "int64" : "string";
    if (
      attrs.internal_type === "string" &&
      [attrs.sparse_types, attrs.dense_types].flat().includes("int64")
    ) {
      invalid("internal_type must be int64 when a column is.");
    }
    if (attrs.out_type !== wanted) invalid(`out_type must be ${wanted}, with this hashed_output.`);
    return { shapes: crossShapes(inputs, attrs) };
  }),
  SparseCrossV2: rule((inputs, attrs: Attrs) => {
    checkRanks("sep:0", inputs.slice(-1));
    return { shapes: crossShapes(inputs, attrs) };
  }),
  SparseCrossHashed: rule(
    (inputs, attrs: Attrs) => {
      const [buckets, strong, salt] = inputs.slice(-3);
      checkRank("num_buckets", buckets, 0);
      checkCount("integers of salt", salt.size, 2);
      // libtensorflow takes such an integer for an address.
      if (scalarOf("strong_hash", strong) && (attrs.dense_types as string[]).includes("int64")) {
        invalid("strong_hash cannot hash a dense int64 column. Make it sparse, or strings.");
      }
      return { shapes: crossShapes(inputs, attrs) };
    },
    { values: [-2] },
  ),
  SparseBincount: rule(
    (inputs) => {
      const [, values, shape, size, weights] = inputs;
      const rows = sparseRank(inputs) > 1 ? [numbersOf(shape)[0]] : [];
      return { shapes: [checkShape([...rows, binsOf(size, values, weights)])] };
    },
    { values: [2, 3] },
  ),

  RaggedBincount: rule(
    ([splits, values, size, weights]) => {
      checkNested([splits], values);
      return { shapes: [[splits.size - 1, binsOf(size, values, weights)]] };
    },
    { values: [2] },
  ),
  RaggedTensorToTensor: rule((inputs, { row_partition_types }: Attrs) => {
    checkRanks("shape:0-1 values:1-", inputs);
    const [, values, fallback, ...partitions] = inputs;
    const types = row_partition_types as string[];
    if (
      !/^(FIRST_DIM_SIZE,VALUE_ROWIDS|ROW_SPLITS)(,VALUE_ROWIDS|,ROW_SPLITS)*$/.test(`${types}`)
    ) {
      invalid(
        `row_partition_types [${types}] must be ROW_SPLITS or VALUE_ROWIDS, the first of those after FIRST_DIM_SIZE.`,
      );
    }
    checkCount("row_partition_tensors", partitions.length, types.length);
    checkRank("default_value", fallback, 0, values.shape.length - 1);
    const levels = types.filter((type) => type !== "FIRST_DIM_SIZE");
    return { shapes: [[-1, ...levels.map(() => -1), ...values.shape.slice(1)]] };
  }),
  RaggedTensorToSparse: rule((inputs) => {
    const values = inputs[inputs.length - 1];
    checkNested(inputs.slice(0, -1), values);
    return { shapes: sparseOf(inputs.length - 1 + values.shape.length, values.size) };
  }),
  RaggedRange: rule((inputs) => {
    checkRanks("starts:0-1 limits:0-1 deltas:0-1", inputs);
    const [rows = 1, ...others] = inputs.flatMap(({ shape }) => shape);
    for (const other of others) checkCount("starts, limits and deltas", other, rows);
    return { shapes: [[rows + 1], [-1]] };
  }),
  RaggedGather: rule((inputs, attrs: Attrs) => {
    const [values, indices] = inputs.slice(-2);
    checkNested(inputs.slice(0, -2), values);
    const levels = inputs.length - 3 + indices.shape.length;
    checkCount("output splits", attrs.OUTPUT_RAGGED_RANK as number, levels);
    return {
      shapes: [...Array.from({ length: levels }, () => [-1]), [-1, ...values.shape.slice(1)]],
    };
  }),

  ParseExample: rule((inputs, attrs: Attrs) => {
    checkRanks("serialized:1 names:1", inputs);
    checkNames(inputs);
    const counts = [attrs.Nsparse, attrs.Ndense] as number[];
    for (const key of inputs.slice(2, 2 + counts[0] + counts[1])) checkRank("a key", key, 0);
    return exampleShapes(inputs, attrs, counts);
  }),
  ParseExampleV2: rule((inputs, attrs: Attrs) => {
    checkRanks("serialized:0-1 names:0-1", inputs);
    checkNames(inputs);
    return exampleShapes(
      inputs,
      attrs,
      inputs.slice(2, 5).map(({ size }) => size),
    );
  }),
  ParseSingleExample: rule((inputs, attrs: Record<string, string[]>) => {
    checkRanks("serialized:0", inputs);
    return exampleShapes(inputs, attrs, [attrs.sparse_keys.length, attrs.dense_keys.length]);
  }),
};
