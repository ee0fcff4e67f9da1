/** TensorFlow's functions that draw numbers, whether or not the model trains. They use tfn's global stream. */
import {
  add,
  cast,
  type DType,
  div,
  mul,
  multinomial,
  randomNormal,
  randomShuffle,
  randomUniform,
  sub,
  type Tensor,
  truncatedNormal,
  where,
} from "@tfn/core";
import { isInteger, op } from "@tfn/core/internal";
import { type Sizes, sizesIn } from "../computed-sizes.ts";
import { byOp, type Convertible, type Functions, numberOf, tensorOf } from "./arguments.ts";
import { IMAGE_FUNCTIONS } from "./image.ts";

type Given = number | Tensor;

const typed = (value: Convertible, dtype: DType): Tensor => cast(tensorOf(value), dtype);

function uniform(shape: Sizes, low: Given, high: Given | null, dtype: DType): Tensor {
  if (isInteger(dtype))
    return randomUniform(sizesIn(shape), numberOf(low), numberOf(high ?? 1), dtype);
  const [least, most] = [typed(low, dtype), typed(high ?? 1, dtype)];
  return add(mul(randomUniform(sizesIn(shape), 0, 1, dtype), sub(most, least)), least);
}

const bell =
  (draw: typeof randomNormal) =>
  (shape: Sizes, mean: Convertible, deviation: Convertible, dtype: DType): Tensor =>
    add(mul(draw(sizesIn(shape), 0, 1, dtype), typed(deviation, dtype)), typed(mean, dtype));

function dropout(x: Tensor, rate: Given, noiseShape: (Given | null)[] | Tensor | null): Tensor {
  const own = x.shape;
  const sizes = Array.isArray(noiseShape)
    ? noiseShape.flatMap((size, axis) => (size === null ? own[axis] : sizesIn(size)))
    : noiseShape && sizesIn(noiseShape);
  const chances = randomUniform(sizes ?? own, 0, 1, x.dtype);
  const share = typed(rate, x.dtype);
  return where(op("GreaterEqual", [chances, share]), div(x, sub(1, share)), 0);
}

/** One amount serves the whole batch. */
const adjusting = (name: string, x: Tensor, low: number, high: number): Tensor =>
  IMAGE_FUNCTIONS[`image.adjust_${name}`](
    x as never,
    randomUniform([], low, high) as never,
  ) as Tensor;

export const RANDOM_FUNCTIONS: Functions = {
  "random.uniform": uniform,
  "random.normal": bell(randomNormal),
  "random.truncated_normal": bell(truncatedNormal),
  "random.categorical": (logits: Tensor, count: number, dtype: DType | null) =>
    cast(multinomial(logits, count), dtype ?? "int64"),
  "random.shuffle": (x: Tensor) => randomShuffle(x),
  "nn.dropout": dropout,
  "compat.v1.nn.dropout": (
    x: Tensor,
    kept: Given | null,
    noiseShape: Given[] | null,
    rate: Given | null,
  ) => dropout(x, rate ?? 1 - numberOf(kept ?? 1), noiseShape),
  ...byOp("image.random_flip_left_right:-2 image.random_flip_up_down:-3", (axis) => (x: Tensor) => {
    const sizes = x.shape.map((size, at) => (at < x.rank - 3 ? size : 1));
    const isFlipped = op("Less", [randomUniform(sizes), 0.5]);
    return where(isFlipped, op("ReverseV2", [x, [Number(axis)]]), x);
  }),
  ...byOp(
    "image.random_brightness:brightness image.random_hue:hue",
    (name) => (x: Tensor, most: Given) => adjusting(name, x, -numberOf(most), numberOf(most)),
  ),
  ...byOp(
    "image.random_contrast:contrast image.random_saturation:saturation",
    (name) => (x: Tensor, low: Given, high: Given) =>
      adjusting(name, x, numberOf(low), numberOf(high)),
  ),
};
