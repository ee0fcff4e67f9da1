/** Describes a product or a convolution as rows that are read where they lie. */

import type { Filtering, Product, Value } from "@tfn/compiler";
import { isUnpadded, type NarrowLinear } from "@tfn/compiler/quantized";
import { minus, plus, quotient, sameShape, sizeOf, stridesOf, times } from "@tfn/core/internal";
import { PAD_IMAGES } from "../commands/quantized.ts";
import { windowFields } from "../dense/window.ts";
import type { Emitter } from "../lowering.ts";
import type { Matrices } from "./packing.ts";

/** A size, and its strides in x and among the grids of x's runs. */
export interface RowAxis {
  readonly size: number;
  readonly x: number;
  readonly ranges: number;
}

export interface BatchAxis extends RowAxis {
  readonly matrices: number;
  readonly y: number;
  readonly slopes: number;
}

export interface Layout {
  readonly x: Value;
  readonly matrices: Matrices;
  readonly rows: readonly RowAxis[];
  /** Where each run of a row begins. */
  readonly runs: readonly number[];
  readonly batch: readonly BatchAxis[];
  readonly yStride: number;
}

export function productLayout(x: Value, { m, n, k, batch }: Product): Layout {
  const rowAxis = ({ size, a }: Product["m"]): RowAxis => ({
    size,
    x: a,
    ranges: quotient(a, k.size),
  });
  const sizes = batch.map(({ size, b }) => (b === 0 ? 1 : size));
  return {
    x,
    matrices: {
      runs: 1,
      length: k.size,
      n: n.size,
      strideRun: 0,
      strideK: k.b,
      strideN: n.b,
      batch: batch.flatMap(({ b }, axis) => [sizes[axis], b]),
      epilogueStride: 0,
    },
    rows: [rowAxis(m)],
    runs: [0],
    batch: batch.map((axis, at) => ({
      ...rowAxis(axis),
      matrices: axis.b === 0 ? 0 : stridesOf(sizes)[at],
      y: axis.y,
      slopes: 0,
    })),
    yStride: m.y,
  };
}

/** The image with its padding written out, and its sides. That costs little beside the product. */
function padImages(emit: Emitter, narrow: NarrowLinear, { window }: Filtering): [Value, number[]] {
  const { images, channels, input, output, size, strides, dilations } = window;
  const { x } = narrow.linear;
  if (isUnpadded(window)) return [x, [...input]];
  const ones = size.map(() => 1);
  const sides = output.map((count, axis) =>
    plus(times(minus(count, 1), strides[axis]), (size[axis] - 1) * dilations[axis] + 1),
  );
  const y = emit.temporary(x.dtype, [images, ...sides, channels]);
  const bytes = times(channels, narrow.x ? 1 : Float32Array.BYTES_PER_ELEMENT);
  const copy = { ...window, channels: bytes, output: sides, size: ones, strides: ones };
  const zero = narrow.x && "zero" in narrow.x ? narrow.x.zero : 0;
  emit.command(PAD_IMAGES, { ...windowFields(copy), x, y, zero, ranges: narrow.ranges });
  return [y, sides];
}

export function convolutionLayout(emit: Emitter, narrow: NarrowLinear, own: Filtering): Layout {
  const { window, filters, groups } = own;
  const { images, channels, output, size, strides, dilations } = window;
  const [x, sides] = padImages(emit, narrow, own);
  const [imageStride, ...pixelStrides] = stridesOf([images, ...sides, channels]);
  const isOnePixel = sizeOf(size) === 1;
  const hasPixelGrids = isOnePixel && isUnpadded(window);
  const rowAxis = (count: number, stride: number, imageStep: number): RowAxis => ({
    size: count,
    x: stride,
    ranges: hasPixelGrids ? quotient(stride, channels) : imageStep,
  });
  const rows =
    hasPixelGrids && sameShape(output, sides)
      ? [rowAxis(times(images, sizeOf(output)), channels, 0)]
      : [
          rowAxis(images, imageStride, 1),
          ...output.map((count, axis) =>
            rowAxis(count, count === 1 ? 0 : times(pixelStrides[axis], strides[axis]), 0),
          ),
        ];

  // Neighbouring pixels of a line are one run, unless a dilation or another group parts them.
  const joinsPixels = groups === 1 && dilations.at(-1) === 1;
  const runs = (joinsPixels ? size.slice(0, -1) : size).reduce(
    (starts: number[], taps, axis) =>
      starts.flatMap((start) =>
        Array.from({ length: taps }, (_, tap) =>
          plus(start, times(tap * dilations[axis], pixelStrides[axis])),
        ),
      ),
    [0],
  );
  const [groupChannels, n] = [channels / groups, filters / groups];
  const length = (sizeOf(size) / runs.length) * groupChannels;
  return {
    x,
    matrices: {
      runs: runs.length,
      length,
      n,
      strideRun: length * filters,
      strideK: filters,
      strideN: 1,
      batch: [groups, n],
      epilogueStride: n,
    },
    rows,
    runs,
    batch: [{ size: groups, x: groupChannels, ranges: 0, matrices: 1, y: n, slopes: n }],
    yStride: filters,
  };
}
