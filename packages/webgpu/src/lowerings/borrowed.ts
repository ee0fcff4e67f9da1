/**
 * The CPU's lowerings, wherever they know nothing of caches or vectors. Their commands have WGSL
 * kernels too, so shapes, edge cases and errors are worked out once for both.
 */

import type { Instruction, Lowering, Lowerings } from "@tfn/compiler";
import { type Attrs, isHalf, isObject } from "@tfn/core/internal";
import { LOWERINGS } from "@tfn/cpu";
import { checkOperand } from "./elementwise.ts";
import { type Accepts, type Emitter, isComputed, isFloat32, isOrdered, takes } from "./lowering.ts";

const borrow = (ops: string, supportOf: (op: string) => (attrs: Attrs) => boolean): Lowerings =>
  Object.fromEntries(
    ops.split(/\s+/).map((op) => {
      const [lowering, isTaken] = [LOWERINGS.get(op) as Lowering, supportOf(op)];
      const supports = (attrs: Attrs): boolean =>
        isTaken(attrs) && (lowering.supports?.(attrs) ?? true);
      return [op, { ...lowering, supports }];
    }),
  );

const borrowFor = (accepts: Accepts, ops: string): Lowerings =>
  borrow(ops, (op) => takes(op, accepts));

const isMoved: Accepts = (dtype) => !isObject(dtype);
const isSummed: Accepts = (dtype) => isOrdered(dtype) || isHalf(dtype);

const { CropAndResize: crop } = borrowFor(isComputed, "CropAndResize");

export const borrowedLowerings: Lowerings = {
  ...borrowFor(
    isMoved,
    `Reshape Squeeze ExpandDims EnsureShape DeepCopy Transpose Slice StridedSlice Split SplitV Unpack
    BroadcastTo Reverse ReverseV2 SpaceToDepth DepthToSpace Tile Concat ConcatV2 Pack StridedSliceGrad
    TensorStridedSliceUpdate Roll Pad PadV2 MirrorPad SpaceToBatch SpaceToBatchND BatchToSpace
    BatchToSpaceND ExtractImagePatches Fill ZerosLike OnesLike Empty
    Diag MatrixDiag MatrixDiagV2 MatrixDiagV3 DiagPart MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3
    MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 MatrixBandPart
    Gather GatherV2 GatherNd TensorScatterUpdate OneHot ReverseSequence ResizeNearestNeighbor`,
  ),
  ...borrow("Bitcast", () => () => true),
  ...borrowFor(
    isSummed,
    `ScatterNd TensorScatterAdd TensorScatterSub TensorScatterMin TensorScatterMax Range
    UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMin UnsortedSegmentMax Bincount DenseBincount`,
  ),
  ...borrowFor(
    (dtype) => isFloat32(dtype) || dtype === "int32",
    "MatMul BatchMatMul BatchMatMulV2 Einsum",
  ),
  ...borrowFor(isOrdered, "LowerBound UpperBound InTopK InTopKV2"),
  ...borrowFor(isComputed, "ResizeBilinear ResizeBicubic ResizeArea ScaleAndTranslate"),
  ...borrowFor(
    isFloat32,
    `Conv2D Conv3D DepthwiseConv2dNative
    Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput
    Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter
    AvgPool AvgPool3D MaxPool MaxPoolV2 MaxPool3D AvgPoolGrad AvgPool3DGrad MaxPoolGrad MaxPoolGradV2
    MaxPool3DGrad ResizeBilinearGrad ResizeBicubicGrad ResizeNearestNeighborGrad LinSpace
    SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments`,
  ),
  ...borrow(
    "BatchMatMulV3",
    () =>
      ({ Ta, Tb, Tout }) =>
        [Ta, Tb, Tout].every((dtype) => dtype === "float32"),
  ),
  ...borrow(
    "StatelessRandomUniform StatelessRandomNormal StatelessTruncatedNormal",
    () =>
      ({ dtype }) =>
        dtype !== "float64",
  ),
  CropAndResize: {
    ...crop,
    lower(instruction: Instruction, emit: Emitter) {
      checkOperand(emit, "CheckNumerics", instruction.inputs[1], "the boxes must be finite.");
      crop.lower(instruction as never, emit as never);
    },
  },
};
