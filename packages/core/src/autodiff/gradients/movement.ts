/** Ops that move elements: each gradient moves `dy` back. */

import { add, div, mul, sub } from "../../api/arithmetic.ts";
import { cast, linspace } from "../../api/creation.ts";
import { gather, gatherND, scatterND, unsortedSegmentSum } from "../../api/indexing.ts";
import { equal } from "../../api/logic.ts";
import { neg } from "../../api/math.ts";
import { sum } from "../../api/reductions.ts";
import { pad, transpose } from "../../api/shapes.ts";
import { concat, slice, split, stack, unstack } from "../../api/slicing.ts";
import { op } from "../../dispatch/execute-op.ts";
import { numbersIn } from "../../host/elements.ts";
import { forOps } from "../../rules/rule.ts";
import { minus, plus, times } from "../../sizes/arithmetic.ts";
import { normalizeAxis, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradient, type Gradients, gradient, type Step } from "../gradient.ts";
import { zerosFor } from "../tape.ts";
import {
  addAt,
  allOf,
  axisIn,
  copiesElements,
  indicator,
  inversePermutation,
  positions,
  related,
  sizesHeldBy,
  withShape,
} from "./helpers.ts";

/** For an op that another undoes, given the same attributes and remaining inputs. */
const undoneBy = (name?: string): Gradient =>
  gradient("nothing", (dy, [, ...rest], step) =>
    related(name ?? step.op, [dy, ...rest], step.attrs),
  );

function unjoin(dy: Tensor, parts: readonly Tensor[], axisInput: Tensor): Tensor[] {
  const axis = axisIn(axisInput, dy.rank);
  return split(
    dy,
    parts.map(({ shape }) => shape[axis]),
    axis,
  );
}

const unpad = (dy: Tensor, x: Tensor, paddings: Tensor): Tensor =>
  x.rank === 0
    ? dy
    : slice(
        dy,
        sizesHeldBy(paddings).filter((_, index) => index % 2 === 0),
        x.shape,
      );

/** One axis at a time, since libtensorflow reduces only so many axes at once. */
function untile(dy: Tensor, [x, multiples]: readonly Tensor[]): Tensor {
  return sizesHeldBy(multiples).reduce((tiled, count, axis) => {
    if (count === 1) return tiled;
    const { shape } = tiled;
    const rest = times(x.shape[axis], sizeOf(shape.slice(axis + 1)));
    const copies = withShape(tiled, [sizeOf(shape.slice(0, axis)), count, rest]);
    return withShape(sum(copies, 1), shape.with(axis, x.shape[axis]));
  }, dy);
}

function ungather(dy: Tensor, x: Tensor, indices: Tensor, axis: number, batchDims: number): Tensor {
  const outer = x.shape.slice(0, axis + 1);
  const rows = axis === 0 ? indices : gather(positions(outer), indices, axis, batchDims);
  return withShape(unsortedSegmentSum(dy, rows, sizeOf(outer)), x.shape);
}

const scatterExtreme = /* @__PURE__ */ gradient("all", (dy, [x, indices, updates], { y }) => {
  const xWins = indicator(equal(x, y), dy);
  const updateWins = indicator(equal(updates, gatherND(y, indices)), dy);
  const each = div(dy, add(xWins, scatterND(indices, updateWins, x.shape)));
  return [() => mul(each, xWins), null, () => mul(gatherND(each, indices), updateWins)];
});

type AxisStep = Step<{ axis: number }>;

export const movementGradients = (): Gradients => ({
  ...forOps(
    "Reshape ExpandDims Squeeze",
    gradient("nothing", (dy, [x]) => withShape(dy, x.shape)),
  ),
  BroadcastTo: gradient("nothing", (dy) => dy),
  Fill: gradient("nothing", (dy) => [null, dy]),
  LinSpace: gradient("nothing", (dy) => {
    const byStop = mul(dy, cast(linspace(0, 1, dy.size, "float64"), dy.dtype));
    return [() => sub(dy, byStop), byStop];
  }),
  Tile: gradient("nothing", untile),
  ...forOps(
    "Transpose ConjugateTranspose",
    gradient("nothing", (dy, [, permutation], step) => {
      const order = numbersIn(permutation).map((axis) => normalizeAxis(axis, dy.rank));
      return transpose(dy, inversePermutation(order), step.op !== "Transpose");
    }),
  ),
  ...forOps("Reverse ReverseV2 ReverseSequence MatrixBandPart", undoneBy()),
  Roll: gradient("nothing", (dy, [, shift, axis]) => op("Roll", [dy, neg(shift), axis])),
  SpaceToDepth: undoneBy("DepthToSpace"),
  DepthToSpace: undoneBy("SpaceToDepth"),
  SpaceToBatch: undoneBy("BatchToSpace"),
  BatchToSpace: undoneBy("SpaceToBatch"),
  SpaceToBatchND: undoneBy("BatchToSpaceND"),
  BatchToSpaceND: undoneBy("SpaceToBatchND"),
  Diag: undoneBy("DiagPart"),
  DiagPart: undoneBy("Diag"),
  MatrixDiag: undoneBy("MatrixDiagPart"),

  Pack: gradient("nothing", (dy, _, { attrs }: AxisStep) => unstack(dy, attrs.axis)),
  Unpack: gradient("nothing", (_, __, step: AxisStep) => stack(allOf(step), step.attrs.axis)),
  ConcatV2: gradient("nothing", (dy, inputs) =>
    unjoin(dy, inputs.slice(0, -1), inputs[inputs.length - 1]),
  ),
  Concat: gradient("nothing", (dy, [axis, ...parts]) => [null, ...unjoin(dy, parts, axis)]),
  Split: gradient("nothing", (_, [axis, x], step) => [
    null,
    concat(allOf(step), axisIn(axis, x.rank)),
  ]),
  SplitV: gradient("nothing", (_, [x, , axis], step) => concat(allOf(step), axisIn(axis, x.rank))),
  Slice: gradient("nothing", (dy, [x, begin]) => {
    const margins = sizesHeldBy(begin).map((start, axis) => [
      start,
      minus(x.shape[axis], plus(start, dy.shape[axis])),
    ]);
    return x.rank === 0 ? dy : pad(dy, margins);
  }),
  StridedSlice: gradient("nothing", (dy, [x, ...bounds], { attrs }) =>
    related("StridedSliceGrad", [x.shape, ...bounds, dy], attrs),
  ),
  StridedSliceGrad: gradient("nothing", (dy, [, begin, end, strides], { attrs }) => [
    null,
    null,
    null,
    null,
    related("StridedSlice", [dy, begin, end, strides], attrs),
  ]),
  Pad: gradient("nothing", (dy, [x, paddings]) => unpad(dy, x, paddings)),
  PadV2: gradient("nothing", (dy, [x, paddings]) => [
    () => unpad(dy, x, paddings),
    null,
    () => mul(dy, op("PadV2", [zerosFor(x), paddings, 1])),
  ]),
  MirrorPad: undoneBy("MirrorPadGrad"),
  MirrorPadGrad: undoneBy("MirrorPad"),

  Gather: gradient("nothing", (dy, [x, indices]) => ungather(dy, x, indices, 0, 0)),
  GatherV2: gradient(
    "nothing",
    (dy, [x, indices, axis], { attrs }: Step<{ batch_dims: number }>) => {
      const batchDims = attrs.batch_dims < 0 ? attrs.batch_dims + indices.rank : attrs.batch_dims;
      return ungather(dy, x, indices, axisIn(axis, x.rank), batchDims);
    },
  ),
  GatherNd: gradient("nothing", (dy, [x, indices]) => scatterND(indices, dy, x.shape)),
  ScatterNd: gradient("nothing", (dy, [indices]) => [null, gatherND(dy, indices)]),
  ...forOps(
    "TensorScatterAdd ScatterNdNonAliasingAdd",
    gradient("nothing", (dy, [, indices]) => [dy, null, () => gatherND(dy, indices)]),
  ),
  SparseTensorDenseAdd: gradient("nothing", (dy, [indices]) => [
    null,
    () => gatherND(dy, indices),
    null,
    dy,
  ]),
  TensorScatterSub: gradient("nothing", (dy, [, indices]) => [
    dy,
    null,
    () => neg(gatherND(dy, indices)),
  ]),
  ...forOps("TensorScatterMax TensorScatterMin", scatterExtreme),
  TopKV2: gradient("nothing", (dy, [x], { outputs: [, columns] }) =>
    addAt(dy, gather(positions(x.shape), columns, x.rank - 1, x.rank - 1), x.shape),
  ),
  ...forOps(
    `TensorScatterUpdate TensorStridedSliceUpdate MatrixDiagV2 MatrixDiagV3 MatrixDiagPart MatrixDiagPartV2
     MatrixDiagPartV3 MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 ExtractImagePatches ExtractVolumePatches
     OneHot DynamicPartition DynamicStitch ParallelDynamicStitch SparseToDense SparseReorder SparseSlice
     SparseSplit SparseConcat SparseFillEmptyRows RaggedGather RaggedTensorToTensor RaggedTensorToSparse
     StatelessShuffle`,
    copiesElements,
  ),
});
