/** Functions that change a tensor's shape, or move its elements about. */

import type { Scalar, TensorLike } from "../dispatch/create.ts";
import type { Like, Operand } from "../dispatch/deferred.ts";
import { op } from "../dispatch/execute-op.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { normalizeAxis, type Shape } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type Axes, axesBelow, compose, listOf, normalizeAxes } from "./operands.ts";

/** How much to add before and after, for each axis. */
export type Paddings = readonly (readonly number[])[];

/**
 * The same elements in another shape. One size may be -1, to be worked out.
 *
 * @example
 * tfn.reshape([1, 2, 3, 4], [2, -1]); // [[1, 2], [3, 4]]
 */
export const reshape = <X extends Operand>(x: X, shape: Shape | Tensor): Like<X> =>
  op("Reshape", [x, shape]);

/**
 * Inserts an axis of size 1.
 *
 * @example
 * tfn.expandDims([1, 2], -1); // [[1], [2]]
 */
export const expandDims = <X extends Operand>(x: X, axis = 0): Like<X> =>
  op("ExpandDims", [x, axis]);

/**
 * Removes axes of size 1: those given, or else all.
 *
 * @example
 * tfn.squeeze([[1], [2]]); // [1, 2]
 */
export const squeeze = <X extends Operand>(x: X, axis?: Axes): Like<X> =>
  op("Squeeze", [x], { squeeze_dims: listOf(axis ?? []) });

/**
 * Reorders the axes: axis i of the result is axis `permutation[i]` of `x`. By default they are
 * reversed.
 *
 * @example
 * tfn.transpose([[1, 2], [3, 4]]); // [[1, 3], [2, 4]]
 */
export const transpose = <X extends Operand>(
  x: X,
  permutation?: readonly number[] | null,
  conjugate = false,
): Like<X> =>
  compose("transpose", [x], (value) =>
    op(checkType("conjugate", conjugate, "boolean") ? "ConjugateTranspose" : "Transpose", [
      value,
      checkType("the permutation", permutation ?? axesBelow(value.rank).reverse(), "array").map(
        (axis) => normalizeAxis(axis, value.rank),
      ),
    ]),
  );

/**
 * Repeats `x` to fill a shape that it broadcasts to.
 *
 * @example
 * tfn.broadcastTo([1, 2], [2, 2]); // [[1, 2], [1, 2]]
 */
export const broadcastTo = <X extends Operand>(x: X, shape: Shape | Tensor): Like<X> =>
  op("BroadcastTo", [x, shape]);

/**
 * Repeats the whole of `x`, a number of times along each axis.
 *
 * @example
 * tfn.tile([1, 2], [2]); // [1, 2, 1, 2]
 */
export const tile = <X extends Operand>(x: X, repeats: readonly number[] | Tensor): Like<X> =>
  op("Tile", [x, repeats]);

/**
 * Reverses the given axes, or all of them.
 *
 * @example
 * tfn.reverse([[1, 2], [3, 4]], -1); // [[2, 1], [4, 3]]
 */
export const reverse = <X extends Operand>(x: X, axis?: Axes): Like<X> =>
  compose("reverse", [x], (value) => op("ReverseV2", [value, normalizeAxes(axis, value.rank)]));

/**
 * Shifts elements towards the end, where they wrap round.
 *
 * @example
 * tfn.roll([1, 2, 3], 1); // [3, 1, 2]
 */
export const roll = <X extends Operand>(
  x: X,
  shift: number | readonly number[],
  axis: number | readonly number[] = 0,
): Like<X> => op("Roll", [x, shift, axis]);

/**
 * Surrounds `x` with a constant, zero by default.
 *
 * @example
 * tfn.pad([1, 2], [[1, 2]]); // [0, 1, 2, 0, 0]
 */
export const pad = <X extends Operand>(
  x: X,
  paddings: Paddings,
  constant?: Scalar | Tensor,
): Like<X> =>
  constant === undefined ? op("Pad", [x, paddings]) : op("PadV2", [x, paddings, constant]);

/**
 * Surrounds `x` with its mirror image. "symmetric" repeats the edge, and "reflect" does not.
 *
 * @example
 * tfn.mirrorPad([1, 2, 3], [[2, 0]], "reflect"); // [3, 2, 1, 2, 3]
 */
export function mirrorPad<X extends Operand>(
  x: X,
  paddings: Paddings,
  mode: "reflect" | "symmetric",
): Like<X> {
  if (mode !== "reflect" && mode !== "symmetric")
    invalid(`mirrorPad's mode must be "reflect" or "symmetric", but is ${mode}.`);
  return op("MirrorPad", [x, paddings], { mode: mode.toUpperCase() });
}

/**
 * Moves square blocks of pixels into the channels of NHWC images.
 *
 * @example
 * tfn.spaceToDepth([[[[1], [2]], [[3], [4]]]], 2); // [[[[1, 2, 3, 4]]]]
 */
export const spaceToDepth = (x: TensorLike, blockSize: number): Tensor =>
  op("SpaceToDepth", [x], { block_size: blockSize });

/**
 * Moves the channels of NHWC images into square blocks of pixels.
 *
 * @example
 * tfn.depthToSpace([[[[1, 2, 3, 4]]]], 2); // [[[[1], [2]], [[3], [4]]]]
 */
export const depthToSpace = (x: TensorLike, blockSize: number): Tensor =>
  op("DepthToSpace", [x], { block_size: blockSize });

/**
 * Pads the axes after the first, then deals their elements out into the batch.
 *
 * @example
 * tfn.spaceToBatchND([[1, 2, 3, 4]], [2], [[0, 0]]); // [[1, 3], [2, 4]]
 */
export const spaceToBatchND = (x: TensorLike, blockShape: Shape, paddings: Paddings): Tensor =>
  op("SpaceToBatchND", [x, blockShape, paddings]);

/**
 * The inverse of `spaceToBatchND`.
 *
 * @example
 * tfn.batchToSpaceND([[1, 3], [2, 4]], [2], [[0, 0]]); // [[1, 2, 3, 4]]
 */
export const batchToSpaceND = (x: TensorLike, blockShape: Shape, crops: Paddings): Tensor =>
  op("BatchToSpaceND", [x, blockShape, crops]);
