/**
 * A strided 1x1 convolution reads only some pixels. If nothing reads the others, the convolution
 * before it need not compute them. Going backward, the stride moves up to the first wider window.
 */

import {
  isAtMost,
  isLess,
  reachOf,
  type SlidingWindow,
  sameShape,
  sameSize,
  sizeOf,
} from "@tfn/core/internal";
import { inputImage, outputImageOf } from "../fused/images.ts";
import { buildLinear, convolutionOf, type Filtering, type Linear } from "../fused/linear.ts";
import { FLOAT_POOL } from "../fused/ops.ts";
import type { Instruction, Value } from "../ir/ir.ts";
import { canFuse, type Rewriter } from "../ir/target.ts";

const skipsPixels = ({ size, pads, input, output, strides }: SlidingWindow): boolean =>
  sizeOf(size) === 1 &&
  isLess(sizeOf(output), sizeOf(input)) &&
  pads.every(
    (pad, axis) =>
      sameSize(pad, 0) && isAtMost(reachOf(output[axis], 1, strides[axis]), input[axis]),
  );

const withWindow = (linear: Linear<Filtering>, changes: Partial<SlidingWindow>): Filtering => ({
  ...linear.operation,
  window: { ...linear.operation.window, ...changes },
});

const PER_AXIS = ["input", "output", "size", "strides", "dilations", "pads"] as const;

const sameWindow = (a: SlidingWindow, b: SlidingWindow): boolean =>
  sameSize(a.images, b.images) &&
  sameSize(a.channels, b.channels) &&
  PER_AXIS.every((field) => sameShape(a[field], b[field]));

/** The window that skips pixels of `image`, if each of `results` is a convolution of it by that one. */
function sharedWindow(image: Value, results: readonly Value[]): SlidingWindow | undefined {
  if (!results.every(Boolean)) return undefined;
  const window = convolutionOf(results[0])?.operation.window;
  const isReadTwiceByOne = new Set(results).size < results.length;
  if (!window || !skipsPixels(window) || isReadTwiceByOne) return undefined;
  const readsAlike = (result: Value): boolean => {
    const user = convolutionOf(result);
    return user?.x === image && sameWindow(user.operation.window, window);
  };
  return results.every(readsAlike) ? window : undefined;
}

/** Builds only those pixels of `image` that `reader` reads. Undefined if that would save nothing. */
export type Picker = (image: Value, reader: SlidingWindow, build: Rewriter) => Value | undefined;

export const pickFromConvolution: Picker = (image, reader, build) => {
  const producer = convolutionOf(image);
  if (!producer) return undefined;
  const { window, filters } = producer.operation;
  if (!sameShape(outputImageOf(window, filters), inputImage(reader))) return undefined;

  const shape = outputImageOf(reader);
  const strides = window.strides.map((stride, axis) => stride * reader.strides[axis]);
  // The mean of a 1x1 window picks the same pixels from the residual.
  const picking = { window: reader, average: true, padsWithZero: false };
  if (producer.residual && !canFuse(build.target, FLOAT_POOL, picking)) return undefined;
  const [residual] = producer.residual
    ? build.fused(FLOAT_POOL, [producer.residual], picking, [{ dtype: image.dtype, shape }])
    : [];
  const operation = withWindow(producer, { strides, output: reader.output });
  return buildLinear(build, { ...producer, operation, residual, shape });
};

export const strideMover =
  (pick: Picker) =>
  ({ outputs: [y] }: Instruction, build: Rewriter): undefined => {
    if (!y || y.isOutput || y.users.length === 0) return;
    const results = y.users.map(({ outputs }) => outputs[0]);
    const reader = sharedWindow(y, results);
    const x = reader && pick(y, reader, build);
    if (!x) return;
    for (const result of results) {
      const user = convolutionOf(result) as Linear<Filtering>;
      const unstrided = withWindow(user, {
        input: reader.output,
        strides: reader.strides.map(() => 1),
      });
      build.replace(result, buildLinear(build, { ...user, x, operation: unstrided }));
    }
  };
