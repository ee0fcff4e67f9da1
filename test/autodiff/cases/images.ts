import { add, fixed, of, single, x } from "./declare.ts";

for (const attrs of [{}, { half_pixel_centers: true }, { align_corners: true }]) {
  add(
    "ResizeBilinear ResizeBicubic ResizeNearestNeighbor",
    () => [x([1, 3, 4, 2]), [5, 3]],
    attrs,
    single,
  );
}
add("ResizeNearestNeighbor", () => [x([1, 3, 4, 2]), [5, 3]]);
add("ResizeArea", () => [x([2, 5, 4, 2]), [3, 6]], {}, single);
add(
  "ResizeBilinearGrad ResizeBicubicGrad",
  () => [x([1, 5, 3, 1]), fixed(x([1, 3, 4, 1]))],
  {},
  single,
);
add("ResizeNearestNeighborGrad", () => [x([1, 5, 3, 1]), [3, 4]]);
const placement = () => [fixed(of([2], [1.5, 0.75])), fixed(of([2], [0.25, 0]))];
add("ScaleAndTranslate", () => [x([1, 4, 4, 1]), [6, 3], ...placement()], {}, single);
add(
  "ScaleAndTranslateGrad",
  () => [x([1, 6, 3, 1]), fixed(x([1, 4, 4, 1])), ...placement()],
  {},
  single,
);
const boxes = () => of([2, 4], [0.1, 0.15, 0.8, 0.9, 0.4, 0.2, 0.9, 0.55]);
add(
  "CropAndResize",
  () => [x([2, 4, 4, 2]), boxes(), [1, 0], [2, 2]],
  {},
  { ...single, once: true },
);
add(
  "CropAndResize",
  () => [x([2, 4, 4, 2]), fixed(boxes()), [1, 0], [2, 2]],
  { method: "nearest" },
  single,
);
add(
  "CropAndResizeGradImage",
  () => [x([2, 2, 2, 1]), boxes(), [1, 0], [2, 4, 4, 1]],
  { T: "float32" },
  { ...single, once: true },
);
const warp = () => [
  x([2, 4, 5, 2]),
  fixed(of([1, 8], [0.8, 0.3, -0.6, -0.2, 1.1, 0.4, 0.01, 0])),
  [5, 4],
];
add("ImageProjectiveTransformV2", warp, { interpolation: "NEAREST" }, single);
for (const fill_mode of ["CONSTANT", "REFLECT", "WRAP", "NEAREST"]) {
  add(
    "ImageProjectiveTransformV3",
    () => [...warp(), x([])],
    { interpolation: "BILINEAR", fill_mode },
    single,
  );
}
const pixels = () => of([1, 3, 3], [0.8, 0.3, 0.5, 0.2, 0.7, 0.4, 0.55, 0.25, 0.9]);
add("RGBToHSV HSVToRGB", () => [pixels()]);
add("AdjustHue AdjustSaturation", () => [pixels(), of([], [0.35])], {}, single);
add("AdjustContrastv2", () => [x([2, 2, 2, 3]), x([])], {}, single);
