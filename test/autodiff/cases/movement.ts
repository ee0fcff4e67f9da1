import { add, int, list, long, sparse, typed, x, z } from "./declare.ts";

add("Reshape", () => [x([2, 3]), [3, -1]]);
add("ExpandDims", () => [x([2, 3]), 1]);
add("Squeeze", () => [x([2, 1])]);
add("BroadcastTo", () => [x([3, 1]), [2, 3, 2]]);
add("Fill", () => [[2, 2], x([])]);
add("LinSpace", () => [x([]), x([]), 4]);
add("Tile", () => [x([2, 1, 3]), [2, 3, 1]]);
add("Transpose ConjugateTranspose", () => [z([2, 3, 4]), [1, 2, 0]]);
add("Reverse", () => [x([2, 3]), typed("bool", [false, true])]);
add("ReverseV2", () => [x([2, 3]), [-1]]);
add("ReverseSequence", () => [x([2, 3]), long([2, 3])], { seq_dim: 1 });
add("MatrixBandPart", () => [x([3, 3]), 1, 0]);
add("Roll", () => [x([2, 4]), [1], [1]]);
add("SpaceToDepth DepthToSpace", () => [x([1, 2, 4, 4])], { block_size: 2 });
add(
  "SpaceToBatch BatchToSpace",
  () => [
    x([4, 2, 3, 1]),
    [
      [0, 0],
      [1, 0],
    ],
  ],
  { block_size: 2 },
);
add("SpaceToBatchND BatchToSpaceND", () => [x([2, 3, 2]), [2], [[0, 1]]]);
add("Diag DiagPart MatrixDiag MatrixDiagPart", () => [x([3, 3])]);
add("MatrixDiagV2 MatrixDiagV3", () => [x([2, 3]), [0, 1], 3, 3, x([])]);
add("MatrixDiagPartV2 MatrixDiagPartV3", () => [x([2, 3, 4]), [-1, 1], x([])]);
add("MatrixSetDiag", () => [x([2, 3]), x([2])]);
add("MatrixSetDiagV2 MatrixSetDiagV3", () => [x([3, 3]), x([2]), 1]);
add("Pack", () => [list(x([2, 3]), x([2, 3]))], { axis: -2 });
add("Unpack", () => [x([2, 3])], { axis: 1, num: 3 }, { outputs: [0, 2] });
add("ConcatV2", () => [list(x([2, 1]), x([2, 0]), x([2, 3])), -1]);
add("Concat", () => [0, list(x([1, 2]), x([2, 2]))]);
add("Split", () => [-1, x([2, 4])], { num_split: 2 }, { outputs: [1] });
add("SplitV", () => [x([4, 2]), [1, -1], 0], { num_split: 2 });
add("Slice", () => [x([3, 4]), [1, 1], [-1, 2]]);
add("StridedSlice", () => [x([3, 4]), [1, 3], [2, 0], [1, -2]], { shrink_axis_mask: 1 });
add("StridedSliceGrad", () => [[5], [0], [5], [2], x([3])]);
add("TensorStridedSliceUpdate", () => [x([5]), [0], [5], [2], x([3])]);
add("Pad", () => [
  x([2, 2]),
  [
    [1, 0],
    [1, 2],
  ],
]);
add("PadV2", () => [x([2]), [[1, 2]], x([])]);
for (const mode of ["REFLECT", "SYMMETRIC"])
  add("MirrorPad MirrorPadGrad", () => [x([7]), [[2, 1]]], { mode });
add("Gather", () => [x([3, 2]), [2, 0, 2]]);
add("GatherV2", () => [
  x([3, 2]),
  [
    [2, 0],
    [2, 2],
  ],
  0,
]);
add("GatherV2", () => [x([2, 3, 2]), 1, -2]);
add(
  "GatherV2",
  () => [
    x([2, 2, 3, 2]),
    [
      [2, 2],
      [0, 1],
    ],
    2,
  ],
  { batch_dims: 1 },
);
add("GatherNd", () => [
  x([2, 3, 2]),
  [
    [1, 2],
    [1, 2],
    [0, 0],
  ],
]);
add("ScatterNd", () => [[[1], [1], [0]], x([3, 2]), [3, 2]]);
add(
  "TensorScatterAdd TensorScatterSub TensorScatterMax TensorScatterMin ScatterNdNonAliasingAdd",
  () => [x([3, 2]), [[1], [1], [0]], x([3, 2])],
);
add("TensorScatterUpdate", () => [x([3, 2]), [[2], [0]], x([2, 2])]);
add("TopKV2", () => [x([2, 5]), 2]);
add("TopKV2", () => [x([5]), 3]);
add("OneHot", () => [[2, 0], 3, x([]), x([])]);
add("ExtractImagePatches", () => [x([1, 4, 4, 2])], {
  ksizes: [1, 2, 2, 1],
  strides: [1, 1, 2, 1],
  rates: [1, 2, 1, 1],
  padding: "SAME",
});
add("ExtractVolumePatches", () => [x([1, 3, 3, 2, 1])], {
  ksizes: [1, 2, 2, 1, 1],
  strides: [1, 1, 1, 1, 1],
  padding: "SAME",
});
add("DynamicPartition", () => [x([3, 2]), [1, 0, 1]], { num_partitions: 2 });
add("DynamicStitch ParallelDynamicStitch", () => [
  list(int([2, 0]), int([1])),
  list(x([2, 2]), x([1, 2])),
]);
add("SparseToDense", () => [[[1], [3]], [5], x([2]), x([])]);
add("StatelessShuffle", () => [x([4, 2]), typed("uint64", [1]), typed("uint64", [2, 3]), 1]);
add("Bincount DenseBincount", () => [[1, 5, 1, 0], 3, x([4])]);
add("DenseBincount", () => [
  [
    [1, 5],
    [1, 0],
  ],
  3,
  x([2, 2]),
]);
add("SparseReduceSum", () => [...sparse(), [-1]]);
add("SparseTensorDenseAdd", () => [...sparse(), x([3, 3])]);
add("SparseReorder", () => [
  long([
    [2, 0],
    [0, 1],
  ]),
  x([2]),
  long([3, 3]),
]);
add("SparseSlice", () => [...sparse(), long([1, 0]), long([2, 2])]);
add("SparseSplit", () => [long(0), ...sparse()], { num_split: 2 });
add("SparseConcat", () => [0, 1, 2].map((part) => list(sparse()[part], sparse()[part])), {
  concat_dim: 1,
});
add("SparseFillEmptyRows", () => [...sparse(), x([])]);
add("RaggedGather", () => [list(long([0, 1, 3])), x([3]), [1, 1, 0]], { OUTPUT_RAGGED_RANK: 1 });
add("RaggedTensorToSparse", () => [list(long([0, 1, 3])), x([3])]);
add("RaggedTensorToTensor", () => [long([2, 3]), x([3]), x([]), list(long([0, 1, 3]))], {
  row_partition_types: ["ROW_SPLITS"],
});
