/** keras.ops.image. */
import { add, cast, div, mul, reshape, sub, type Tensor, tensor } from "@tfn/core";
import { isFloat, minus, op, reduce } from "@tfn/core/internal";
import * as math from "../../math.ts";
import { promote } from "../../promote.ts";
import { type Framing, resizeFramed } from "../numeric.ts";
import { asImageBatch } from "../resize.ts";
import { saturate } from "./cast.ts";
import {
  asFloat,
  asTensor,
  type Formatted,
  formatOf,
  type Operand,
  type Operation,
  type Table,
  table,
} from "./operands.ts";

/** `change` gets a batch whose channels come last. */
export const onImages =
  <Options>(change: (x: Tensor, options: Options, ...others: Operand[]) => Tensor): Operation =>
  (options: Options & Formatted, input: Tensor, ...others: Operand[]) =>
    asImageBatch(formatOf(options), input, (x) => change(x, options, ...others));

/** What to add or take away at the top, bottom, left and right. One of each pair may follow from a target. */
function marginsOf(
  x: Tensor,
  options: Record<string, number | null>,
  kind: "Padding" | "Cropping",
): number[] {
  const [, height, width] = x.shape;
  const along = (size: number, target: string, ...sides: string[]): number[] => {
    const wanted = options[`target${target}`] ?? 0;
    const total = kind === "Padding" ? minus(wanted, size) : minus(size, wanted);
    const [before, after] = sides.map((side) => options[side + kind]);
    return [before ?? minus(total, after ?? 0), after ?? minus(total, before ?? 0)];
  };
  return [...along(height, "Height", "top", "bottom"), ...along(width, "Width", "left", "right")];
}

export const grayscale = (x: Tensor): Tensor =>
  reduce("Sum", mul(x, [0.2989, 0.587, 0.114]), -1, true);

function gaussian(size: number, sigma: number): number[] {
  const heights = math
    .range(0, size)
    .map((at) => Math.exp(-0.5 * ((at - (size - 1) / 2) / sigma) ** 2));
  const total = heights.reduce((sum, height) => sum + height);
  return heights.map((height) => height / total);
}

/** Runs the same filters over every channel. */
function filterEach(x: Tensor, weights: number[], shape: number[], padding: string): Tensor {
  const kernel = op("Tile", [tensor(weights, shape, x.dtype), [1, 1, x.shape[3], 1]]);
  return op("DepthwiseConv2dNative", [x, kernel], { strides: [1, 1, 1, 1], padding });
}

/** For each place in the window, the weight for the vertical slope and that for the horizontal one. */
const SOBEL = [-1, -1, -2, 0, -1, 1, 0, -2, 0, 0, 0, 2, 1, -1, 2, 0, 1, 1];

export function sobelEdges(x: Tensor): Tensor {
  const margins = [0, 1, 1, 0].map((margin) => [margin, margin]);
  const padded = op("MirrorPad", [x, margins], { mode: "REFLECT" });
  return reshape(filterEach(padded, SOBEL, [3, 3, 1, 2], "VALID"), [...x.shape, 2]);
}

export function signalToNoise(a: Tensor, b: Tensor, peak: Tensor, axes: math.Axes): Tensor {
  const noise = reduce("Mean", op("SquaredDifference", [a, b]), axes);
  return mul(op("Log", [div(op("Square", [peak]), noise)]), 10 * Math.LOG10E);
}

type Similarity = Readonly<Record<"filterSize" | "filterSigma" | "k1" | "k2", number>>;

/** The structural similarity of each window and channel. */
export function similarityMap(
  a: Tensor,
  b: Tensor,
  peak: Tensor | number,
  options: Similarity,
): Tensor {
  const { filterSize: size, filterSigma, k1, k2 } = options;
  const line = gaussian(size, filterSigma);
  const weights = line.flatMap((row) => line.map((column) => row * column));
  const average = (images: Tensor): Tensor =>
    asImageBatch("channels_last", images, (x) =>
      filterEach(x, weights, [size, size, 1, 1], "VALID"),
    );
  const [c1, c2] = [k1, k2].map((k) =>
    typeof peak === "number" ? (k * peak) ** 2 : op("Square", [mul(peak, k)]),
  );
  const [meanA, meanB] = [average(a), average(b)];
  const [products, squares] = [
    mul(mul(meanA, meanB), 2),
    add(mul(meanA, meanA), mul(meanB, meanB)),
  ];
  const covariance = sub(mul(average(mul(a, b)), 2), products);
  const variances = sub(average(add(mul(a, a), mul(b, b))), squares);
  return mul(
    div(add(products, c1), add(squares, c1)),
    div(add(covariance, c2), add(variances, c2)),
  );
}

export const IMAGE_OPERATIONS: Readonly<Table> = {
  Resize: onImages((x, { size: [height, width], ...rest }: Framing & { size: number[] }) => {
    const y = resizeFramed(x, { ...rest, height, width });
    // Integers keep their dtype, as in Keras.
    if (isFloat(x.dtype) || y.dtype === x.dtype) return cast(y, x.dtype);
    return saturate({ dtype: x.dtype }, op("Round", [y]));
  }),
  RGBToGrayscale: onImages((x) => (x.shape[3] === 1 ? x : cast(grayscale(asFloat(x)), x.dtype))),
  GaussianBlur: onImages((x, { kernelSize: [columns, rows], sigma }: Record<string, number[]>) => {
    // Keras lays a kernel of `rows` by `columns` out as one of `columns` by `rows`.
    const weights = gaussian(rows, sigma[1]).flatMap((a) =>
      gaussian(columns, sigma[0]).map((b) => a * b),
    );
    return filterEach(x, weights, [columns, rows, 1, 1], "SAME");
  }),
  SobelEdges(options: Formatted, input: Tensor): Tensor {
    const channels = formatOf(options) === "channels_first" ? 1 : 3;
    return math.moveAxis(sobelEdges(math.moveAxis(input, channels, 3)), 3, channels);
  },
  SSIM(options: Formatted & Similarity & { maxVal: number }, ...operands: Operand[]): Tensor {
    const channels = formatOf(options) === "channels_first" ? -3 : -1;
    const [a, b] = promote(operands).map((x) => math.moveAxis(asFloat(x), channels, -1));
    return reduce("Mean", similarityMap(a, b, options.maxVal, options), [-3, -2, -1]);
  },
  PSNR({ maxVal }: { maxVal: number }, ...operands: Operand[]): Tensor {
    const [a, b] = promote(operands);
    return signalToNoise(a, b, cast(asTensor(maxVal), a.dtype), math.range(0, a.rank));
  },
  ...table("RGBToHSV HSVToRGB", (name) => onImages((x) => op(name, [x]))),
  PadImages: onImages((x, options: Record<string, number>) =>
    op("Pad", [x, math.inPairs([0, 0, ...marginsOf(x, options, "Padding"), 0, 0])]),
  ),
  CropImages: onImages((x, options: Record<string, number>) =>
    op("BatchToSpaceND", [x, [1, 1], math.inPairs(marginsOf(x, options, "Cropping"))]),
  ),
  ...table(
    "DepthToSpace SpaceToDepth",
    (name) => (options: Formatted & { blockSize: number }, input: Tensor) =>
      math.withChannelsLast(formatOf(options), input, (x) =>
        op(name, [x], { block_size: options.blockSize }),
      ),
  ),
};
