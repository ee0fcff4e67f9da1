import { op } from "../execute-op.ts";
import { checkRank } from "../rules/rule.ts";
import { slide, type WindowAttrs } from "../rules/window.ts";
import type { Tensor } from "../tensor.ts";

export const isDilated = ({ dilations }: WindowAttrs): boolean =>
  dilations?.some((rate) => rate > 1) ?? false;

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
  const { input, output, size, strides, dilations, pads } = slide(
    x.shape,
    filter.shape.slice(0, -2),
    attrs,
  );
  const paddings = dilations.map((rate, axis) => {
    const read = (output[axis] - 1) * strides[axis] + (size[axis] - 1) * rate + 1;
    const present = pads[axis] + input[axis];
    return [pads[axis], Math.ceil(Math.max(read, present) / rate) * rate - present];
  });
  const interleaved = op("SpaceToBatchND", [x, dilations, paddings]);
  const plain = op(name, [interleaved, filter], {
    strides: x.shape.map(() => 1),
    padding: "VALID",
  });
  const dense = op("BatchToSpaceND", [plain, dilations, dilations.map(() => [0, 0])]);
  const end = [0, ...output.map((count, axis) => count * strides[axis])];
  return op("StridedSlice", [dense, end.map(() => 0), end, [1, ...strides]], { end_mask: 1 });
}
