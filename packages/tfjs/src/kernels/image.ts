import * as tf from "@tensorflow/tfjs";
import type { Tensor } from "@tfn/core";
import type { Attrs } from "@tfn/core/internal";
import {
  cast,
  constant,
  filled,
  float,
  type Inputs,
  ints,
  type Kernels,
  run,
  runAll,
  scalar,
} from "./kernel.ts";

type Resize = tf.ResizeBilinearAttrs;

const sampling = ({ alignCorners, halfPixelCenters }: Resize): Attrs => ({
  align_corners: alignCorners,
  half_pixel_centers: halfPixelCenters,
});

function project(image: Tensor, transforms: Tensor, attrs: tf.TransformAttrs): Tensor {
  const size = ints(attrs.outputShape ?? image.shape.slice(1, 3));
  return run("ImageProjectiveTransformV3", [image, transforms, size, scalar(attrs.fillValue)], {
    interpolation: attrs.interpolation.toUpperCase(),
    fill_mode: attrs.fillMode.toUpperCase(),
  });
}

const OPAQUE = 255;

function rotate({ image }: Inputs, { radians, fillValue, center }: tf.RotateWithOffsetAttrs) {
  const [, height, width, channels] = image.shape;
  const [x, y] = tf.backend_util.getImageCenter(center, height, width);
  const [sin, cos] = [Math.sin(radians), Math.cos(radians)];
  const turn = constant([
    [cos, -sin, x - x * cos + y * sin, sin, cos, y - x * sin - y * cos, 0, 0],
  ]);
  const turned = (source: Tensor, fillValue: number): Tensor =>
    project(source, turn, { interpolation: "nearest", fillMode: "constant", fillValue });
  if (typeof fillValue === "number") return cast(turned(float(image), fillValue), image.dtype);
  const isInside = cast(turned(filled([1, height, width, 1], 1), 0), "bool");
  const colour = constant([...fillValue, OPAQUE].slice(0, channels));
  return cast(run("SelectV2", [isInside, turned(float(image), 0), colour]), image.dtype);
}

const suppression = ({ boxes, scores }: Inputs, attrs: tf.NonMaxSuppressionV3Attrs): Tensor[] => [
  float(boxes),
  float(scores),
  ints(attrs.maxOutputSize),
  scalar(attrs.iouThreshold),
  scalar(attrs.scoreThreshold),
];

export const IMAGE: Kernels = {
  ResizeBilinear: ({ images }, attrs: Resize) =>
    run("ResizeBilinear", [float(images), ints(attrs.size)], sampling(attrs)),
  ResizeBilinearGrad: ({ images, dy }, attrs: Resize) =>
    run("ResizeBilinearGrad", [dy, float(images)], sampling(attrs)),
  ResizeNearestNeighbor: ({ images }, attrs: Resize) =>
    run("ResizeNearestNeighbor", [images, ints(attrs.size)], sampling(attrs)),
  ResizeNearestNeighborGrad: ({ images, dy }, attrs: Resize) =>
    run("ResizeNearestNeighborGrad", [dy, ints(images.shape.slice(1, 3))], sampling(attrs)),
  CropAndResize: ({ image, boxes, boxInd }, attrs: tf.CropAndResizeAttrs) =>
    run("CropAndResize", [float(image), boxes, boxInd, ints(attrs.cropSize)], {
      method: attrs.method,
      extrapolation_value: attrs.extrapolationValue,
    }),
  FlipLeftRight: ({ image }) => run("ReverseV2", [image, ints([2])]),
  Transform: ({ image, transforms }, attrs: tf.TransformAttrs) =>
    cast(project(float(image), float(transforms), attrs), image.dtype),
  RotateWithOffset: rotate,
  NonMaxSuppressionV3: (inputs, attrs: tf.NonMaxSuppressionV3Attrs) =>
    run("NonMaxSuppressionV3", suppression(inputs, attrs)),
  NonMaxSuppressionV4: (inputs, attrs: tf.NonMaxSuppressionV4Attrs) =>
    runAll("NonMaxSuppressionV4", suppression(inputs, attrs), {
      pad_to_max_output_size: attrs.padToMaxOutputSize,
    }),
  NonMaxSuppressionV5(inputs, attrs: tf.NonMaxSuppressionV5Attrs) {
    const all = [...suppression(inputs, attrs), scalar(attrs.softNmsSigma)];
    return runAll("NonMaxSuppressionV5", all).slice(0, 2);
  },
};
