/** Inputs from nothing but a signature. */
import {
  cast,
  type DType,
  fill,
  randomUniform,
  type Shape,
  type Tensor,
  tensor,
  tidy,
} from "@tfn/core";
import { isComplex, isFloat, sizeOf } from "@tfn/core/internal";

export interface FreeSizes {
  /** For the first axis. */
  readonly batch: number;
  /** For every other. */
  readonly size: number;
}

export const FREE_SIZES: FreeSizes = { batch: 1, size: 128 };

export const withSizes = (shape: Shape, { batch, size }: FreeSizes = FREE_SIZES): number[] =>
  shape.map((given, axis) => (given >= 0 ? given : axis === 0 ? batch : size));

/**
 * The same values each time. Floats and pixels are noise. Other integers are 1, which is in range
 * as an id, is not padding, and leaves a mask open.
 */
export function madeUpTensor(dtype: DType, shape: Shape): Tensor {
  if (dtype === "string")
    return tensor(new Array<string>(sizeOf(shape)).fill("text"), shape, dtype);
  const isNoise = isFloat(dtype) || isComplex(dtype) || dtype === "uint8";
  const highest = dtype === "uint8" ? 256 : 1;
  return tidy(() =>
    cast(isNoise ? randomUniform(shape, 0, highest, "float32", 1) : fill(shape, 1), dtype),
  );
}
