/** Pools and resizing. */

import type { Attrs } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { activate, type Operation, type Translations } from "./operation.ts";
import { windowAttrs } from "./products.ts";

function pool(op: Operation, name: string, x: Value): Value {
  const options = op.options("Pool2D");
  const ksize = [1, options.height, options.width, 1];
  return op.to.one(name, [x], { ...windowAttrs(options), ksize });
}

const activated = (op: Operation, x: Value): Value =>
  activate(op.to, x, op.options("Pool2D").activation);

function resizeAttrs(op: Operation, name: "ResizeBilinear" | "ResizeNearestNeighbor"): Attrs {
  const { alignsCorners, hasHalfPixels } = op.options(name);
  return { align_corners: alignsCorners, half_pixel_centers: hasHalfPixels };
}

export const IMAGES: Translations = {
  AVERAGE_POOL_2D: (op) => activated(op, pool(op, "AvgPool", op.real(0))),
  MAX_POOL_2D: (op) =>
    activated(op, pool(op, "MaxPool", op.options("Pool2D").activation ? op.real(0) : op.stored(0))),
  L2_POOL_2D(op) {
    const squares = pool(op, "AvgPool", op.to.math("Square", op.real(0)));
    return activated(op, op.to.math("Sqrt", squares));
  },
  RESIZE_BILINEAR(op) {
    const { to } = op;
    const y = to.one(
      "ResizeBilinear",
      [op.real(0), op.stored(1)],
      resizeAttrs(op, "ResizeBilinear"),
    );
    const { dtype, scaling } = op.output();
    return scaling || dtype === "float32" ? y : to.cast(to.math("Rint", y), dtype);
  },
  RESIZE_NEAREST_NEIGHBOR(op) {
    const name = "ResizeNearestNeighbor";
    return op.to.one(name, [op.stored(0), op.stored(1)], resizeAttrs(op, name));
  },
  LOCAL_RESPONSE_NORMALIZATION(op) {
    const options = op.options("LocalResponseNormalization");
    return op.to.one("LRN", [op.real(0)], { ...options, depth_radius: options.radius });
  },
};
