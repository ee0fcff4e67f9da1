/** Ops that are aliases or strided copies. Their rules have worked out the views. */

import { type Instruction, type Lowering, type Lowerings, scalar, type Value } from "@tfn/compiler";
import type { Shape } from "@tfn/core";
import {
  blockView,
  broadcastView,
  forOps,
  isAlwaysSame,
  isContiguous,
  isHalf,
  isLess,
  minus,
  narrowView,
  type Padded,
  type PaddedView,
  type Paddings,
  paddedShape,
  plus,
  type StridedView,
  times,
  type Viewed,
  wholeView,
} from "@tfn/core/internal";
import { RAMP } from "../commands/movement.ts";
import { type Emitter, type Lower, lowering } from "../lowering.ts";
import { copy, copyInto, extract, fill, widthOf } from "../movement/copy.ts";

export const moving = (lower: Lower<never, never>): Lowering =>
  lowering(lower, { movesElements: true });

const extracting = (source: number): Lowering =>
  moving(({ inputs, outputs, geometry }: Instruction<Viewed>, emit) => {
    geometry.views.forEach((view, port) => {
      extract(emit, inputs[source], view, outputs[port]);
    });
  });

const joining = (first: number): Lowering =>
  moving(({ inputs, outputs: [y], geometry: { views } }: Instruction<Viewed>, emit) => {
    const whole = views.findIndex((_, part) => isAlwaysSame(inputs[first + part].size, y.size));
    if (whole >= 0) return emit.alias(y, inputs[first + whole]);
    views.forEach((view, part) => {
      const x = inputs[first + part];
      const isHoused =
        x.size !== 0 && isContiguous(view) && emit.house(x, y, times(view.offset, widthOf(y)));
      if (!isHoused) copyInto(emit, x, y, view);
    });
  });

const innerView = (outer: Shape, paddings: Paddings): StridedView =>
  blockView(
    outer,
    paddings.map(([before]) => before),
    paddedShape(outer, paddings, -1),
  );

/**
 * Copies x into the middle of y, then grows the written block by one axis at a time, from the
 * last. `writeBorder` gets the new border, and the block that holds the axis whole.
 */
function pad(
  emit: Emitter,
  x: Value,
  y: Value,
  paddings: Paddings,
  writeBorder: (border: StridedView, block: StridedView, axis: number, isAfter: boolean) => void,
): void {
  let block = innerView(y.shape, paddings);
  copyInto(emit, x, y, block);
  for (let axis = paddings.length - 1; axis >= 0; axis--) {
    const [before, after] = paddings[axis];
    block = narrowView(block, axis, minus(0, before), y.shape[axis]);
    writeBorder(narrowView(block, axis, 0, before), block, axis, false);
    writeBorder(narrowView(block, axis, minus(y.shape[axis], after), after), block, axis, true);
  }
}

function withZerosAround(emit: Emitter, x: Value, paddings: Paddings): Value {
  if (!paddings.flat().some(Boolean)) return x;
  const padded = emit.temporary(x.dtype, paddedShape(x.shape, paddings));
  pad(emit, x, padded, paddings, (border) => fill(emit, undefined, padded, border));
  return padded;
}

export const copyLowerings: Lowerings = {
  ...forOps(
    "Reshape Squeeze ExpandDims EnsureShape DeepCopy",
    moving(({ inputs, outputs }: Instruction, emit) => emit.alias(outputs[0], inputs[0])),
  ),
  Bitcast: lowering(({ inputs: [x], outputs: [y] }: Instruction, emit) => {
    // Narrow elements may not be aligned for wider ones.
    if (widthOf(y) <= widthOf(x)) emit.alias(y, x);
    else copyInto(emit, x, emit.view(y, x.dtype, x.shape));
  }),
  ...forOps(
    "Transpose Slice StridedSlice SplitV Unpack BroadcastTo Reverse ReverseV2 SpaceToDepth DepthToSpace",
    extracting(0),
  ),
  Split: extracting(1),
  // The one dtype that libtensorflow cannot tile.
  Tile: { ...extracting(0), supports: ({ T }) => T !== "uint16" },
  ...forOps("ConcatV2 Pack", joining(0)),
  Concat: joining(1),
  StridedSliceGrad: moving(({ inputs, outputs: [y], geometry }: Instruction<Viewed>, emit) => {
    if (isLess(inputs[4].size, y.size)) fill(emit, undefined, y);
    copyInto(emit, inputs[4], y, geometry.views[0]);
  }),
  TensorStridedSliceUpdate: moving(
    ({ inputs, outputs: [y], geometry: { views } }: Instruction<Viewed>, emit) => {
      copyInto(emit, inputs[0], y);
      copy(emit, inputs[4], broadcastView(inputs[4].shape, views[0].shape), y, views[0]);
    },
  ),
  Roll: moving(
    ({ inputs: [x], outputs: [y], geometry }: Instruction<{ shifts: number[] }>, emit) => {
      const whole = wholeView(x.shape);
      const rolled = geometry.shifts.reduce((source, shift, axis) => {
        if (isAlwaysSame(shift, 0)) return source;
        const target = emit.temporary(x.dtype, x.shape);
        const rest = minus(x.shape[axis], shift);
        const part = (start: number, size: number): StridedView =>
          narrowView(whole, axis, start, size);
        copy(emit, source, part(0, rest), target, part(shift, rest));
        copy(emit, source, part(rest, shift), target, part(0, shift));
        return target;
      }, x);
      emit.alias(y, rolled);
    },
  ),
  ...forOps(
    "Pad PadV2",
    moving(({ inputs: [x, , filler], outputs: [y], geometry }: Instruction<Padded>, emit) => {
      if (isAlwaysSame(x.size, y.size)) emit.alias(y, x);
      else pad(emit, x, y, geometry.paddings, (border) => fill(emit, filler, y, border));
    }),
  ),
  MirrorPad: moving(
    ({ inputs: [x], outputs: [y], geometry }: Instruction<Padded & { edge: number }>, emit) => {
      const { paddings, edge } = geometry;
      pad(emit, x, y, paddings, (border, block, axis, isAfter) => {
        const size = border.shape[axis];
        const start = isAfter
          ? minus(y.shape[axis], plus(size, 1 + edge))
          : plus(times(2, size), edge - 1);
        copy(emit, y, narrowView(block, axis, start, size, -1), y, border);
      });
    },
  ),
  ...forOps(
    "SpaceToBatch SpaceToBatchND ExtractImagePatches",
    lowering(({ inputs: [x], outputs: [y], geometry }: Instruction<PaddedView>, emit) =>
      extract(emit, withZerosAround(emit, x, geometry.paddings), geometry.views[0], y),
    ),
  ),
  ...forOps(
    "BatchToSpace BatchToSpaceND",
    lowering(({ inputs: [x], outputs: [y], geometry }: Instruction<PaddedView>, emit) => {
      const whole = emit.temporary(x.dtype, paddedShape(y.shape, geometry.paddings));
      copy(emit, x, geometry.views[0], whole);
      extract(emit, whole, innerView(whole.shape, geometry.paddings), y);
    }),
  ),
  Fill: moving(({ inputs, outputs }: Instruction, emit) => fill(emit, inputs[1], outputs[0])),
  ...forOps(
    "ZerosLike Empty",
    moving(({ outputs }: Instruction, emit) => fill(emit, undefined, outputs[0])),
  ),
  OnesLike: lowering(({ outputs: [y] }: Instruction, emit) =>
    fill(emit, scalar(emit, 1, y.dtype), y),
  ),
  Range: lowering(({ inputs: [start, , step], outputs: [y] }: Instruction, emit) => {
    const count = y.size;
    if (!isHalf(y.dtype)) return emit.command(RAMP, { start, step, y, dtype: y.dtype, count });
    // TensorFlow rounds to a half at each of these steps.
    const bounds = [0, count, 1].map((bound) => scalar(emit, bound, "int32"));
    const steps = emit.op("Cast", emit.op("Range", bounds), { DstT: y.dtype });
    emit.alias(y, emit.op("AddV2", [start, ...emit.op("Mul", [...steps, step])])[0]);
  }),
  LinSpace: lowering(({ inputs: [start, stop], outputs: [y] }: Instruction, emit) => {
    const { dtype, size: count } = y;
    if (count === 1) return emit.alias(y, start);
    const steps = scalar(emit, minus(count, 1), dtype);
    const [step] = emit.op("RealDiv", [...emit.op("Sub", [stop, start]), steps]);
    emit.command(RAMP, { start, step, y, dtype, count });
    // Both ends are exact.
    fill(emit, start, y, blockView(y.shape, [0], [1]));
    fill(emit, stop, y, blockView(y.shape, [minus(count, 1)], [1]));
  }),
};
