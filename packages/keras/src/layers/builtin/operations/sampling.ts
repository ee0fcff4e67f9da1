/** The keras.ops functions that cut images into patches, or sample them at other places. */

import {
  add,
  cast,
  concat,
  executeOp,
  expandDims,
  minimum,
  mul,
  reshape,
  squeeze,
  sub,
  type Tensor,
  where,
} from "@tfn/core";
import { clip, invalid, op, reduce, times } from "@tfn/core/internal";
import * as math from "../../math.ts";
import { convolve } from "../convolve.ts";
import { identityMatrix } from "./creation.ts";
import { onImages } from "./images.ts";
import {
  asFloat,
  asTensor,
  type Formatted,
  formatOf,
  type Operand,
  perSpatialAxis,
  type Table,
} from "./operands.ts";
import { addAt } from "./signal.ts";

interface Patching extends Formatted {
  readonly size: math.Axes;
  readonly strides: math.Axes | null;
  readonly dilationRate: math.Axes;
  readonly padding: "valid" | "same";
}

function patches(
  x: Tensor,
  { size, strides: steps, dilationRate: rates, padding }: Patching,
): Tensor {
  const [window, strides, dilationRate] = [size, steps ?? size, rates].map((given) =>
    perSpatialAxis(given, x),
  );
  if (x.rank === 5) {
    const length = window.reduce((total, side) => total * side, x.shape[4]);
    const kernel = reshape(identityMatrix(length, length, x.dtype), [
      ...window,
      x.shape[4],
      length,
    ]);
    return convolve(x, kernel, { strides, dilationRate, padding }, true);
  }
  return op("ExtractImagePatches", [x], {
    ksizes: [1, ...window, 1],
    strides: [1, ...strides, 1],
    rates: [1, ...dilationRate, 1],
    padding: padding.toUpperCase(),
  });
}

function extractPatches(options: Patching, input: Tensor): Tensor {
  const isBatch = input.rank === ([options.size].flat().length === 3 ? 5 : 4);
  const batch = isBatch ? input : expandDims(input, 0);
  const y = math.withChannelsLast(formatOf(options), batch, (x) => patches(x, options));
  return isBatch ? y : squeeze(y, 0);
}

type Folding = Readonly<Record<"kernelSize" | "dilation" | "padding" | "stride", math.Axes>>;

const pair = (given: math.Axes): readonly number[] =>
  typeof given === "number" ? [given, given] : given;

/** From [batch, channels, rows, columns] to [batch, channels × window, places]. */
function unfold({ kernelSize, dilation, padding, stride }: Folding, input: Tensor): Tensor {
  const margins = [0, ...pair(padding), 0].map((margin) => [margin, margin]);
  const x = op("Pad", [math.moveAxis(input, 1, -1), margins]);
  const all = patches(x, {
    size: kernelSize,
    strides: stride,
    dilationRate: dilation,
    padding: "valid",
  });
  const [[batch, rows, columns], [, , , length]] = [all.shape, all.shape];
  const places = times(rows, columns);
  const split = reshape(all, [batch, places, length / x.shape[3], x.shape[3]]);
  return reshape(math.inAxisOrder(split, [0, 3, 2, 1]), [batch, length, places]);
}

/** Adds up what `unfold` spread out. */
function fold(options: Folding & { outputSize: math.Axes }, x: Tensor): Tensor {
  const [sizes, windows, rates, margins, strides] = (
    ["outputSize", "kernelSize", "dilation", "padding", "stride"] as const
  ).map((key) => pair(options[key]));
  const [rows, columns] = sizes.map((size, axis) => {
    const count =
      Math.floor(
        (size + 2 * margins[axis] - rates[axis] * (windows[axis] - 1) - 1) / strides[axis],
      ) + 1;
    return math
      .range(0, windows[axis])
      .map((offset) =>
        math.range(0, count).map((at) => at * strides[axis] + offset * rates[axis] - margins[axis]),
      );
  });
  // What falls in the padding gets a negative place, and is dropped.
  const placeOf = (row: number, column: number): number =>
    row < 0 || row >= sizes[0] || column < 0 || column >= sizes[1] ? -1 : row * sizes[1] + column;
  const places = rows.flatMap((down) =>
    columns.map((across) => down.flatMap((row) => across.map((column) => placeOf(row, column)))),
  );
  const leading = [x.shape[0], x.shape[1] / places.length];
  const spread = reshape(x, [...leading, places.length, x.shape[2]]);
  return reshape(addAt(spread, asTensor(places), sizes[0] * sizes[1]), [...leading, ...sizes]);
}

interface Warping {
  readonly interpolation: string;
  readonly fillMode?: string;
  readonly fillValue: number;
}

const warp = (
  x: Tensor,
  { interpolation, fillMode = "constant", fillValue }: Warping,
  transforms: Tensor,
): Tensor =>
  op("ImageProjectiveTransformV3", [x, transforms, x.shape.slice(1, 3), fillValue], {
    interpolation: interpolation.toUpperCase(),
    fill_mode: fillMode.toUpperCase(),
  });

const floatsOf = (given: Operand, rank: number): Tensor =>
  math.expandToRank(cast(asTensor(given), "float32"), rank, 0);

/** The eight numbers of the projection that takes four points to four others. */
function homography(from: Tensor, to: Tensor): Tensor {
  const [[x, y], [u, v]] = [from, to].map((points) =>
    executeOp("Unpack", [points], { axis: -1, num: 2 }),
  );
  const [zero, one] = [op("ZerosLike", [x]), op("OnesLike", [x])];
  const against = (target: Tensor): Tensor[] =>
    [x, y].map((source) => op("Neg", [mul(source, target)]));
  const equations = [
    [x, y, one, zero, zero, zero, ...against(u)],
    [zero, zero, zero, x, y, one, ...against(v)],
  ].map((terms) => op("Pack", [terms], { axis: -1 }));
  const targets = expandDims(concat([u, v], 1), -1);
  return squeeze(op("MatrixSolve", [concat(equations, 1), targets]), -1);
}

/** Brings an index that lies outside an axis back into it. */
function within(index: Tensor, size: number, mode: string): Tensor {
  if (mode === "constant" || mode === "nearest") return clip(index, 0, size - 1);
  if (mode === "wrap") return op("FloorMod", [index, size]);
  if (mode !== "mirror" && mode !== "reflect") invalid(`there is no fill_mode ${mode}.`);
  // Reflecting repeats the edge, and mirroring does not.
  const period = Math.max(mode === "reflect" ? 2 * size : 2 * size - 2, 1);
  // As in Keras on TensorFlow, even a reflection mirrors about the first element.
  const phase = op("FloorMod", [op("Abs", [index]), period]);
  return minimum(phase, sub(mode === "reflect" ? period - 1 : period, phase));
}

function mapCoordinates(
  { order, fillMode, fillValue }: { order: number; fillMode: string; fillValue: number },
  given: Operand,
  coordinates: Operand,
): Tensor {
  if (order !== 0 && order !== 1) invalid(`order must be 0 or 1, but is ${order}.`);
  const x = asTensor(given);
  const axes = executeOp("Unpack", [asFloat(asTensor(coordinates))], { num: x.rank });
  const sample = (indices: Tensor[]): Tensor => {
    if (indices.length < x.rank) {
      const place = axes[indices.length];
      const next = (index: Tensor): Tensor => sample([...indices, cast(index, "int32")]);
      if (order === 0) return next(op("Round", [place]));
      const below = op("Floor", [place]);
      const share = sub(place, below);
      return add(mul(next(below), sub(1, share)), mul(next(add(below, 1)), share));
    }
    const [wanted, inside] = [
      indices,
      indices.map((index, axis) => within(index, x.shape[axis], fillMode)),
    ].map((parts) => op("Pack", [parts], { axis: -1 }));
    const values = cast(op("GatherNd", [x, inside]), axes[0].dtype);
    if (fillMode !== "constant") return values;
    return where(reduce("All", op("Equal", [wanted, inside]), -1), values, fillValue);
  };
  const y = sample([]);
  return cast(x.dtype.includes("int") ? op("Round", [y]) : y, x.dtype);
}

export const SAMPLING_OPERATIONS: Readonly<Table> = {
  ExtractPatches: extractPatches,
  Unfold: unfold,
  Fold: fold,
  AffineTransform: onImages((x, options: Warping, transforms) =>
    warp(x, options, floatsOf(transforms, 2)),
  ),
  PerspectiveTransform: onImages((x, options: Warping, starts, ends) =>
    warp(x, options, homography(floatsOf(ends, 3), floatsOf(starts, 3))),
  ),
  MapCoordinates: mapCoordinates,
};
