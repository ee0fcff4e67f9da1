/** Folds the copies around a Linear or a pool into its strides and padding. */

import {
  isAtMost,
  minus,
  numbersOf,
  plus,
  reachOf,
  type SlidingWindow,
  sameShape,
  sameSize,
  stridesOf,
} from "@tfn/core/internal";
import { inputImage } from "../fused/images.ts";
import type { Axis, Linear } from "../fused/linear.ts";
import { hasSoleUser, type Instruction, producerOf, type Value } from "../ir/ir.ts";
import { numberOf } from "../ir/values.ts";

export const RESHAPES: readonly string[] = ["Reshape", "Squeeze", "ExpandDims", "Identity"];

export function unreshaped(value: Value): Value {
  const producer = producerOf(value, ...RESHAPES);
  return producer ? unreshaped(producer.inputs[0]) : value;
}

/** Lists of a pair per axis, as the numbers before each axis. */
const befores = (pairs: Value): number[] => numbersOf(pairs).filter((_, index) => index % 2 === 0);

/** A 1-D image is convolved as a 2-D one of height 1, so `axes` may lack leading ones. */
const extend = (axes: readonly number[], { input }: SlidingWindow, filler: number): number[] =>
  input.map((_, axis) => axes.at(axis - input.length) ?? filler);

/** Of an image, or of a list with an entry for each of its axes: all but the batch and the channels. */
const spatial = (axes: readonly number[]): number[] => axes.slice(1, -1);

const sidesOf = ({ shape }: Value, window: SlidingWindow): number[] =>
  extend(spatial(shape), window, 1);

function isImageOf(window: SlidingWindow, image: Value): boolean {
  const { shape } = image;
  const sideCount = shape.length - 2;
  if (sideCount < 1 || sideCount > window.input.length) return false;
  const extended = [shape[0], ...sidesOf(image, window), shape[shape.length - 1]];
  return sameShape(extended, inputImage(window));
}

/** The same window over the image as it was before it was padded with zeros. */
export function withoutPad(
  image: Value,
  window: SlidingWindow,
  zero = 0,
): { x: Value; window: SlidingWindow } | undefined {
  const padded = unreshaped(image);
  const pad = producerOf(padded, "Pad", "PadV2");
  if (!pad || !isImageOf(window, padded)) return undefined;
  const [x, paddings, filler] = pad.inputs;
  const isSpatial =
    sameSize(x.shape[0], window.images) && sameSize(x.shape[x.shape.length - 1], window.channels);
  const padsWithZero = (filler ? numberOf(filler) : 0) === zero;
  if (!isSpatial || !padsWithZero || x.size === 0) return undefined;
  const added = extend(spatial(befores(paddings)), window, 0);
  const pads = window.pads.map((own, axis) => plus(own, added[axis]));
  return { x, window: { ...window, input: sidesOf(x, window), pads } };
}

/** Whether every position of the window lies inside the image. */
export const isUnpadded = ({
  input,
  output,
  size,
  strides,
  dilations,
  pads,
}: SlidingWindow): boolean =>
  input.every(
    (length, axis) =>
      sameSize(pads[axis], 0) &&
      isAtMost(
        reachOf(output[axis], reachOf(size[axis], 1, dilations[axis]), strides[axis]),
        length,
      ),
  );

/** TensorFlow writes a dilated convolution as a plain one between SpaceToBatchND and its inverse. */
export function asDilated(linear: Linear, toSpace: Instruction): Partial<Linear> | undefined {
  const { operation } = linear;
  const batched = unreshaped(linear.x);
  const toBatch = producerOf(batched, "SpaceToBatchND");
  if (!toBatch || operation.kind !== "forward" || linear.residual) return undefined;
  const { window, filters } = operation;
  const [x, block, paddings] = toBatch.inputs;
  const [convolved, inverse, crops] = toSpace.inputs;
  const isPlain =
    isUnpadded(window) &&
    window.strides.every((stride) => stride === 1) &&
    x.size !== 0 &&
    block.size === x.shape.length - 2 &&
    sameShape(numbersOf(block), numbersOf(inverse)) &&
    convolved.shape.length === x.shape.length &&
    isImageOf(window, batched) &&
    isImageOf({ ...window, input: window.output, channels: filters }, convolved);
  if (!isPlain || !hasSoleUser(batched)) return undefined;
  const factors = extend(numbersOf(block), window, 1);
  const cropped = befores(crops);
  const pads = befores(paddings).map((pad, axis) => minus(pad, cropped[axis]));
  const dilated = {
    ...window,
    images: x.shape[0],
    input: sidesOf(x, window),
    output: sidesOf(toSpace.outputs[0], window),
    dilations: window.dilations.map((dilation, axis) => dilation * factors[axis]),
    pads: extend(pads, window, 0),
  };
  return { x, operation: { ...operation, window: dilated } };
}

/** A product writes its result transposed, if each of its axes is one of the Transpose's. */
export function asTransposed(linear: Linear, transpose: Instruction): Partial<Linear> | undefined {
  const { operation, shape } = linear;
  if (operation.kind !== "product" || linear.residual) return undefined;
  const order = numbersOf(transpose.inputs[1]).map((axis) => (axis + shape.length) % shape.length);
  const oldStrides = stridesOf(shape);
  const newStrides = stridesOf(transpose.outputs[0].shape);
  const moved: Axis[] = [];
  for (const axis of [operation.m, operation.n, ...operation.batch]) {
    const place = order.findIndex(
      (old) => sameSize(oldStrides[old], axis.y) && sameSize(shape[old], axis.size),
    );
    if (axis.size === 1) moved.push(axis);
    else if (place >= 0) moved.push({ ...axis, y: newStrides[place] });
    else return undefined;
  }
  const [m, n, ...batch] = moved;
  // A product writes whole rows.
  const isWritable = n.y === 1 && [m, ...batch].every(({ y }) => y !== 0);
  return isWritable ? { operation: { ...operation, m, batch } } : undefined;
}
