import { add, fixed, int, long, of, single, sparse, x } from "./declare.ts";

const small = (...shapes) => shapes.map((shape) => x(shape, -1, 1));
const cell = () => small([2, 2], [2, 2], [5, 8], [2], [2], [2], [8]);
const withPeepholes = { use_peephole: true, cell_clip: 0 };

// TensorFlow's gradients heed only the cell's state and its output.
add("BlockLSTM BlockLSTMV2", () => [long(3), ...small([3, 2, 3]), ...cell()], withPeepholes, {
  ...single,
  outputs: [1, 6],
});
add("LSTMBlockCell", () => [...small([2, 3]), ...cell()], withPeepholes, single);
add("GRUBlockCell", () => small([2, 3], [2, 2], [5, 4], [5, 2], [4], [2]), {}, single);

for (const shape of [[3, 3], [3, 1], [3]])
  add("SparseDenseCwiseAdd SparseDenseCwiseMul SparseDenseCwiseDiv", () => [
    ...sparse(),
    x(shape, 1, 3),
  ]);
const other = () => [
  long([
    [0, 0],
    [2, 2],
  ]),
  x([2]),
  long([3, 3]),
];
add("SparseAdd", () => [...sparse(), ...other(), fixed(of([], [0]))]);
add("SparseSparseMaximum SparseSparseMinimum", () => [...sparse(), ...other()]);
add("SparseSoftmax", sparse);
add("SparseReduceMax SparseReduceMaxSparse SparseReduceSumSparse", () => [...sparse(), [1]]);
add("SparseMatMul", () => small([3, 2], [3, 4]), { transpose_a: true }, single);
add("RaggedFillEmptyRows", () => [long([1, 1, 3]), x([3]), long(5), x([])]);

const range = () => [x([2, 3]), of([], [-1]), of([], [1.5])];
add(
  "QuantizeAndDequantizeV2 QuantizeAndDequantizeV4",
  range,
  { range_given: true },
  { inexact: true },
);
add("QuantizeAndDequantizeV3", () => [...range(), 4], {}, { inexact: true });

add(
  "CTCLoss",
  () => [
    x([4, 2, 3]),
    long([
      [0, 0],
      [0, 1],
      [1, 0],
    ]),
    [0, 1, 1],
    [4, 3],
  ],
  {},
  {
    ...single,
    outputs: [0],
    once: true,
  },
);
add("TridiagonalSolve", () => [of([3, 3], [1, -1, 7, 4, 5, 3, 9, 0.5, 2]), x([3, 2])]);
add("MatrixSquareRoot", () => [of([2, 2], [4, 1, -2, 3])]);
add("InplaceUpdate InplaceAdd InplaceSub", () => [x([3, 2]), int([2, 0]), x([2, 2])]);
add("ApproxTopK", () => [x([2, 4])], { k: 2 }, single);
