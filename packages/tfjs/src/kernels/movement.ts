/** Kernels that make tensors, or move their elements about. */
import * as tf from "@tensorflow/tfjs";
import type { Tensor } from "@tfn/core";
import { commonDType } from "./elementwise.ts";
import {
  axesOf,
  cast,
  constant,
  direct,
  filled,
  int32,
  ints,
  type Kernels,
  numeric,
  pairs,
  reshape,
  run,
  runAll,
  scalar,
  transpose,
} from "./kernel.ts";

const infoOf = (x: Tensor): tf.Tensor => x as unknown as tf.Tensor;

function range({ start, stop, step, dtype }: tf.RangeAttrs): Tensor {
  // A step of 1 counts down if it has to.
  const stride = stop < start && step === 1 ? -1 : step;
  const count = Math.max(Math.ceil((stop - start) / stride), 0);
  const positions = cast(run("Range", [ints(0), ints(count), ints(1)]), dtype);
  return run("AddV2", [run("Mul", [positions, scalar(stride, dtype)]), scalar(start, dtype)]);
}

function concat(all: Tensor[], axis: number): Tensor {
  const [along] = axesOf(all[0], axis);
  const shapes = all.map(({ shape }) => shape as number[]);
  tf.backend_util.assertParamsConsistent(shapes, along);
  const dtype = all.reduce((a, b) => (commonDType(a, b) === a.dtype ? a : b)).dtype;
  const parts = all.filter(({ size }) => size > 0).map((part) => cast(part, dtype));
  if (parts.length > 1) return run("ConcatV2", [...parts, ints(along)]);
  return parts[0] ?? reshape(all[0], tf.backend_util.computeOutShape(shapes, along));
}

/** To TF.js's scatters, a vector is a list of positions on the first axis. */
const asCoordinates = (indices: Tensor): Tensor =>
  indices.rank < 2 ? reshape(indices, [indices.size, 1]) : indices;

export const MOVEMENT: Kernels = {
  Fill: (_, { shape, value, dtype }: tf.FillAttrs) =>
    filled(shape, value, dtype ?? tf.util.inferDtype(value)),
  Range: (_, attrs: tf.RangeAttrs) => range(attrs),
  LinSpace: (_, { start, stop, num }: tf.LinSpaceAttrs) =>
    run("LinSpace", [scalar(start), scalar(stop), ints(num)]),
  OneHot: ({ indices }, { depth, onValue, offValue, dtype }: tf.OneHotAttrs) =>
    run("OneHot", [indices, ints(depth), scalar(onValue, dtype), scalar(offValue, dtype)]),
  Diag: ({ x }) =>
    reshape(cast(run("Diag", [reshape(numeric(x), [x.size])]), x.dtype), [...x.shape, ...x.shape]),
  BroadcastArgs: direct("BroadcastArgs", "s0", "s1"),

  Concat: (inputs, { axis }: tf.ConcatAttrs) => concat(Object.values(inputs), axis),
  Pack: (inputs, { axis }: tf.PackAttrs) => run("Pack", Object.values(inputs), { axis }),
  Unpack: ({ value }, { axis }: tf.UnpackAttrs) =>
    runAll("Unpack", [value], { axis, num: value.shape.at(axis) as number }),
  SplitV({ x }, { numOrSizeSplits, axis }: tf.SplitVAttrs) {
    const [along] = axesOf(x, axis);
    const sizes = tf.backend_util.prepareSplitSize(infoOf(x), numOrSizeSplits, along);
    return runAll("SplitV", [x, ints(sizes), ints(along)], { num_split: sizes.length });
  },
  Slice({ x }, attrs: tf.SliceAttrs) {
    const [begin, size] = tf.slice_util.parseSliceParams(infoOf(x), attrs.begin, attrs.size);
    tf.slice_util.assertParamsValid(infoOf(x), begin, size);
    return run("Slice", [x, ints(begin), ints(size)]);
  },
  StridedSlice: ({ x }, attrs: tf.StridedSliceAttrs) =>
    run(
      "StridedSlice",
      [x, ints(attrs.begin), ints(attrs.end), ints(attrs.strides ?? attrs.begin.map(() => 1))],
      {
        begin_mask: attrs.beginMask,
        end_mask: attrs.endMask,
        ellipsis_mask: attrs.ellipsisMask,
        new_axis_mask: attrs.newAxisMask,
        shrink_axis_mask: attrs.shrinkAxisMask,
      },
    ),
  Tile: ({ x }, { reps }: tf.TileAttrs) => run("Tile", [x, ints(reps)]),
  Transpose: ({ x }, { perm }: tf.TransposeAttrs) => transpose(x, perm),
  Reverse: ({ x }, { dims }: tf.ReverseAttrs) =>
    x.rank === 0 ? x : run("ReverseV2", [x, ints(axesOf(x, dims))]),
  PadV2: ({ x }, { paddings, constantValue }: tf.PadV2Attrs) =>
    run("PadV2", [x, pairs(paddings), scalar(constantValue, x.dtype)]),
  MirrorPad: ({ x }, { paddings, mode }: tf.MirrorPadAttrs) =>
    cast(run("MirrorPad", [numeric(x), pairs(paddings)], { mode: mode.toUpperCase() }), x.dtype),
  BatchToSpaceND: ({ x }, { blockShape, crops }: tf.BatchToSpaceNDAttrs) =>
    run("BatchToSpaceND", [x, ints(blockShape), pairs(crops)]),
  SpaceToBatchND: ({ x }, { blockShape, paddings }: tf.SpaceToBatchNDAttrs) =>
    run("SpaceToBatchND", [x, ints(blockShape), pairs(paddings)]),
  DepthToSpace({ x }, { blockSize, dataFormat }: tf.DepthToSpaceAttrs) {
    const spread = (image: Tensor) => run("DepthToSpace", [image], { block_size: blockSize });
    return dataFormat === "NCHW"
      ? transpose(spread(transpose(x, [0, 2, 3, 1])), [0, 3, 1, 2])
      : spread(x);
  },

  GatherV2({ x, indices }, { axis, batchDims = 0 }: tf.GatherV2Attrs) {
    const [along] = axesOf(x, axis);
    const { collectGatherOpShapeInfo: check } = tf.backend_util.segment_util;
    if (batchDims) check(infoOf(x), infoOf(indices), along, batchDims);
    return run("GatherV2", [x, int32(indices), ints(along)], { batch_dims: batchDims ?? 0 });
  },
  GatherNd: direct("GatherNd", "params", "indices"),
  ScatterNd: ({ indices, updates }, { shape }: tf.ScatterNdAttrs) =>
    run("ScatterNd", [asCoordinates(indices), updates, ints(shape)]),
  TensorScatterUpdate: ({ tensor, indices, updates }) =>
    run("TensorScatterUpdate", [tensor, asCoordinates(indices), updates]),
  Unique: ({ x }, { axis }: tf.UniqueAttrs) => runAll("UniqueV2", [x, constant([axis], "int32")]),
};
