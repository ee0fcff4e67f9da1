/** Random changes to images, in training only. Each image in a batch gets its own. */

import {
  add,
  broadcastTo,
  cast,
  concat,
  greater,
  mul,
  randomNormal,
  randomUniform,
  randomUniformInt,
  reshape,
  where as select,
  sub,
  type Tensor,
  type TensorLike,
  tensor,
} from "@tfn/core";
import { clip, isLess, minus, op, ratio } from "@tfn/core/internal";
import { builtin } from "../define.ts";
import type { Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { positions } from "../math.ts";
import {
  type ConfigOf,
  count,
  dataFormat,
  oneOf,
  optional,
  required,
  type Schema,
} from "../options.ts";
import { seedsOf } from "../random.ts";
import { fitWithin, imageTraits } from "./numeric.ts";
import { asImageBatch } from "./resize.ts";

/** The least and the greatest amount, or just the greatest. */
export type Factor = number | readonly [number, number];

/** One number for each image, shaped to broadcast over it. A lone factor's range starts no lower than `floor`. */
export type Draw = (factor: Factor, floor?: number) => Tensor;

export const boundsOf = (factor: Factor, floor: number): readonly number[] =>
  typeof factor === "number" ? [Math.max(-Math.abs(factor), floor), Math.abs(factor)] : factor;

export type NextSeed = () => Tensor | undefined;

export const imageOptions = { dataFormat, seed: optional<number>() };

/** A computation that changes a batch of channels-last images in training, and nothing otherwise. */
export function inTraining(
  layer: Layer<ConfigOf<typeof imageOptions>>,
  change: (x: Tensor, draw: Draw, nextSeed: NextSeed) => Tensor,
): Forward {
  const nextSeed = seedsOf(layer);
  const changeBatch = (x: Tensor): Tensor => {
    const draw: Draw = (factor, floor = -1) => {
      const [low, high] = boundsOf(factor, floor);
      return randomUniform([x.shape[0], 1, 1, 1], low, high, x.dtype, nextSeed());
    };
    return change(x, draw, nextSeed);
  };
  return ([x], { training }) =>
    training ? asImageBatch(layer.config.dataFormat, cast(x, layer.dtype), changeBatch) : x;
}

export const augmentation = <S extends Schema>(
  className: string,
  schema: S,
  change: (x: Tensor, config: ConfigOf<S>, draw: Draw, nextSeed: NextSeed) => Tensor,
  harmless: readonly string[] = [],
) =>
  builtin(
    className,
    { ...schema, ...imageOptions },
    {
      ...imageTraits,
      file: { harmless: [...imageTraits.file.harmless, ...harmless] },
      keepsMask: true,
      build: (layer) =>
        inTraining(layer as Layer<ConfigOf<typeof imageOptions>>, (x, draw, nextSeed) =>
          change(x, layer.config as ConfigOf<S>, draw, nextSeed),
        ),
    },
  );

const UNIT = [0, 1] as const;
export const byChance = (chance: Factor, draw: Draw): Tensor =>
  greater(draw(chance, 0), draw(UNIT));
export const withEitherSign = (x: Tensor, draw: Draw): Tensor =>
  select(greater(draw(UNIT), 0.5), op("Neg", [x]), x);

/** In training, mirrors half of the images along each axis that `mode` names: both by default. */
export const randomFlip = augmentation(
  "RandomFlip",
  { mode: oneOf("horizontal_and_vertical", "horizontal", "vertical") },
  (input, { mode }, draw) =>
    ["vertical", "horizontal"].reduce(
      (x, way, index) =>
        mode.includes(way)
          ? select(greater(draw(UNIT), 0.5), op("ReverseV2", [x, [index + 1]]), x)
          : x,
      input,
    ),
);

export const factor = required<Factor>();
export const valueRange = [0, 255] as readonly [number, number];
export const warpOptions = {
  fillMode: oneOf("reflect", "constant", "wrap", "nearest"),
  interpolation: oneOf("bilinear", "nearest"),
  fillValue: 0,
};

const middleOf = (size: number, { dtype }: Tensor): Tensor => ratio(minus(size, 1), 2, dtype);

/** The output at (x, y) from the centre shows the input at (a x + b y + dx, c x + d y + dy). */
function warp(
  x: Tensor,
  config: ConfigOf<typeof warpOptions>,
  [a, b, c, d, dx = 0, dy = 0]: TensorLike[],
): Tensor {
  const [batch, height, width] = x.shape;
  const column = (value: TensorLike): Tensor =>
    broadcastTo(reshape(op("Cast", [value], { DstT: "float32" }), [-1, 1]), [batch, 1]);
  const [centerX, centerY] = [width, height].map((size) => middleOf(size, x));
  const row = (center: Tensor, ...terms: TensorLike[]): Tensor[] => {
    const [byX, byY, shift] = terms.map(column);
    return [byX, byY, sub(add(shift, center), add(mul(byX, centerX), mul(byY, centerY)))];
  };
  const transforms = concat(
    [...row(centerX, a, b, dx), ...row(centerY, c, d, dy), column(0), column(0)],
    1,
  );
  return op("ImageProjectiveTransformV3", [x, transforms, [height, width], config.fillValue], {
    interpolation: config.interpolation.toUpperCase(),
    fill_mode: config.fillMode.toUpperCase(),
  });
}

/** In training, rotates each image by up to `factor` of a full turn, either way. */
export const randomRotation = augmentation(
  "RandomRotation",
  { factor, ...warpOptions },
  (x, config, draw) => {
    const angle = mul(draw(config.factor), 2 * Math.PI);
    const [cos, sin] = [op("Cos", [angle]), op("Sin", [angle])];
    return warp(x, config, [cos, op("Neg", [sin]), sin, cos]);
  },
  // Early releases of Keras 3 wrote this, and never used it.
  ["valueRange"],
);

/**
 * In training, zooms each image in or out by a fraction. With no `widthFactor`, it keeps its
 * proportions.
 */
export const randomZoom = augmentation(
  "RandomZoom",
  { heightFactor: factor, widthFactor: optional<Factor>(), ...warpOptions },
  (x, config, draw) => {
    const vertical = add(draw(config.heightFactor), 1);
    return warp(x, config, [
      config.widthFactor === null ? vertical : add(draw(config.widthFactor), 1),
      0,
      0,
      vertical,
    ]);
  },
);

/** In training, shifts each image by up to these fractions of its height and width. */
export const randomTranslation = augmentation(
  "RandomTranslation",
  { heightFactor: factor, widthFactor: factor, ...warpOptions },
  (x, config, draw) =>
    warp(x, config, [
      1,
      0,
      0,
      1,
      mul(draw(config.widthFactor), minus(0, x.shape[2])),
      mul(draw(config.heightFactor), minus(0, x.shape[1])),
    ]),
);

/** In training, shears each image by up to `xFactor` and `yFactor`, either way. */
export const randomShear = augmentation(
  "RandomShear",
  { xFactor: 0 as Factor, yFactor: 0 as Factor, ...warpOptions },
  (x, config, draw) => {
    const sign = withEitherSign(tensor(1, null, x.dtype), draw);
    const [horizontal, vertical] = [config.xFactor, config.yFactor].map((amount) =>
      mul(draw(amount, 0), sign),
    );
    // The top left corner stays where it is.
    const shifts = [
      mul(horizontal, middleOf(x.shape[1], x)),
      mul(vertical, middleOf(x.shape[2], x)),
    ];
    return warp(x, config, [1, horizontal, vertical, 1, ...shifts]);
  },
);

/** Cuts out `height` by `width`: anywhere in training, and otherwise the centre, resized. */
export const randomCrop = builtin(
  "RandomCrop",
  { height: count(), width: count(), ...imageOptions },
  {
    ...imageTraits,
    build(layer) {
      const { height, width } = layer.config;
      const nextSeed = seedsOf(layer);
      return ([input], { training }) =>
        asImageBatch(layer.config.dataFormat, input, (x) => {
          if (!training || isLess(x.shape[1], height) || isLess(x.shape[2], width))
            return fitWithin(x, height, width);
          // Gathering, unlike slicing, has a shape that does not depend on the draw.
          return [height, width].reduce(
            (image, size, index) => {
              const start = randomUniformInt(
                [],
                0,
                minus(image.shape[index + 1], size - 1),
                nextSeed(),
              );
              return op("GatherV2", [
                image,
                add(op("Range", [0, size, 1], { Tidx: "int32" }), start),
                index + 1,
              ]);
            },
            cast(x, layer.dtype),
          );
        });
    },
  },
);

/** Marks a rectangle anywhere in each image. `areaShare` is asked once for each side. */
export function rectangles(x: Tensor, areaShare: () => Tensor, draw: Draw): Tensor {
  const [rows, columns] = [1, 2].map((axis) => {
    const size = x.shape[axis];
    const length = mul(op("Sqrt", [areaShare()]), size);
    const places = reshape(cast(positions(size), x.dtype), [1, 1, 1, 1].with(axis, size));
    const offsets = sub(places, mul(draw(UNIT), sub(size, length)));
    return op("LogicalAnd", [op("GreaterEqual", [offsets, 0]), greater(length, offsets)]);
  });
  return op("LogicalAnd", [rows, columns]);
}

/** In training, covers a rectangle of `scale` of the area with `fillValue`, or with noise. */
export const randomErasing = augmentation(
  "RandomErasing",
  {
    factor: 1 as Factor,
    scale: [0.02, 0.33] as Factor,
    fillValue: optional<number | readonly number[]>(),
    valueRange,
  },
  (x, config, draw, nextSeed) => {
    const covered = rectangles(x, () => draw(config.scale, 0), draw);
    const filler =
      config.fillValue === null
        ? randomNormal(x.shape, 0, config.valueRange[1], x.dtype, nextSeed())
        : tensor(config.fillValue, null, x.dtype);
    const erased = select(covered, clip(filler, ...config.valueRange), x);
    return select(byChance(config.factor, draw), erased, x);
  },
);
