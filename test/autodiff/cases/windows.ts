import { add, fixed, long, of, single, x } from "./declare.ts";

const [same, valid] = [
  { strides: [1, 2, 2, 1], padding: "SAME" },
  { strides: [1, 1, 1, 1], padding: "VALID" },
];
const padded = { ...valid, padding: "EXPLICIT", explicit_paddings: [0, 0, 1, 0, 2, 1, 0, 0] };
for (const attrs of [same, valid, padded])
  add("Conv2D DepthwiseConv2dNative", () => [x([2, 5, 4, 2]), x([3, 2, 2, 3])], attrs);
for (const attrs of [same, valid, padded])
  add("Conv2D", () => [x([1, 7, 6, 2]), x([3, 2, 2, 2])], { ...attrs, dilations: [1, 2, 3, 1] });
add("Conv2D", () => [x([1, 4, 4, 4]), x([2, 2, 2, 6])], same);
add("Conv2D", () => [x([1, 4, 4, 3]), x([2, 2, 1, 6])], same);
add("Conv2DBackpropInput", () => [[1, 4, 4, 2], x([3, 3, 2, 3]), x([1, 2, 2, 3])], same);
add("Conv2DBackpropFilter", () => [x([1, 4, 4, 2]), [3, 3, 2, 3], x([1, 2, 2, 3])], same);
add(
  "DepthwiseConv2dNativeBackpropInput",
  () => [[1, 4, 4, 2], x([3, 3, 2, 2]), x([1, 2, 2, 4])],
  same,
);
add(
  "DepthwiseConv2dNativeBackpropFilter",
  () => [x([1, 4, 4, 2]), [3, 3, 2, 2], x([1, 2, 2, 4])],
  same,
);
const deep = { strides: [1, 2, 1, 1, 1], padding: "SAME" };
add("Conv3D", () => [x([1, 4, 3, 2, 2]), x([2, 2, 2, 2, 3])], deep);
add("Conv3DBackpropInputV2", () => [[1, 4, 3, 2, 2], x([2, 2, 2, 2, 3]), x([1, 2, 3, 2, 3])], deep);
add(
  "Conv3DBackpropFilterV2",
  () => [x([1, 4, 3, 2, 2]), [2, 2, 2, 2, 3], x([1, 2, 3, 2, 3])],
  deep,
);
add(
  "Dilation2D",
  () => [x([1, 4, 4, 2]), x([2, 2, 2], 0, 0.7)],
  { ...same, rates: [1, 1, 1, 1] },
  { once: true },
);
const pool = { ...same, ksize: [1, 3, 2, 1] };
add("MaxPool AvgPool MaxPoolWithArgmax", () => [x([2, 5, 4, 2])], pool);
add("MaxPoolV2", () => [x([1, 5, 4, 2]), pool.ksize, pool.strides], { padding: "SAME" });
add("AvgPoolGrad", () => [[1, 5, 4, 1], x([1, 3, 2, 1])], pool);
const pool3d = { ...deep, ksize: [1, 2, 2, 1, 1] };
add("MaxPool3D AvgPool3D", () => [x([1, 4, 3, 2, 1])], pool3d, single);
add("AvgPool3DGrad", () => [[1, 4, 3, 2, 1], x([1, 2, 3, 2, 1])], pool3d, single);
const pooled = (inner) => [
  fixed(of([1, ...inner, 4, 1], [1, 5, 7, 2])),
  fixed(of([1, ...inner, 2, 1], [5, 7])),
];
const pairs = (...inner) => ({
  ksize: [1, ...inner, 2, 1],
  strides: [1, ...inner, 2, 1],
  padding: "VALID",
});
for (const [suffix, width] of [
  ["Grad", 2],
  ["GradGrad", 4],
]) {
  add(`MaxPool${suffix}`, () => [...pooled([1]), x([1, 1, width, 1])], pairs(1));
  add(
    `MaxPool${suffix}V2`,
    () => [...pooled([1]), x([1, 1, width, 1]), pairs(1).ksize, pairs(1).strides],
    { padding: "VALID" },
  );
  add(`MaxPool3D${suffix}`, () => [...pooled([1, 1]), x([1, 1, 1, width, 1])], pairs(1, 1), single);
}
for (const include_batch_in_index of [false, true]) {
  const argmax = long(
    [[[[1], [2]]], [[[0], [3]]]].map((image, index) => [
      image[0].map(([at]) => [at + 4 * index * include_batch_in_index]),
    ]),
  );
  add(
    "MaxPoolGradWithArgmax",
    () => [fixed(of([2, 1, 4, 1], [1, 5, 7, 2, 5, 1, 2, 7])), x([2, 1, 2, 1]), argmax],
    { ...pairs(1), include_batch_in_index },
  );
}
