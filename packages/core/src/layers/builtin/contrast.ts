/** Layers that stretch an image's contrast, at inference as well as in training. */
import { op } from "../../execute-op.ts";
import type { Tensor } from "../../tensor.ts";
import { stateless } from "../define.ts";
import {
  add,
  cast,
  clip,
  div,
  expandDims,
  gather,
  minimum,
  mul,
  reduce,
  select,
  sub,
} from "../math.ts";
import { dataFormat, perAxis } from "../options.ts";
import {
  assumeShape,
  broadcastTo,
  exampleOf,
  inPairs,
  minus,
  plus,
  positions,
  product,
  quotient,
  reshape,
  type Size,
  scalarOf,
  sizesOf,
  times,
  withSizes,
} from "../sizes.ts";
import { valueRange } from "./augmentation.ts";
import { imageRanks } from "./numeric.ts";
import { asImageBatch } from "./resize.ts";

const LEVELS = 256;
const TOP = LEVELS - 1;

/** Runs `change` on values from 0 to 255. */
function inLevels(
  x: Tensor,
  [low, high]: readonly number[],
  change: (x: Tensor) => Tensor,
): Tensor {
  if (low === 0 && high === TOP) return change(x);
  return add(mul(div(change(mul(div(sub(x, low), high - low), TOP)), TOP), high - low), low);
}

/** Stretches each channel of each image over the whole of `valueRange`. */
export const autoContrast = stateless("AutoContrast", { valueRange }, imageRanks, (input, config) =>
  inLevels(input, config.valueRange, (x) => {
    const [low, high] = ["Min", "Max"].map((name) => reduce(name, x, [1, 2], true));
    const stretched = clip(mul(sub(x, low), div(TOP, sub(high, low))), 0, TOP);
    return select(op("Equal", [low, high]), x, stretched);
  }),
);

/** For each pixel along an axis: the two tiles whose centres it lies between, and how far along. */
function tilingOf(size: Size, tileSize: Size, tiles: number) {
  const length = cast(scalarOf(tileSize), "float32");
  const place = add(div(sub(cast(positions(size), "float32"), div(length, 2)), length), 1);
  const next = op("Floor", [place]);
  const neighbours = [sub(next, 1), next].map((tile) => cast(clip(tile, 0, tiles - 1), "int32"));
  return { neighbours, share: sub(place, next) };
}

function equalizeByTiles(x: Tensor, [down, across]: readonly number[], clipLimit: number): Tensor {
  const [batch, height, width, channels] = sizesOf(x);
  const tileHeight = quotient(plus(height, down - 1), down);
  const tileWidth = quotient(plus(width, across - 1), across);
  const levels = cast(clip(x, 0, TOP), "int32");
  const margins = [minus(times(tileHeight, down), height), minus(times(tileWidth, across), width)];
  const padded = withSizes([0, 0, 0, margins[0], 0, margins[1], 0, 0], (amounts) =>
    op("MirrorPad", [levels, inPairs(amounts)], { mode: "SYMMETRIC" }),
  );

  // One table of levels for each image, channel and tile, in that order.
  const tableCount = product([batch, channels, down, across]);
  const planes = reshape(mul(positions(times(batch, channels)), down * across), [
    batch,
    1,
    1,
    channels,
  ]);
  const entriesOf = (values: Tensor, rows: Tensor, columns: Tensor): Tensor => {
    const tiles = add(expandDims(mul(rows, across), 1), columns);
    return add(mul(add(planes, expandDims(tiles, -1)), LEVELS), values);
  };
  const tilesAlong = (size: Size, count: number): Tensor =>
    op("FloorDiv", [positions(times(size, count)), scalarOf(size)]);
  const entries = entriesOf(padded, tilesAlong(tileHeight, down), tilesAlong(tileWidth, across));
  const ones = broadcastTo(cast(scalarOf(1), x.dtype), sizesOf(entries));
  const total = times(tableCount, LEVELS);
  const flat = assumeShape(op("UnsortedSegmentSum", [ones, entries, scalarOf(total)]), [
    exampleOf(total),
  ]);
  let counts = reshape(flat, [tableCount, LEVELS]);

  const area = cast(scalarOf(times(tileHeight, tileWidth)), x.dtype);
  if (clipLimit > 0) {
    const capped = minimum(counts, mul(area, clipLimit / LEVELS));
    counts = add(capped, reduce("Mean", sub(counts, capped), -1, true));
  }
  const running = op("Cumsum", [counts, -1]);
  const least = reduce("Min", running, -1, true);
  const tables = reshape(
    clip(op("DivNoNan", [mul(sub(running, least), TOP), sub(area, least)]), 0, TOP),
    [total],
  );

  const [rows, columns] = [tilingOf(height, tileHeight, down), tilingOf(width, tileWidth, across)];
  const blend = ([from, to]: Tensor[], share: Tensor): Tensor =>
    add(from, mul(sub(to, from), cast(share, x.dtype)));
  const inRow = (row: Tensor): Tensor =>
    blend(
      columns.neighbours.map((column) => gather(tables, entriesOf(levels, row, column))),
      expandDims(columns.share, -1),
    );
  return blend(rows.neighbours.map(inRow), expandDims(expandDims(rows.share, -1), -1));
}

/** Equalises the histogram of each tile of an image, up to `clipLimit`, and blends the tiles (CLAHE). */
export const contrastLimitedAdaptiveHistogramEqualization = stateless(
  "ContrastLimitedAdaptiveHistogramEqualization",
  { valueRange, clipLimit: 4, tileGridSize: perAxis(2, 8), dataFormat },
  imageRanks,
  (input, config) =>
    asImageBatch(config.dataFormat, input, (images) =>
      inLevels(images, config.valueRange, (x) =>
        equalizeByTiles(x, config.tileGridSize, config.clipLimit),
      ),
    ),
);
