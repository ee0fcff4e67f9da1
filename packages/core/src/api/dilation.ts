import { executeOp, op } from "../dispatch/execute-op.ts";
import { checkRank } from "../rules/rule.ts";
import { slide, type WindowAttrs } from "../rules/window.ts";
import { larger, minus, plus, roundUp, times } from "../sizes/arithmetic.ts";
import { isFloat } from "../tensor/dtype.ts";
import type { Shape } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";

export const isDilated = ({ dilations }: WindowAttrs): boolean =>
  dilations?.some((rate) => rate > 1) ?? false;

/** Runs `plain`, which has no strides and no padding, on the interleaved images of a padded `x`. */
function undilated(
  x: Tensor,
  window: Shape,
  attrs: WindowAttrs,
  plain: (images: Tensor) => Tensor,
): Tensor {
  const { input, output, size, strides, dilations, pads } = slide(x.shape, window, attrs);
  const paddings = dilations.map((rate, axis) => {
    const read = plus(times(minus(output[axis], 1), strides[axis]), (size[axis] - 1) * rate + 1);
    const present = plus(pads[axis], input[axis]);
    return [pads[axis], minus(roundUp(larger(read, present), rate), present)];
  });
  const interleaved = op("SpaceToBatchND", [x, dilations, paddings]);
  const crops = dilations.map(() => [0, 0]);
  const dense = op("BatchToSpaceND", [plain(interleaved), dilations, crops]);
  const end = [0, ...output.map((count, axis) => times(count, strides[axis]))];
  return op("StridedSlice", [dense, end.map(() => 0), end, [1, ...strides]], { end_mask: 1 });
}

const plainAttrs = ({ shape }: Tensor) => ({ strides: shape.map(() => 1), padding: "VALID" });

/**
 * A dilated channels-last convolution as a plain one over interleaved images, for libtensorflow's
 * CPU kernels dilate only Conv2D, and only forwards. Must be called inside `tidy`.
 */
export function convolveUndilated(
  name: string,
  x: Tensor,
  filter: Tensor,
  attrs: WindowAttrs,
): Tensor {
  checkRank("filter", filter, x.rank);
  return undilated(x, filter.shape.slice(0, -2), attrs, (images) =>
    op(name, [images, filter], plainAttrs(x)),
  );
}

/** A dilated MaxPool or AvgPool, likewise. Pooling ones shows which elements are padding. */
export function poolUndilated(name: string, x: Tensor, ksize: Shape, attrs: WindowAttrs): Tensor {
  const window = ksize.slice(1, -1);
  const pooled = (images: Tensor): Tensor => op(name, [images], { ksize, ...plainAttrs(x) });
  const ones = op("Fill", [x.shape.with(-1, 1), 1], { T: x.dtype });
  if (name === "AvgPool")
    return op(
      "RealDiv",
      [x, ones].map((part) => undilated(part, window, attrs, pooled)),
    );
  const lowest = isFloat(x.dtype) ? -Infinity : op("Min", [x, [0, 1, 2, 3]]);
  // The ones go along as a last channel.
  return undilated(op("ConcatV2", [[x, ones], 3]), window, attrs, (images) => {
    const [values, isReal] = executeOp("SplitV", [images, [x.shape[3], 1], 3], { num_split: 2 });
    return pooled(op("SelectV2", [op("Equal", [isReal, 1]), values, lowest]));
  });
}
