/** Drops moves that change nothing, and merges moves that follow each other. */

import type { Shape } from "@tfn/core";
import {
  hostOrSizes,
  isAlwaysSame,
  isContiguous,
  type Parted,
  sameShape,
  type Transposed,
  type Viewed,
} from "@tfn/core/internal";
import { type Builder, type Instruction, producerOf, type Value } from "../ir/ir.ts";

const RESHAPES = ["Reshape", "Squeeze", "ExpandDims", "EnsureShape", "DeepCopy"];
const VIEWS = ["Transpose", "Slice", "StridedSlice", "Tile", "BroadcastTo", "ReverseV2"];
const JOINS = ["ConcatV2", "Pack"];
const GROWS = ["Pad", "PadV2", "MirrorPad", ...JOINS];
const SPLITS = ["Split", "SplitV", "Unpack"];

const integers = (build: Builder, values: readonly number[]): Value =>
  build.literal(hostOrSizes(values, undefined, "int64"));

function reshape(build: Builder, x: Value, shape: Shape): Value {
  const source = producerOf(x, ...RESHAPES)?.inputs[0] ?? x;
  if (sameShape(source.shape, shape)) return source;
  return build.op("Reshape", [source, integers(build, shape)])[0];
}

const splitSource = ({ op, inputs }: Instruction): Value => inputs[op === "Split" ? 1 : 0];

/** Whether a join and a split cut one tensor at the same places, given that their sizes agree. */
const cutAlike = (a: Parted, b: Parted): boolean =>
  a.views.length === b.views.length &&
  a.axis === b.axis &&
  a.views.every(({ shape }, part) => sameShape(shape, b.views[part].shape));

export function mergeMoves(instruction: Instruction, build: Builder): readonly Value[] | undefined {
  const { op, inputs, outputs, geometry } = instruction;
  const [x] = inputs;
  const [y] = outputs;
  if (!y || y.size === 0) return undefined;
  if (RESHAPES.includes(op)) {
    const isRedundant = sameShape(x.shape, y.shape) || producerOf(x, ...RESHAPES);
    return isRedundant ? [reshape(build, x, y.shape)] : undefined;
  }
  const earlier = op === "Transpose" ? producerOf<Transposed>(x, op) : undefined;
  if (earlier) {
    const perm = (geometry as Transposed).perm.map((axis) => earlier.geometry.perm[axis]);
    const [source] = earlier.inputs;
    if (perm.every((axis, place) => axis === place)) return [source];
    return build.op(op, [source, integers(build, perm)]);
  }
  if ((VIEWS.includes(op) || GROWS.includes(op)) && isAlwaysSame(x.size, y.size)) {
    const keepsOrder = GROWS.includes(op) || isContiguous((geometry as Viewed).views[0]);
    // Later stages match a Transpose that only moves axes of size 1, so it stays: it is an alias.
    if (keepsOrder && (op !== "Transpose" || sameShape(x.shape, y.shape))) {
      return [reshape(build, x, y.shape)];
    }
  }
  if (JOINS.includes(op)) {
    const split = producerOf<Parted>(x, ...SPLITS);
    const isRejoined =
      split?.outputs.every((part, port) => part === inputs[port]) &&
      cutAlike(split.geometry, geometry as Parted);
    if (split && isRejoined) return [reshape(build, splitSource(split), y.shape)];
  } else if (SPLITS.includes(op)) {
    const join = producerOf<Parted>(splitSource(instruction), ...JOINS);
    if (join && cutAlike(join.geometry, geometry as Parted)) {
      return outputs.map(({ shape }, port) => reshape(build, join.inputs[port], shape));
    }
  }
  return undefined;
}
