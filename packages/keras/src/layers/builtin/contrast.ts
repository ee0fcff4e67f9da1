/** Layers that map an image's levels to others. */

import {
  add,
  cast,
  div,
  expandDims,
  fill,
  gather,
  greater,
  minimum,
  mirrorPad,
  mul,
  reshape,
  scalar,
  where as select,
  sub,
  type Tensor,
} from "@tfn/core";
import {
  clip,
  isFloat,
  minus,
  op,
  plus,
  quotient,
  reduce,
  sizeOf,
  times,
} from "@tfn/core/internal";
import { stateless } from "../define.ts";
import { positions } from "../math.ts";
import { count, dataFormat, perAxis } from "../options.ts";
import { augmentation, type Factor, valueRange } from "./augmentation.ts";
import { imageTraits } from "./numeric.ts";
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

function stretch(x: Tensor): Tensor {
  const [low, high] = ["Min", "Max"].map((name) => reduce(name, x, [1, 2], true));
  const stretched = clip(mul(sub(x, low), div(TOP, sub(high, low))), 0, TOP);
  return select(op("Equal", [low, high]), x, stretched);
}

/** Stretches each channel of each image over the whole of `valueRange`. */
export const autoContrast = stateless(
  "AutoContrast",
  { valueRange, dataFormat },
  imageTraits,
  (input, config) =>
    asImageBatch(config.dataFormat, input, (images) =>
      inLevels(images, config.valueRange, stretch),
    ),
);

/** As in Keras, the images of a batch share each channel's histogram. */
function equalize(x: Tensor, bins: number): Tensor {
  const channels = x.shape[3];
  const binOf = (places: Tensor): Tensor =>
    add(cast(clip(places, 0, bins - 1), "int32"), mul(positions(channels), bins));
  const entries = binOf(mul(x, (bins - 1) / TOP));
  const flat = op("UnsortedSegmentSum", [op("OnesLike", [x]), entries, channels * bins]);
  const running = op("Cumsum", [reshape(flat, [channels, bins]), -1]);
  const total = reduce("Max", running, -1, true);
  const first = reduce("Min", select(greater(running, 0), running, total), -1, true);
  const spread = sub(total, first);
  const tables = clip(
    op("Round", [op("DivNoNan", [mul(sub(running, first), TOP), spread])]),
    0,
    TOP,
  );
  const isVaried = greater(reshape(spread, [channels]), 0);
  return select(isVaried, gather(reshape(tables, [channels * bins]), entries), x);
}

/** In training, evens out the histogram of each channel. */
export const equalization = stateless(
  "Equalization",
  { valueRange, bins: count(LEVELS), dataFormat },
  // Files of tfn's first release give it a seed.
  { ...imageTraits, file: { harmless: [...imageTraits.file.harmless, "seed"] } },
  (input, config, training) =>
    training
      ? asImageBatch(config.dataFormat, input, (images) =>
          inLevels(images, config.valueRange, (x) => equalize(x, config.bins)),
        )
      : input,
);

/**
 * In training, adds up to `additionFactor` of the range, and then inverts the values above a
 * threshold, which is up to `thresholdFactor` of it.
 */
export const solarization = augmentation(
  "Solarization",
  { additionFactor: 0 as Factor, thresholdFactor: 0 as Factor, valueRange },
  (images, config, draw) =>
    inLevels(images, config.valueRange, (x) => {
      const [addition, threshold] = [config.additionFactor, config.thresholdFactor].map((share) =>
        mul(draw(share, 0), TOP),
      );
      const lighter = clip(add(x, addition), 0, TOP);
      return select(greater(threshold, lighter), lighter, sub(TOP, lighter));
    }),
);

/** For each pixel along an axis: the two tiles whose centres it lies between, and how far along. */
function tilingOf(size: number, tileSize: number, tiles: number) {
  const length = scalar(tileSize);
  const place = add(div(sub(cast(positions(size), "float32"), div(length, 2)), length), 1);
  const next = op("Floor", [place]);
  const neighbours = [sub(next, 1), next].map((tile) => cast(clip(tile, 0, tiles - 1), "int32"));
  return { neighbours, share: sub(place, next) };
}

function equalizeByTiles(x: Tensor, [down, across]: readonly number[], clipLimit: number): Tensor {
  const [batch, height, width, channels] = x.shape;
  const tileHeight = quotient(plus(height, down - 1), down);
  const tileWidth = quotient(plus(width, across - 1), across);
  const levels = cast(clip(x, 0, TOP), "int32");
  const margins = [minus(times(tileHeight, down), height), minus(times(tileWidth, across), width)];
  const padded = mirrorPad(
    levels,
    [
      [0, 0],
      [0, margins[0]],
      [0, margins[1]],
      [0, 0],
    ],
    "symmetric",
  );

  // One table of levels for each image, channel and tile, in that order.
  const tableCount = sizeOf([batch, channels, down, across]);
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
  const tilesAlong = (size: number, tiles: number): Tensor =>
    op("FloorDiv", [positions(times(size, tiles)), size]);
  const entries = entriesOf(padded, tilesAlong(tileHeight, down), tilesAlong(tileWidth, across));
  const ones = fill(entries.shape, 1, x.dtype);
  const total = times(tableCount, LEVELS);
  const flat = op("UnsortedSegmentSum", [ones, entries, total]);
  let counts = reshape(flat, [tableCount, LEVELS]);

  const area = scalar(times(tileHeight, tileWidth), x.dtype);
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
  { ...imageTraits, casts: "floats" },
  (input, config) =>
    asImageBatch(config.dataFormat, input, (images) => {
      const floats = isFloat(images.dtype) ? images : cast(images, "float32");
      const equalized = inLevels(floats, config.valueRange, (x) =>
        equalizeByTiles(x, config.tileGridSize, config.clipLimit),
      );
      return cast(equalized, images.dtype);
    }),
);
