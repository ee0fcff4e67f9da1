/** Gathers, scatters and segment reductions. */

import {
  cast,
  type Instruction,
  type Lowering,
  type Lowerings,
  scalar,
  type Value,
} from "@tfn/compiler";
import type { DType } from "@tfn/core";
import {
  DTYPES,
  forOps,
  type Indexed,
  isHalf,
  isInteger,
  plus,
  quotient,
  sameSize,
  sizeOf,
  stridesOf,
  times,
} from "@tfn/core/internal";
import { type COMBINERS, GATHER, REVERSE_SEQUENCE, SCATTER } from "../commands/movement.ts";
import type { Fields } from "../commands/schema.ts";
import { type Emitter, lowering } from "../lowering.ts";
import { copyInto, fill, widthOf } from "../movement/copy.ts";
import { locate } from "../movement/locate.ts";
import { moving } from "./copies.ts";

type Combiner = (typeof COMBINERS)[number];
type ScatterFields = Partial<Fields<typeof SCATTER.layout>> & {
  readonly x: Value;
  readonly places: Value;
  readonly combiner: Combiner;
};

/** y starts as `initial`: a tensor, a scalar, or else zeros. */
function scatter(emit: Emitter, y: Value, initial: Value | undefined, fields: ScatterFields): void {
  const { x, places, combiner } = fields;
  const { batches = 1, slice = 1 } = fields as { batches?: number; slice?: number };
  if (y.size === 0) return;
  if (isHalf(y.dtype) && combiner !== "assign") {
    const wide = emit.temporary("float32", y.shape);
    const start = initial && cast(emit, initial, "float32");
    scatter(emit, wide, start, { ...fields, x: cast(emit, x, "float32") });
    emit.alias(y, cast(emit, wide, y.dtype));
    return;
  }
  if (initial && sameSize(initial.size, y.size)) copyInto(emit, initial, y);
  else fill(emit, initial, y);
  if (places.size === 0) return;
  emit.command(SCATTER, {
    y,
    dtype: y.dtype,
    sources: undefined,
    prefersX: false,
    limit: quotient(y.size, times(batches, slice)),
    batches,
    count: quotient(places.size, batches),
    slice,
    xStride: slice,
    yBatchStride: quotient(y.size, batches),
    yStride: slice,
    yStep: 0,
    ...fields,
  });
}

function gather({ inputs, outputs: [y], geometry }: Instruction<Indexed>, emit: Emitter): void {
  const [x, indices] = inputs;
  const { axis, depth, batchRank, ignoresBadIndices } = geometry;
  const limits = x.shape.slice(axis, axis + depth);
  const batches = sizeOf(x.shape.slice(0, batchRank));
  const outer = sizeOf(x.shape.slice(batchRank, axis));
  const slice = sizeOf(x.shape.slice(axis + depth));
  const count = quotient(y.size, sizeOf([batches, outer, slice]));
  const skips = ignoresBadIndices ? "all" : undefined;
  const places = locate(emit, indices, limits, { skips }, times(batches, count));
  const limit = sizeOf(limits);
  emit.command(GATHER, { x, places, y, width: widthOf(x), batches, outer, limit, count, slice });
}

const scattering =
  (combiner: Combiner) =>
  ({ op, inputs, outputs: [y], geometry }: Instruction<Indexed>, emit: Emitter): void => {
    const [initial, indices, x] = op === "ScatterNd" ? [undefined, ...inputs] : inputs;
    const { depth, ignoresBadIndices } = geometry;
    const skips = ignoresBadIndices ? "all" : undefined;
    scatter(emit, y, initial, {
      x: x as Value,
      places: locate(emit, indices as Value, y.shape.slice(0, depth), { skips }),
      combiner: y.dtype === "bool" && combiner === "add" ? "max" : combiner,
      slice: sizeOf(y.shape.slice(depth)),
    });
  };

const LARGEST_FLOAT: Partial<Record<DType, number>> = {
  float16: 65504,
  bfloat16: 2 ** 128 - 2 ** 120,
  float32: 2 ** 128 - 2 ** 104,
};

/** What a segment with no rows holds. */
function identityOf(combiner: Combiner, dtype: DType): number | bigint {
  if (combiner !== "min" && combiner !== "max") return combiner === "multiply" ? 1 : 0;
  if (!isInteger(dtype)) {
    return (combiner === "min" ? 1 : -1) * (LARGEST_FLOAT[dtype] ?? Number.MAX_VALUE);
  }
  const span = 1n << BigInt(8 * DTYPES[dtype].bytes);
  const least = DTYPES[dtype].kind === "int" ? -span / 2n : 0n;
  return combiner === "max" ? least : least + span - 1n;
}

const checking = { checksWhenEmpty: true };

const unsortedSegments = (combiner: Combiner): Lowering =>
  lowering(({ inputs: [x, ids], outputs: [y] }: Instruction, emit) => {
    const identity = scalar(emit, identityOf(combiner, y.dtype), y.dtype);
    if (x.size === 0) return fill(emit, identity, y);
    const places = locate(emit, ids, [y.shape[0]], { name: "segment_ids", skips: "negative" });
    scatter(emit, y, identity, {
      x,
      places,
      combiner,
      prefersX: true,
      slice: quotient(x.size, ids.size),
    });
  }, checking);

function sparseSegments({ op, inputs, outputs: [y] }: Instruction, emit: Emitter): void {
  const [x, indices, ids] = inputs;
  const [segments] = y.shape;
  const places = locate(emit, ids, [segments], { name: "segment_ids", sorted: true });
  const sources = locate(emit, indices, [x.shape[0]]);
  if (y.size === 0) return;
  const sums = emit.temporary(y.dtype, [segments, quotient(y.size, segments)]);
  scatter(emit, sums, undefined, { x, sources, places, combiner: "add", slice: sums.shape[1] });
  if (op === "SparseSegmentSumWithNumSegments") {
    emit.alias(y, sums);
    return;
  }
  const one = scalar(emit, 1, "int32");
  const counts = emit.temporary("int32", [segments, 1]);
  scatter(emit, counts, undefined, { x: one, places, combiner: "add", xStride: 0 });
  const sizes = cast(emit, emit.op("Maximum", [counts, one])[0], y.dtype);
  const divisors = op === "SparseSegmentMeanWithNumSegments" ? sizes : emit.op("Sqrt", [sizes])[0];
  emit.alias(y, emit.op("RealDiv", [sums, divisors])[0]);
}

function bincount({ inputs, outputs: [y], attrs }: Instruction, emit: Emitter): void {
  const [input, , weights] = inputs;
  const bins = y.shape[y.shape.length - 1];
  const isWeighted = weights.size !== 0 && !attrs.binary_output;
  scatter(emit, y, undefined, {
    x: isWeighted ? weights : scalar(emit, 1, y.dtype),
    places: locate(emit, input, [bins], { name: "input", skips: "large" }),
    combiner: attrs.binary_output ? "assign" : "add",
    batches: quotient(y.size, bins),
    xStride: isWeighted,
  });
}

type SequenceAxes = Record<"seq_dim" | "batch_dim", number>;

export const indexingLowerings: Lowerings = {
  ...forOps("Gather GatherV2 GatherNd", lowering(gather)),
  ScatterNd: lowering(scattering("add")),
  TensorScatterUpdate: moving(scattering("assign")),
  TensorScatterAdd: lowering(scattering("add")),
  TensorScatterSub: lowering(scattering("subtract")),
  TensorScatterMin: lowering(scattering("min")),
  TensorScatterMax: lowering(scattering("max")),
  UnsortedSegmentSum: unsortedSegments("add"),
  UnsortedSegmentProd: unsortedSegments("multiply"),
  UnsortedSegmentMin: unsortedSegments("min"),
  UnsortedSegmentMax: unsortedSegments("max"),
  ...forOps(
    "SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
    lowering(sparseSegments, { ...checking, supports: ({ T }) => !isHalf(T as DType) }),
  ),
  ...forOps("Bincount DenseBincount", lowering(bincount, checking)),
  OneHot: moving(({ inputs, outputs: [y], geometry }: Instruction<{ axis: number }>, emit) => {
    const [indices, , on, off] = inputs;
    const { axis } = geometry;
    const limit = y.shape[axis];
    const yStride = stridesOf(y.shape)[axis];
    scatter(emit, y, off, {
      x: on,
      places: locate(emit, indices, [limit], { skips: "all" }),
      combiner: "assign",
      limit,
      xStride: 0,
      yStride,
      // Along the last axis, one long batch is quicker than many of one index each.
      ...(yStride === 1
        ? { yStep: limit }
        : { yStep: 1, batches: quotient(indices.size, yStride) }),
    });
  }),
  ReverseSequence: lowering(
    ({ inputs: [x, given], outputs: [y], attrs }: Instruction<unknown, SequenceAxes>, emit) => {
      const { seq_dim: stepAxis, batch_dim: batchAxis } = attrs;
      const lengths = locate(emit, given, [plus(x.shape[stepAxis], 1)], { name: "seq_lengths" });
      if (y.size === 0) return;
      const strides = stridesOf(x.shape);
      const slice = strides[Math.max(stepAxis, batchAxis)];
      emit.command(REVERSE_SEQUENCE, {
        x,
        lengths,
        y,
        width: widthOf(x),
        slices: quotient(x.size, slice),
        slice,
        batches: x.shape[batchAxis],
        batchStride: quotient(strides[batchAxis], slice),
        steps: x.shape[stepAxis],
        stepStride: quotient(strides[stepAxis], slice),
      });
    },
    { ...checking, movesElements: true },
  ),
};
