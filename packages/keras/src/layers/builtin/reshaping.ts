import { expandDims, reshape as reshapeTo, type Shape, type Tensor } from "@tfn/core";
import {
  formatShape,
  invalid,
  isAtMost,
  isFree,
  isSymbolic,
  op,
  quotient,
  sameSize,
  sizeOf,
  specOf,
  subscript,
  times,
  viewOf,
  withDataSizes,
} from "@tfn/core/internal";
import { builtin, exactRank, stateless } from "../define.ts";
import { inAxisOrder, moveAxis, repeatAlong, repeated, withChannelsLast } from "../math.ts";
import {
  count,
  dataFormat,
  Field,
  type PerAxis,
  perAxis,
  refuseOption,
  required,
} from "../options.ts";
import { spatialAxes } from "./pooling.ts";
import { interpolation, resize, writeInterpolating } from "./resize.ts";

const casts = "floats";

/** Makes each sample a vector. */
export const flatten = stateless(
  "Flatten",
  { dataFormat },
  { casts, ranks: [1, Infinity] },
  (x, config) => {
    // Channels go last, so that the next layer's weights do not depend on the format.
    const ordered = config.dataFormat === "channels_first" && x.rank > 1 ? moveAxis(x, 1, -1) : x;
    const [batch, ...rest] = ordered.shape;
    return reshapeTo(ordered, [batch, sizeOf(rest)]);
  },
);

/** Gives each sample `targetShape`, in which one size may be -1. */
export const reshape = builtin(
  "Reshape",
  { targetShape: required<readonly (number | null)[]>() },
  {
    casts,
    ranks: [1, Infinity],
    build({ config }, [built]) {
      const target = config.targetShape.map((size) => size ?? -1);
      const solve = ([, ...sample]: Shape): number[] | undefined => {
        const available = sizeOf(sample);
        const solved = target.map((size) =>
          size < 0 ? quotient(available, -sizeOf(target)) : size,
        );
        return sameSize(sizeOf(solved), available) ? solved : undefined;
      };
      const refuse = (shape: Shape): never =>
        invalid(
          `${sizeOf(shape.slice(1))} values for each sample do not fit ${formatShape(target)}.`,
        );
      if (!built.includes(-1, 1) && !solve(built)) refuse(built);
      return ([x]) => {
        const [[batch], solved] = [x.shape, solve(x.shape)];
        if (solved) return reshapeTo(x, [batch, ...solved]);
        // The example of a free size need not fit the target.
        const unsized = viewOf(x, specOf(x.dtype, [batch, -1]));
        const shape = [batch, ...target];
        return (
          (isFree(x.size) && isSymbolic(x) && withDataSizes(reshapeTo(unsized, shape), shape)) ||
          refuse(x.shape)
        );
      };
    },
  },
);

/** Reorders each sample's axes. `dims` counts from 1, since the batch stays first. */
export const permute = stateless(
  "Permute",
  { dims: required<readonly number[]>() },
  { casts },
  (x, { dims }) => inAxisOrder(x, [0, ...dims]),
);

/** Turns `[batch, features]` into `[batch, n, features]`. */
export const repeatVector = stateless(
  "RepeatVector",
  { n: count() },
  { casts, ranks: exactRank(2) },
  (x, { n }) => op("Tile", [expandDims(x, 1), [1, n, 1]]),
);

type Margins = number | readonly PerAxis[];

/** Amounts before and after each axis. In 1-D, as in Keras, the one pair stands alone. */
const margins = (rank: number, fallback: number): Field<Margins, number[] | number[][]> =>
  new Field((given, name) => {
    const value = (given ?? fallback) as Margins;
    const byAxis = typeof value === "number" || rank === 1 ? repeated(rank, value) : value;
    const pairs = byAxis.map((item) => (typeof item === "number" ? [item, item] : item.flat()));
    const isPair = (pair: number[]): boolean =>
      pair.length === 2 && pair.every((amount) => Number.isInteger(amount) && amount >= 0);
    if (pairs.length === rank && pairs.every(isPair)) return rank === 1 ? pairs[0] : pairs;
    return refuseOption(name, `an amount, or amounts before and after each of ${rank} axes`, value);
  });

function pairsByAxis(x: Tensor, given: number[] | number[][], format: string): number[][] {
  const pairs = (x.rank === 3 ? [given] : given) as number[][];
  return [[0, 0], ...pairs].toSpliced(format === "channels_first" ? 1 : x.rank, 0, [0, 0]);
}

/** Keras's 1-D cropping and upsampling have no data format. */
const formatAbove1d = (rank: number) =>
  (rank > 1 ? { dataFormat } : {}) as { dataFormat: typeof dataFormat };

const zeroPadding = (rank: number) =>
  stateless(
    `ZeroPadding${rank}D`,
    { padding: margins(rank, 1), dataFormat },
    { casts, ranks: exactRank(rank + 2) },
    (x, config) => op("Pad", [x, pairsByAxis(x, config.padding, config.dataFormat)]),
  );

/** Puts zeros round sequences: 1 at each end unless `padding` says otherwise. */
export const zeroPadding1d = zeroPadding(1);
/** Puts zeros round images: 1 at each end unless `padding` says otherwise. */
export const zeroPadding2d = zeroPadding(2);
/** Puts zeros round volumes: 1 at each end unless `padding` says otherwise. */
export const zeroPadding3d = zeroPadding(3);

const cropping = (rank: number) =>
  stateless(
    `Cropping${rank}D`,
    { cropping: margins(rank, rank === 2 ? 0 : 1), ...formatAbove1d(rank) },
    { casts, ranks: exactRank(rank + 2) },
    (x, config) => {
      const spans = pairsByAxis(x, config.cropping, config.dataFormat).map(([start, end], axis) => {
        if (start + end > 0 && isAtMost(x.shape[axis], start + end))
          invalid(`cropping leaves nothing of axis ${axis}.`);
        return { start, stop: end > 0 ? -end : null };
      });
      return subscript(x, spans);
    },
  );

/** Cuts the ends off sequences, by one amount or by amounts before and after. */
export const cropping1d = cropping(1);
/** Cuts the ends off images, by one amount or by amounts before and after. */
export const cropping2d = cropping(2);
/** Cuts the ends off volumes, by one amount or by amounts before and after. */
export const cropping3d = cropping(3);

const repeatAxes = (input: Tensor, axes: number[], counts: number[]): Tensor =>
  axes.reduce((x, axis, index) => repeatAlong(x, axis, counts[index]), input);

/** Repeats each step `size` times, 2 by default. */
export const upSampling1d = stateless(
  "UpSampling1D",
  { size: count(2) },
  { casts, ranks: exactRank(3) },
  (x, { size }) => repeatAlong(x, 1, size),
);

/** Enlarges images `size` times, 2 by default, by repeating pixels or by `interpolation`. */
export const upSampling2d = builtin(
  "UpSampling2D",
  { size: perAxis(2, 2), dataFormat, interpolation: interpolation("nearest") },
  {
    casts,
    ranks: exactRank(4),
    file: { write: writeInterpolating },
    build(layer) {
      const { size, dataFormat: format, interpolation: method } = layer.config;
      const enlarge = (x: Tensor): Tensor => {
        const sizes = x.shape;
        const [height, width] = size.map((factor, axis) => times(sizes[axis + 1], factor));
        return method === "bilinear" && layer.differs("upsamplesFromCorners")
          ? op("ResizeBilinear", [x, [height, width]])
          : resize(x, height, width, method);
      };
      return ([x]) => withChannelsLast(format, x, enlarge);
    },
  },
);

/** Repeats each voxel `size` times along each axis, 2 by default. */
export const upSampling3d = stateless(
  "UpSampling3D",
  { size: perAxis(3, 2), dataFormat },
  { casts, ranks: exactRank(5) },
  (x, config) => repeatAxes(x, spatialAxes(3, config.dataFormat), config.size),
);
