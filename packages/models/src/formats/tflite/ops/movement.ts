/** Ops that only move data. Those that are quantised stay on the integers. */

import type { Attrs } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { TensorDef } from "../file/tensors.ts";
import {
  activate,
  narrow,
  type Operation,
  type Translation,
  type Translations,
} from "./operation.ts";

export const onStored =
  (name: string, attrsOf?: (op: Operation) => Attrs): Translation =>
  (op) =>
    op.to.emit(
      name,
      op.ports.map((port) => op.stored(port)),
      attrsOf?.(op),
    );

const scaledAlike = ({ scaling: a }: TensorDef, { scaling: b }: TensorDef): boolean =>
  !a || !b || (a.scales[0] === b.scales[0] && a.zeroPoints[0] === b.zeroPoints[0]);

/** An input in the scale of the output. */
const rescaled = (op: Operation, port: number): Value =>
  scaledAlike(op.input(port), op.output())
    ? op.stored(port)
    : narrow(op.to, op.real(port), op.output());

/** The integer that stands for 0 in the output. */
const zeroPointOf = (op: Operation): number => op.output().scaling?.zeroPoints[0] ?? 0;

function pad(op: Operation, paddings: Value, filler?: Value): Value {
  const { to } = op;
  const x = op.stored(0);
  if (!filler && zeroPointOf(op) === 0) return to.one("Pad", [x, paddings]);
  return to.one("PadV2", [x, paddings, filler ?? to.numbers(zeroPointOf(op), x.dtype)]);
}

function reshape(op: Operation): Value {
  const { to } = op;
  const given = op.def.inputs[1];
  if (given?.shape.length === 1 && given.shape[0] > 0)
    return to.one("Reshape", [op.stored(0), op.stored(1)]);
  const { shape } = op.options("Reshape");
  if (shape.length === 0 && given && !given.constant && given.shape.length === 0)
    return to.one("Reshape", [op.stored(0), op.stored(1)]);
  // Old files write a scalar's shape as [0].
  const isScalar = shape.length === 1 && shape[0] === 0;
  return to.reshape(op.stored(0), isScalar || shape.length === 0 ? op.output().shape : shape);
}

function transpose(op: Operation): Value {
  const order = op.to.numbersOf(op.stored(1));
  if (!order) return op.to.one("Transpose", [op.stored(0), op.stored(1)]);
  return op.to.transpose(
    op.stored(0),
    order.map((axis) => (axis < 0 ? axis + order.length : axis)),
  );
}

function stridedSlice(op: Operation): Value {
  const options = op.options("StridedSlice");
  const [x, begin, end, strides] = [0, 1, 2, 3].map((port) => op.stored(port));
  const stop = options.isEndRelative ? op.to.plus(begin, end) : end;
  return op.to.one("StridedSlice", [x, begin, stop, strides], options);
}

function spaceToBatch(op: Operation): Value {
  const { to } = op;
  // TensorFlow's op pads with the integer 0.
  const x = zeroPointOf(op) === 0 ? op.stored(0) : op.real(0);
  return to.one("SpaceToBatchND", [x, op.stored(1), op.stored(2)]);
}

/** TFLite lets operands of one element differ in rank. */
function select(op: Operation): Value {
  const isSingle = (port: number): boolean =>
    op.input(port).shapeSignature?.every((size) => size === 1) === true;
  const isMixed = op.ports.some((port) => op.input(port).shape.length === 0);
  if (!isMixed || !op.ports.every(isSingle))
    return op.to.one(
      "Select",
      op.ports.map((port) => op.stored(port)),
    );
  return op.to.reshape(op.to.select(op.stored(0), op.stored(1), op.stored(2)), op.output().shape);
}

const parts = (op: Operation): Attrs => ({ num_split: op.def.outputs.length });

export const MOVEMENT: Translations = {
  RESHAPE: reshape,
  SQUEEZE: onStored("Squeeze", (op) => ({ squeeze_dims: op.options("Squeeze").axes })),
  EXPAND_DIMS: (op) => op.to.one("ExpandDims", [op.stored(0), op.scalar(1)]),
  TRANSPOSE: transpose,
  SHAPE: onStored("Shape", (op) => ({ out_type: op.output().dtype })),
  RANK: onStored("Rank"),
  BROADCAST_ARGS: onStored("BroadcastArgs"),
  BROADCAST_TO: onStored("BroadcastTo"),
  TILE: onStored("Tile"),
  // Sparse constants are expanded when they are read.
  DENSIFY: (op) => op.stored(0),

  SLICE: onStored("Slice"),
  STRIDED_SLICE: stridedSlice,
  SPLIT: (op) => op.to.emit("Split", [op.scalar(0), op.stored(1)], parts(op)),
  SPLIT_V: (op) => op.to.emit("SplitV", [op.stored(0), op.stored(1), op.scalar(2)], parts(op)),
  UNPACK: onStored("Unpack", (op) => ({ num: op.def.outputs.length, ...op.options("Unpack") })),
  PACK: onStored("Pack", (op) => op.options("Pack")),
  CONCATENATION(op) {
    const { axis, activation } = op.options("Concatenation");
    const inputs = op.ports.map((port) => (activation ? op.real(port) : rescaled(op, port)));
    return activate(op.to, op.to.concat(inputs, axis), activation);
  },

  PAD: (op) => pad(op, op.stored(1)),
  PADV2: (op) => pad(op, op.stored(1), op.has(2) ? op.scalar(2) : undefined),
  MIRROR_PAD: onStored("MirrorPad", (op) => ({
    mode: op.options("MirrorPad").isSymmetric ? "SYMMETRIC" : "REFLECT",
  })),
  REVERSE_V2: (op) => op.to.one("ReverseV2", [op.stored(0), op.to.reshape(op.stored(1), [-1])]),
  REVERSE_SEQUENCE: onStored("ReverseSequence", (op) => op.options("ReverseSequence")),
  SPACE_TO_BATCH_ND: spaceToBatch,
  BATCH_TO_SPACE_ND: onStored("BatchToSpaceND"),
  SPACE_TO_DEPTH: onStored("SpaceToDepth", (op) => ({
    block_size: op.options("SpaceToDepth").blockSize,
  })),
  DEPTH_TO_SPACE: onStored("DepthToSpace", (op) => ({
    block_size: op.options("DepthToSpace").blockSize,
  })),
  MATRIX_DIAG: onStored("MatrixDiag"),
  MATRIX_SET_DIAG: onStored("MatrixSetDiag"),
  SELECT: select,
  SELECT_V2: onStored("SelectV2"),

  ZEROS_LIKE: onStored("ZerosLike"),
  FILL: (op) => op.to.one("Fill", [op.stored(0), op.scalar(1)]),
  RANGE: (op) =>
    op.to.one(
      "Range",
      [0, 1, 2].map((port) => op.scalar(port)),
    ),
};
