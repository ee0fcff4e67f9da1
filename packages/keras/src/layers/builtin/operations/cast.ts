/** Casts. Layers use these too, so they stand apart from the tables, which load on demand. */

import type { DType, Tensor } from "@tfn/core";
import { cast } from "@tfn/core";
import { clip, DTYPES, isFloat } from "@tfn/core/internal";
import { FunctionLayer } from "./function-layer.ts";

const LARGEST: Partial<Record<DType, number>> = { float16: 65504, float64: Number.MAX_VALUE };
export const largestOf = (dtype: DType): number => LARGEST[dtype] ?? 3.4028234663852886e38;

export function saturate({ dtype }: { dtype: DType }, x: Tensor): Tensor {
  if (isFloat(dtype))
    return cast(clip(cast(x, "float64"), -largestOf(dtype), largestOf(dtype)), dtype);
  const span = 2 ** (8 * DTYPES[dtype].bytes);
  const least = dtype.startsWith("u") ? 0 : -span / 2;
  // The largest double below the limit truncates to the largest integer.
  return cast(clip(cast(x, "float64"), least, (least + span) * (1 - 2 ** -53)), dtype);
}

/** The same as `operation("Cast", { name, dtype })`. */
export const castOperation = (name: string, dtype: DType): FunctionLayer =>
  new FunctionLayer(
    {
      className: "Cast",
      module: "keras.src.ops.core",
      mayReturnInput: true,
      compute: (_fill, _args, [x]) => cast(x, dtype),
    },
    { dtype },
    name,
  );
