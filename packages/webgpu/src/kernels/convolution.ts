/** Convolutions and their gradients, as products whose left matrix is read straight from the image. */

import type { Value } from "@tfn/compiler";
import { defineKernel, type GpuKernel } from "../shader/shader.ts";
import { epilogueFields } from "./epilogue.ts";
import type { LinearFields } from "./product.ts";
import { type Tiled, tiled } from "./tiles.ts";
import {
  inputPixelsOf,
  outputPixelsOf,
  tapsOf,
  WINDOW_FUNCTIONS,
  WINDOW_INTEGERS,
  type WindowFields,
} from "./window.ts";

export interface Filters extends WindowFields {
  readonly filters: number;
  readonly groups: number;
}

/** `depth` and `width` are one group's channels and filters. */
const overWindows = (name: string, code: string): Tiled =>
  tiled({
    name,
    integers: [...WINDOW_INTEGERS, "filters", "depth", "width"],
    code: WINDOW_FUNCTIONS + code,
  });

const groupSizesOf = ({ channels, filters, groups }: Filters) => ({
  depth: channels / groups,
  width: filters / groups,
});

export const FORWARD_TILES: Tiled = overWindows(
  "Convolution",
  /* wgsl */ `
alias Row = Pixel;
fn row_of(row: i32) -> Row { return pixel_of(row, outs()); }
fn x_at(row: Row, k: i32) -> i32 {
  let tap = over(k, p.depth);
  return input_under(row, tap_of(tap)) * p.channels + k - tap * p.depth;
}
// A pixel has a grid of its own only where there is no padding.
fn x_within(row: Row) -> i32 { return max(x_at(row, 0), index_of(row.image, vec3i(), ins()) * p.channels); }
fn weights_at(k: i32) -> i32 { return k * p.filters; }`,
);

export const CONVOLUTION: GpuKernel<LinearFields & Filters> = defineKernel(
  "Convolution",
  (fields) => {
    const { depth, width } = groupSizesOf(fields);
    return FORWARD_TILES.launch(
      { ...fields, ...epilogueFields(fields), depth, width },
      {
        m: outputPixelsOf(fields),
        n: width,
        k: tapsOf(fields) * depth,
        xRuns: depth % 4 === 0,
        xRunsDown: false,
        columnStride: 1,
        yStride: fields.filters,
        batch: [{ size: fields.groups, x: depth, weights: width, y: width, column: width }],
      },
    );
  },
);

const TRANSPOSED_TILES = overWindows(
  "TransposedConvolution",
  /* wgsl */ `
alias Row = Pixel;
fn row_of(row: i32) -> Row { return pixel_of(row, ins()); }
fn x_at(row: Row, k: i32) -> i32 {
  let tap = over(k, p.width);
  return output_over(row, tap_of(tap)) * p.filters + k - tap * p.width;
}
fn weights_at(k: i32) -> i32 { return over(k, p.width) * p.depth * p.filters + within(k, p.width); }`,
);

export const TRANSPOSED_CONVOLUTION: GpuKernel<LinearFields & Filters> = defineKernel(
  "TransposedConvolution",
  (fields) => {
    const { depth, width } = groupSizesOf(fields);
    return TRANSPOSED_TILES.launch(
      { ...fields, ...epilogueFields(fields), depth, width },
      {
        m: inputPixelsOf(fields),
        n: depth,
        k: tapsOf(fields) * width,
        xRuns: width % 4 === 0,
        xRunsDown: false,
        columnStride: fields.filters,
        yStride: fields.channels,
        batch: [{ size: fields.groups, x: width, weights: width, y: depth, column: depth }],
      },
    );
  },
);

const FILTER_TILES = overWindows(
  "FilterGradient",
  /* wgsl */ `
struct Row { tap: vec3i, channel: i32 }
fn row_of(row: i32) -> Row { return Row(tap_of(over(row, p.depth)), within(row, p.depth)); }
fn x_at(row: Row, k: i32) -> i32 { return input_under(pixel_of(k, outs()), row.tap) * p.channels + row.channel; }
fn weights_at(k: i32) -> i32 { return k * p.filters; }`,
);

/** The pixels are cut into `parts`, and y has a filter's gradient for each. */
export interface FilterGradient extends Filters {
  readonly x: Value;
  readonly dy: Value;
  readonly y: Value;
  readonly parts: number;
}

export const FILTER_GRADIENT: GpuKernel<FilterGradient> = defineKernel(
  "FilterGradient",
  (fields) => {
    const { dy, y, parts, groups, filters } = fields;
    const { depth, width } = groupSizesOf(fields);
    const part = Math.ceil(outputPixelsOf(fields) / parts);
    return FILTER_TILES.launch(
      { ...fields, ...epilogueFields({}), weights: dy, depth, width },
      {
        m: tapsOf(fields) * depth,
        n: width,
        k: outputPixelsOf(fields),
        part,
        xRuns: false,
        xRunsDown: true,
        columnStride: 1,
        yStride: filters,
        batch: [
          { size: parts, y: y.size / parts, k: part },
          { size: groups, x: depth, weights: width, y: width },
        ],
      },
    );
  },
);
