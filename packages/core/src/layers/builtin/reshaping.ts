import { invalid } from "../../errors.ts";
import { op } from "../../execute-op.ts";
import { formatShape, type Shape, sizeOf } from "../../shape.ts";
import type { Tensor } from "../../tensor.ts";
import { builtin, eachRank, exactRank, stateless } from "../define.ts";
import { expandDims, moveAxis, repeated, slice, transpose, withChannelsLast } from "../math.ts";
import {
  count,
  dataFormat,
  Field,
  type PerAxis,
  perAxis,
  refuseOption,
  required,
} from "../options.ts";
import {
  assumeShape,
  isFixed,
  product,
  repeatAlong,
  reshape as reshapeTo,
  sizesOf,
  times,
  vectorOf,
} from "../sizes.ts";
import { spatialAxes } from "./pooling.ts";
import { interpolation, resize } from "./resize.ts";

const casts = "floats";

export const flatten = stateless(
  "Flatten",
  { dataFormat },
  { casts, ranks: [1, Infinity] },
  (x, config) => {
    // Channels go last, so that the next layer's weights do not depend on the format.
    const ordered = config.dataFormat === "channels_first" && x.rank > 1 ? moveAxis(x, 1, -1) : x;
    const [batch, ...rest] = sizesOf(ordered);
    return reshapeTo(ordered, [batch, product(rest)]);
  },
);

export const reshape = builtin(
  "Reshape",
  { targetShape: required<readonly (number | null)[]>() },
  {
    casts,
    ranks: [1, Infinity],
    build({ config }, [built]) {
      const target = config.targetShape.map((size) => size ?? -1);
      const solve = ([, ...sample]: Shape, mustFit: boolean): number[] => {
        const available = sizeOf(sample);
        const solved = target.map((size) =>
          size < 0 ? Math.ceil(available / -sizeOf(target)) : size,
        );
        if (!mustFit || sizeOf(solved) === available) return solved;
        return invalid(`${available} values for each sample do not fit ${formatShape(target)}.`);
      };
      solve(built, !built.includes(-1, 1));
      return ([x]) => {
        const [batch] = sizesOf(x);
        if (isFixed(batch)) return reshapeTo(x, [batch, ...solve(x.shape, true)]);
        // The example of an unknown size need not fit the target.
        return assumeShape(op("Reshape", [x, vectorOf([batch, ...target])]), [
          batch.example,
          ...solve(x.shape, false),
        ]);
      };
    },
  },
);

export const permute = stateless(
  "Permute",
  { dims: required<readonly number[]>() },
  { casts },
  (x, { dims }) => transpose(x, [0, ...dims]),
);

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

export const [zeroPadding1d, zeroPadding2d, zeroPadding3d] = eachRank((rank) =>
  stateless(
    `ZeroPadding${rank}D`,
    { padding: margins(rank, 1), dataFormat },
    { casts, ranks: exactRank(rank + 2) },
    (x, config) => op("Pad", [x, pairsByAxis(x, config.padding, config.dataFormat)]),
  ),
);

export const [cropping1d, cropping2d, cropping3d] = eachRank((rank) =>
  stateless(
    `Cropping${rank}D`,
    { cropping: margins(rank, rank === 2 ? 0 : 1), ...formatAbove1d(rank) },
    { casts, ranks: exactRank(rank + 2) },
    (x, config) => {
      const spans = pairsByAxis(x, config.cropping, config.dataFormat).map(([start, end], axis) => {
        if (start + end > 0 && start + end >= x.shape[axis])
          invalid(`cropping leaves nothing of axis ${axis}.`);
        return { start, stop: end > 0 ? -end : null };
      });
      return slice(x, spans);
    },
  ),
);

const repeatAxes = (input: Tensor, axes: number[], counts: number[]): Tensor =>
  axes.reduce((x, axis, index) => repeatAlong(x, axis, counts[index]), input);

export const upSampling1d = stateless(
  "UpSampling1D",
  { size: count(2) },
  { casts, ranks: exactRank(3) },
  (x, { size }) => repeatAlong(x, 1, size),
);

export const upSampling2d = stateless(
  "UpSampling2D",
  { size: perAxis(2, 2), dataFormat, interpolation: interpolation("nearest") },
  { casts, ranks: exactRank(4) },
  (input, config) =>
    withChannelsLast(config.dataFormat, input, (x) => {
      const [, height, width] = sizesOf(x);
      return resize(
        x,
        times(height, config.size[0]),
        times(width, config.size[1]),
        config.interpolation,
      );
    }),
);

export const upSampling3d = stateless(
  "UpSampling3D",
  { size: perAxis(3, 2), dataFormat },
  { casts, ranks: exactRank(5) },
  (x, config) => repeatAxes(x, spatialAxes(3, config.dataFormat), config.size),
);
