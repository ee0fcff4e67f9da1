import { add, of, x, z } from "./declare.ts";

add("Sum Mean Max Min Prod EuclideanNorm", () => [x([2, 3, 2]), [-1, 0]]);
add("Sum Mean Max Prod", () => [x([2, 3]), 1], { keep_dims: true });
add("Sum Mean Prod", () => [x([0, 3]), 1]);
add("Sum Mean Prod", () => [z([2, 2]), 0]);
add("Prod", () => [of([2, 3], [0, 2, 3, 0, 0, 4]), 1], {}, { once: true });
add("Max", () => [of([4], [1, 3, 3, 2]), 0], {}, { inexact: true });
add("NthElement", () => [x([2, 4]), 1]);
for (const attrs of [
  {},
  { exclusive: true },
  { reverse: true },
  { exclusive: true, reverse: true },
]) {
  add("Cumsum Cumprod", () => [x([2, 4]), -1], attrs);
  add("Cumprod", () => [of([5], [2, 0, 3, 0, 4]), 0], attrs, { once: true });
  if (!attrs.exclusive) add("CumulativeLogsumexp", () => [x([4, 2]), 0], attrs, { once: true });
}
add("SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", () => [x([4, 2]), [0, 0, 2, 2]]);
add("UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd", () => [
  x([2, 2, 3]),
  [
    [1, -1],
    [0, 1],
  ],
  2,
]);
add(
  "UnsortedSegmentProd",
  () => [of([5], [0, 2, 0, 0, 3]), [0, 0, 1, 1, 1], 2],
  {},
  { once: true },
);
add("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", () => [
  x([4, 2]),
  [3, 0, 3],
  [0, 0, 2],
]);
add(
  "SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
  () => [x([4, 2]), [3, 0, 3], [0, 0, 2], 4],
);
