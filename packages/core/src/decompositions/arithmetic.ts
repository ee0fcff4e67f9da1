/** Shorthands for writing decompositions and layers. */
import type { TensorLike } from "../create.ts";
import { op } from "../execute-op.ts";
import type { Tensor } from "../tensor.ts";

export const binary =
  (name: string) =>
  (a: TensorLike, b: TensorLike): Tensor =>
    op(name, [a, b]);

export const add = binary("AddV2");
export const sub = binary("Sub");
export const mul = binary("Mul");
export const div = binary("RealDiv");

export const reduce = (
  name: string,
  x: Tensor,
  axes: readonly number[],
  keep_dims = false,
): Tensor => op(name, [x, Int32Array.from(axes)], { keep_dims });
