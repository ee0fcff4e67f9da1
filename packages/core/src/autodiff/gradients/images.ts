/** Resampling. Many of these ops give float32, whatever they are given. */

import { add, divNoNan, mul } from "../../api/arithmetic.ts";
import { cast, eye, fill } from "../../api/creation.ts";
import { unsortedSegmentSum } from "../../api/indexing.ts";
import { equal } from "../../api/logic.ts";
import { round } from "../../api/math.ts";
import { einsum } from "../../api/products.ts";
import { sum } from "../../api/reductions.ts";
import { expandDims } from "../../api/shapes.ts";
import { concat, split } from "../../api/slicing.ts";
import { op } from "../../dispatch/execute-op.ts";
import { forOps } from "../../rules/rule.ts";
import { sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradients, gradient, type InputGradient, type Step } from "../gradient.ts";
import { zerosFor } from "../tape.ts";
import { positions, related, spreadTo, withShape } from "./helpers.ts";

const areaOf = ({ shape }: Tensor): number[] => shape.slice(1, 3);

/** The gradient ops read only the original image's shape and dtype. */
const resizes = (name: string): Gradients => ({
  [name]: gradient("nothing", (dy, [x], { attrs }) => {
    const original = fill(x.shape, 0, x.dtype === "float64" ? x.dtype : "float32");
    return cast(related(`${name}Grad`, [dy, original], attrs), x.dtype);
  }),
  [`${name}Grad`]: gradient("nothing", (ddx, [dy], { attrs }) => [
    related(name, [ddx, areaOf(dy)], attrs),
    null,
  ]),
});

/** Resizing an identity matrix gives the weights along one axis. */
function ofResizeArea(dy: Tensor, [x]: readonly Tensor[], { attrs }: Step): Tensor {
  const [rows, columns] = [1, 2].map((axis) => {
    const [before, after] = [x.shape[axis], dy.shape[axis]];
    const identity = withShape(eye(before), [1, before, 1, before]);
    return withShape(related("ResizeArea", [identity, [after, 1]], attrs), [after, before]);
  });
  return cast(einsum("nyxc,yh,xw->nhwc", dy, rows, columns), x.dtype);
}

/**
 * Each output pixel blends at most one input pixel from each of the four classes of even and odd
 * rows and columns. Transforming each class's mask gives that pixel's weight, and transforming
 * the mask times the coordinates gives its place, under any fill mode. TensorFlow instead applies
 * the inverse transform, which is only roughly the gradient.
 */
function ofTransform(
  dy: Tensor,
  [x, transforms, size]: readonly Tensor[],
  { attrs }: Step,
): InputGradient[] {
  const [images, height, width, channels] = x.shape;
  const transform = (image: Tensor, outside = 0): Tensor =>
    related("ImageProjectiveTransformV3", [image, transforms, size, outside], attrs);
  const byImage = (): Tensor => {
    const [row, column] = [positions([height, 1, 1]), positions([width, 1])];
    const parity = add(mul(op("FloorMod", [row, 2]), 2), op("FloorMod", [column, 2]));
    const masks = cast(equal(parity, positions([4])), "float32");
    const probes = concat(
      [masks, ...[row, column].map((place) => mul(masks, cast(place, "float32")))],
      -1,
    );
    const [weights, ...weighted] = split(
      transform(spreadTo(probes, [images, height, width, 12])),
      3,
      -1,
    );
    const [rows, columns] = weighted.map((place) => cast(round(divNoNan(place, weights)), "int32"));
    const pixels = add(mul(add(mul(positions([images, 1, 1, 1]), height), rows), width), columns);
    const shares = mul(expandDims(cast(weights, dy.dtype), -1), expandDims(dy, -2));
    return withShape(unsortedSegmentSum(shares, pixels, sizeOf([images, height, width])), [
      images,
      height,
      width,
      channels,
    ]);
  };
  return [byImage, undefined, null, () => cast(sum(mul(dy, transform(zerosFor(x), 1))), "float32")];
}

export const imageGradients = (): Gradients => ({
  ...resizes("ResizeBilinear"),
  ...resizes("ResizeBicubic"),
  ResizeNearestNeighbor: gradient("nothing", (dy, [x], { attrs }) =>
    related("ResizeNearestNeighborGrad", [dy, areaOf(x)], attrs),
  ),
  ResizeNearestNeighborGrad: gradient("nothing", (ddx, [dy], { attrs }) =>
    related("ResizeNearestNeighbor", [ddx, areaOf(dy)], attrs),
  ),
  ResizeArea: gradient("nothing", ofResizeArea),
  ScaleAndTranslate: gradient([2, 3], (dy, [x, , ...placement], { attrs }) =>
    cast(related("ScaleAndTranslateGrad", [dy, fill(x.shape, 0), ...placement], attrs), x.dtype),
  ),
  ScaleAndTranslateGrad: gradient([2, 3], (ddx, [dy, , ...placement], { attrs }) => [
    related("ScaleAndTranslate", [ddx, areaOf(dy), ...placement], attrs),
    null,
  ]),
  CropAndResize: gradient("inputs", (dy, [image, boxes, owners], { attrs: { method } }) => [
    () =>
      op("CropAndResizeGradImage", [dy, boxes, owners, image.shape], { T: image.dtype, method }),
    method === "nearest" ? null : () => op("CropAndResizeGradBoxes", [dy, image, boxes, owners]),
  ]),
  CropAndResizeGradImage: gradient("inputs", (ddx, [dy, boxes, owners], { attrs }) => [
    () => related("CropAndResize", [ddx, boxes, owners, areaOf(dy)], attrs),
    attrs.method === "nearest"
      ? null
      : () => op("CropAndResizeGradBoxes", [dy, ddx, boxes, owners]),
  ]),
  ...forOps("ImageProjectiveTransformV2 ImageProjectiveTransformV3", gradient([1], ofTransform)),
});
