/** MediaPipe's ops that crop round landmarks, and that sample images between their pixels. */

import { unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { NamedOptions } from "../file/flexbuffer.ts";
import type { Operation, Translation, Translations } from "./operation.ts";
import type { Writer } from "./writer.ts";

/** The width and height of an image. */
function extentOf(to: Writer, image: Value): Value {
  const [, height, width] = to.sizesOf(image, 4);
  return to.cast(to.vector([width, height]), "float32");
}

/** Whether each x and y lies between the centres of an image's outer pixels. It keeps their axis. */
function isInside(to: Writer, image: Value, points: Value): Value {
  const last = to.minus(extentOf(to, image), 1);
  const isWithin = to.math(
    "LogicalAnd",
    to.math("GreaterEqual", points, 0),
    to.math("LessEqual", points, last),
  );
  return to.reduce("All", isWithin, -1, true);
}

/** Interpolates at [images, height, width] pairs of x and y. Outside an image there are zeros. */
function sample(to: Writer, image: Value, points: Value): Value {
  const [images, , width, channels] = to.sizesOf(image, 4);
  const centres = to.expand(points, 3);
  const corners = to.plus(
    to.math("Floor", centres),
    to.numbers([
      [0, 0],
      [1, 0],
      [0, 1],
      [1, 1],
    ]),
  );
  const exists = isInside(to, image, corners);
  const nearness = to.minus(1, to.math("Abs", to.minus(centres, corners)));
  const weights = to.select(exists, to.reduce("Prod", nearness, -1, true), 0);
  const places = to.cast(to.select(exists, corners, 0), "int32");
  const indices = to.reduce("Sum", to.times(places, to.vector([1, width])), -1);
  const pixels = to.reshape(image, [images, -1, channels]);
  const values = to.one("GatherV2", [pixels, indices, to.ints(1)], { batch_dims: 1 });
  return to.reduce("Sum", to.times(values, weights), 3);
}

/** Takes rows of x and y through the first two rows of a 4 × 4 matrix. */
function transform(to: Writer, matrix: Value, points: Value): Value {
  const columns = to.transpose(to.slice(to.reshape(matrix, [4, 4]), [0, 0], [2, 4]), [1, 0]);
  const turned = to.one("BatchMatMulV2", [points, to.slice(columns, [0, 0], [2, 2])]);
  return to.plus(turned, to.slice(columns, [3, 0], [1, 2]));
}

/** The matrix from a crop's pixels to the image's. The crop is upright round some landmarks. */
function landmarksToMatrix(op: Operation): Value {
  const { to } = op;
  const options = new NamedOptions(op.def.customOptions);
  const pair = (...names: string[]): number[] => names.map((name) => options.number(name));
  const points = to.slice(to.reshape(op.real(0), [-1, 3]), [0, 0], [-1, 2]);
  const [left, right] = pair("left_rotation_idx", "right_rotation_idx").map((index) =>
    to.gather(points, to.ints(index)),
  );
  const [dx, dy] = to.emit("Unpack", [to.minus(right, left)], { num: 2 });
  const angle = to.minus(to.math("Atan2", dy, dx), options.number("target_rotation_radians"));
  const [cos, sin] = [to.math("Cos", angle), to.math("Sin", angle)];
  const rotation = to.reshape(to.one("Pack", [cos, to.math("Neg", sin), sin, cos]), [2, 2]);
  const upright = to.one("MatMul", [
    to.gather(points, to.ints(options.numbers("subset_idxs"))),
    rotation,
  ]);
  const [low, high] = ["Min", "Max"].map((name) => to.reduce(name, upright, 0));
  const size = to.times(to.minus(high, low), to.numbers(pair("scale_x", "scale_y")));
  const step = to.math("RealDiv", size, to.numbers(pair("output_width", "output_height")));
  const corner = to.times(to.minus(to.plus(low, high), size), 0.5);
  const origin = to.one("MatMul", [rotation, to.expand(corner, 1)]);
  const top = to.concat([to.times(rotation, step), to.numbers([[0], [0]]), origin], 1);
  return to.expand(
    to.concat(
      [
        top,
        to.numbers([
          [0, 0, 1, 0],
          [0, 0, 0, 1],
        ]),
      ],
      0,
    ),
    0,
  );
}

function transformImage(op: Operation): Value {
  const { to } = op;
  const options = new NamedOptions(op.def.customOptions);
  const [width, height] = [options.number("output_width"), options.number("output_height")];
  const places = to.range(width * height);
  const pixels = to.one(
    "Pack",
    [to.math("FloorMod", places, width), to.math("FloorDiv", places, width)],
    { axis: 1 },
  );
  // The matrix counts from the corners of pixels.
  const moved = to.minus(transform(to, op.real(1), to.plus(to.cast(pixels, "float32"), 0.5)), 0.5);
  const points = to.reshape(moved, [1, height, width, 2]);
  const image = op.real(0);
  return to.select(isInside(to, image, points), sample(to, image, points), 0);
}

function transformLandmarks(op: Operation): Value {
  const { to } = op;
  const landmarks = op.real(0);
  const moved = transform(to, op.real(1), to.slice(landmarks, [0, 0, 0], [-1, -1, 2]));
  return to.concat([moved, to.slice(landmarks, [0, 0, 2], [-1, -1, -1])], 2);
}

/** Version 1 of these ops was for MediaPipe's GPU code, and means something else. */
const version2 =
  (translate: Translation): Translation =>
  (op) =>
    op.def.version === 2 ? translate(op) : unsupported(`version ${op.def.version}`);

export const WARPING: Translations = {
  Landmarks2TransformMatrix: version2(landmarksToMatrix),
  TransformTensorBilinear: version2(transformImage),
  TransformLandmarks: version2(transformLandmarks),
  Resampler: (op) => sample(op.to, op.real(0), op.real(1)),
};
