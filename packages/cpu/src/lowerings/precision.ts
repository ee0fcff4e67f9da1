/** For kernels that work in one dtype and serve the rest through casts. */

import { cast, type Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import type { Emitter } from "../lowering.ts";

/** `write` fills a buffer of `dtype`, which then becomes `output`. */
export function writeAs(
  emit: Emitter,
  output: Value,
  dtype: DType,
  write: (buffer: Value) => void,
): void {
  const buffer = output.dtype === dtype ? output : emit.temporary(dtype, output.shape);
  write(buffer);
  if (buffer !== output) emit.alias(output, cast(emit, buffer, output.dtype));
}
