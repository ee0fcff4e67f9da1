import { add, fixed, of, single, x } from "./declare.ts";

add("Softmax LogSoftmax", () => [x([2, 2, 3])]);
add(
  "SoftmaxCrossEntropyWithLogits",
  () => [x([2, 3]), of([2, 3], [0.2, 0.3, 0.5, 0, 1, 0])],
  {},
  { outputs: [0], once: true },
);
add("SoftmaxCrossEntropyWithLogits", () => [
  x([2, 3]),
  fixed(of([2, 3], [0.2, 0.3, 0.5, 0, 1, 0])),
]);
add("SparseSoftmaxCrossEntropyWithLogits", () => [x([2, 3]), [2, 0]]);
const perChannel = () => [x([3], 0.5, 2), x([3]), fixed(x([3])), fixed(x([3], 0.5, 2))];
for (const is_training of [true, false]) {
  add(
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
    () => [x([2, 2, 2, 3]), ...perChannel()],
    { is_training },
    { ...single, outputs: [0] },
  );
}
add(
  "FusedBatchNormV3",
  () => [x([2, 2, 2, 3]), ...perChannel()],
  { exponential_avg_factor: 0.5 },
  { ...single, outputs: [0, 1, 2] },
);
const normGrad = () => [
  x([2, 2, 2, 3]),
  x([2, 2, 2, 3]),
  x([3]),
  fixed(x([3])),
  fixed(x([3], 0.5, 2)),
];
add(
  "FusedBatchNormGrad FusedBatchNormGradV2",
  normGrad,
  { is_training: false },
  { ...single, outputs: [0, 1, 2] },
);
add(
  "FusedBatchNormGradV3",
  () => [...normGrad(), fixed(x([]))],
  { is_training: false },
  { ...single, outputs: [0, 1, 2] },
);
add("LRN", () => [x([1, 2, 1, 5])], { depth_radius: 1, alpha: 0.5, beta: 0.75 }, single);
