/** Resizing, warping, colour and box suppression. Images are channels-last. */
import { defineCommand } from "./schema.ts";

/** The first four are the Resize ops' own; the rest are ScaleAndTranslate's kernels. */
export const FILTERS = [
  "nearest",
  "bilinear",
  "bicubic",
  "area",
  "box",
  "triangle",
  "gaussian",
  "keyscubic",
  "mitchellcubic",
  "lanczos1",
  "lanczos3",
  "lanczos5",
] as const;

/** `in` and `out` are those of the forward op, even in gradients. */
export const PICTURES = {
  x: "in",
  y: "out",
  images: "i32",
  inH: "i32",
  inW: "i32",
  outH: "i32",
  outW: "i32",
  channels: "i32",
} as const;

/**
 * For each output position along one axis, `width` pairs of an int32 index and a float32 weight.
 * An index of -1 ends a position's pairs early.
 */
export const RESIZE_TAPS = defineCommand("ResizeTaps", {
  taps: "out",
  filter: FILTERS,
  inSize: "i32",
  outSize: "i32",
  width: "i32",
  alignCorners: "i32",
  halfPixel: "i32",
  step: "f32",
  offset: "f32",
  radius: "f32",
  stretch: "f32",
});

/** x is float32 or uint8. */
export const RESIZE_BILINEAR = defineCommand("ResizeBilinear", {
  ...PICTURES,
  rows: "in",
  columns: "in",
  dtype: "dtype",
});

/** `channels` counts bytes. */
export const RESIZE_NEAREST = defineCommand("ResizeNearest", {
  ...PICTURES,
  rows: "in",
  columns: "in",
});

/** Applies taps along the middle axis of [outer, inSize, inner]. */
export const RESAMPLE = defineCommand("Resample", {
  x: "in",
  y: "out",
  taps: "in",
  width: "i32",
  outer: "i32",
  inSize: "i32",
  outSize: "i32",
  inner: "i32",
});

/** Spreads gradients back over the taps. The dtypes are float32 or float64, and never narrow. */
export const RESIZE_GRADIENT = defineCommand("ResizeGradient", {
  ...PICTURES,
  rows: "in",
  columns: "in",
  rowWidth: "i32",
  columnWidth: "i32",
  fromDtype: "dtype",
  toDtype: "dtype",
});

/**
 * `crops` reads the images in x. The gradients read `grads`, and `boxesGradient` the images too.
 * Fails with a bad image index, or with position -1 for a box that is not finite.
 */
export const CROP_AND_RESIZE = defineCommand("CropAndResize", {
  ...PICTURES,
  result: ["crops", "imageGradient", "boxesGradient"],
  grads: "in?",
  boxes: "in",
  indices: "in",
  count: "i32",
  isNearest: "i32",
  fill: "f32",
  isWide: "i32",
});

/** If `isNearest`, any dtype is copied, `elementBytes` at a time. Otherwise it is float32. */
export const PROJECT = defineCommand("Project", {
  ...PICTURES,
  transforms: "in",
  transformStride: "i32",
  fill: "in",
  edge: ["constant", "reflect", "wrap", "nearest"],
  isNearest: "i32",
  elementBytes: "i32",
});

/** `amount` is the hue's shift or the saturation's factor. */
export const RECOLOR = defineCommand("Recolor", {
  x: "in",
  y: "out",
  pixels: "i32",
  change: ["toHsv", "toRgb", "hue", "saturation"],
  amount: "in?",
  isWide: "i32",
});

/** `candidates` is room for three words a box. Fails with position 0 (IoU) or 1 (sigma). */
export const SUPPRESSION = {
  boxes: "in",
  scores: "in",
  iouThreshold: "in",
  scoreThreshold: "in",
  candidates: "out",
  count: "i32",
  limit: "i32",
  keptScores: "out",
  keptCount: "out",
} as const;

/** The outputs are padded with zeros to `limit`. */
export const SUPPRESS = defineCommand("Suppress", {
  ...SUPPRESSION,
  sigma: "in?",
  keptIndices: "out",
});

/**
 * `limit` is for each class, and at most `count`. `candidates` has room for `count` boxes and then
 * `limit` for each class, and `indices` for `limit` words.
 */
export const SUPPRESS_CLASSES = defineCommand("SuppressClasses", {
  ...SUPPRESSION,
  indices: "out",
  images: "i32",
  classes: "i32",
  boxesPerAnchor: "i32",
  total: "i32",
  clips: "i32",
  keptBoxes: "out",
  keptClasses: "out",
});
