/** The remaining ops that a page loads on demand. */
import { executeOp } from "@tfn/core";
import { op } from "@tfn/core/internal";
import { type AnyCase, type Case, type Generator, type Input, ints } from "../case.ts";
import { DATA_TYPES } from "../variant.ts";
import { INVALID, longs, program, text, times } from "./host/helpers.ts";

const shaped = (...shapes: number[][]): Input[] =>
  shapes.map((shape) => ({ shape, range: [-1, 1] }));
const alphas: Input = { values: [0.3, 1, 2.5, 40] };
const unsigned = (...values: bigint[]): Input => ({ dtype: "uint64", values });

const gamma: AnyCase[] = [
  { op: "StatelessRandomGammaV2", inputs: [ints([9, 4]), longs([1, 2]), alphas] },
  {
    op: "StatelessRandomGammaV3",
    inputs: [
      ints([9, 4]),
      unsigned(2n ** 63n + 5n),
      unsigned(2n ** 64n - 300n, 7n),
      ints(1),
      alphas,
    ],
  },
  { op: "StatelessRandomGammaV2", inputs: [ints([4, 3]), longs([1, 2]), alphas], error: INVALID },
].map((testCase) => ({ ...testCase, tolerance: "transcendental" }));

const ctcLoss = (labels: number[][], lengths: number[], attrs = {}): Case => ({
  op: "CTCLoss",
  inputs: [
    { shape: [6, labels.length, 4] },
    longs(
      labels.flatMap((row, at) => row.flatMap((_, column) => [at, column])),
      [labels.flat().length, 2],
    ),
    ints(labels.flat()),
    ints(lengths),
  ],
  attrs,
  tolerance: "accumulated",
});

const stacks = program(
  "StackV2",
  [[2], [3]],
  (a, b) => {
    const stack = op("StackV2", [-1], { elem_type: a.dtype });
    for (const item of [a, b]) op("StackPushV2", [stack, item]);
    return times(2, () => op("StackPopV2", [stack], { elem_type: a.dtype }));
  },
  { dtypes: DATA_TYPES },
);

const arrayGradients = program("TensorArrayGradV3 adds up, and reads zeros", [[2], [3]], (a, b) => {
  const [array, flow] = executeOp("TensorArrayV3", [2], { dtype: "float32" });
  for (const [at, item] of [a, b].entries()) op("TensorArrayWriteV3", [array, at, item, flow]);
  const gradients = () => op("TensorArrayGradV3", [array, flow], { source: "gradients" });
  times(2, () => op("TensorArrayWriteV3", [gradients(), 0, a, flow]));
  return times(2, (at) => op("TensorArrayReadV3", [gradients(), at, flow], { dtype: "float32" }));
});

const boxes: Input = {
  dtype: "float32",
  values: [0.1, 0.2, 0.7, 0.9, -0.5, 0.5, 0.5, 2, 0.9, 0, 0.1, 1],
  shape: [1, 3, 4],
};

export const cases: AnyCase[] = [
  ...gamma,
  {
    name: "RandomGamma has the mean that its alpha says",
    inputs: [{ values: [1, 3] }],
    dtypes: ["float16", "float32", "float64"],
    program: (tfn, alpha) =>
      tfn.round(tfn.mean(tfn.cast(op("RandomGamma", [[4000], alpha], { seed: 5 }), "float32"), 0)),
    expected: [[1, 3]],
  },
  ...[{}, { ctc_merge_repeated: false }, { preprocess_collapse_repeated: true }].map((attrs) =>
    ctcLoss([[0, 1, 1], [2]], [6, 3], attrs),
  ),
  ctcLoss([[0, 1, 2], [2]], [2, 3], { ignore_longer_outputs_than_inputs: true }),
  { ...ctcLoss([[0, 1, 2]], [2]), error: INVALID },
  ...[true, false].map(
    (use_peephole): Case => ({
      op: "LSTMBlockCell",
      inputs: shaped([2, 3], [2, 4], [2, 4], [7, 16], [4], [4], [4], [16]),
      attrs: { use_peephole, cell_clip: 0.5 },
      tolerance: "accumulated",
    }),
  ),
  {
    op: "GRUBlockCell",
    inputs: shaped([2, 3], [2, 4], [7, 8], [7, 4], [8], [4]),
    tolerance: "accumulated",
  },
  stacks,
  arrayGradients,
  ...[[], [0, 2], [2, 3]].map((shape): AnyCase => ({ op: "SerializeTensor", inputs: [{ shape }] })),
  {
    name: "ParseTensor undoes SerializeTensor",
    inputs: [{ shape: [2, 3] }, { shape: [0, 2] }],
    dtypes: DATA_TYPES,
    program: (_, ...xs) =>
      xs.map((x) => op("ParseTensor", [op("SerializeTensor", [x])], { out_type: x.dtype })),
  },
  {
    op: "ParseTensor",
    // A float32 [2], with one value that repeats.
    inputs: [text(Uint8Array.of(8, 1, 18, 4, 18, 2, 8, 2, 42, 4, 0, 0, 128, 63), [])],
    attrs: { out_type: "float32" },
  },
  { op: "ParseTensor", inputs: [text("tensor")], attrs: { out_type: "$T" }, error: INVALID },
  {
    op: "UnicodeScript",
    inputs: [ints([-1, 0x110000, 0xd800, ...[..."a 1é́Жあ世한ع😀𐔀"].map((c) => c.codePointAt(0)!)])],
  },
  ...[1, 2, 6].map(
    (size): Case => ({
      op: "TridiagonalSolve",
      inputs: [{ shape: [2, 3, size] }, { shape: [2, size, 3] }],
      tolerance: "factorization",
    }),
  ),
  ...[
    [4, 1, 1, 3],
    [4, 1, -2, 3],
    [2, 0, 0, 0],
  ].map(
    (values): Case => ({
      op: "MatrixSquareRoot",
      inputs: [{ values, shape: [1, 2, 2] }],
      tolerance: "factorization",
    }),
  ),
  ...[1, 3, 4].map((depth) => ({
    op: "DrawBoundingBoxes",
    inputs: [{ shape: [1, 9, 7, depth] }, boxes],
  })),
  {
    op: "DrawBoundingBoxesV2",
    inputs: [{ shape: [1, 9, 7, 3] }, boxes, { dtype: "float32", shape: [2, 4] }],
  },
  ...["SAME", "VALID"].map((padding) => ({
    op: "ExtractVolumePatches",
    inputs: [{ shape: [2, 4, 3, 5, 2] }],
    attrs: { ksizes: [1, 3, 2, 2, 1], strides: [1, 2, 1, 3, 1], padding },
  })),
  // Native runs our code for these too, so the results are stated.
  ...Object.entries({ Update: [5, 2, 4], Add: [6, 2, 7], Sub: [-4, 2, -1] }).map(
    ([kind, sums]) => ({
      op: `Inplace${kind}`,
      inputs: [{ values: [1, 2, 3] }, ints([2, -3]), { values: [4, 5] }],
      expected: [sums],
    }),
  ),
  ...[true, false].map((is_max_k) => ({
    op: "ApproxTopK",
    inputs: [{ values: [3, 1, -2, 5, 4, 0], shape: [3, 2] }],
    attrs: { k: 1, reduction_dimension: Number(is_max_k), is_max_k },
    expected: is_max_k
      ? [
          [3, 5, 4],
          [0, 1, 0],
        ]
      : [
          [-2, 0],
          [1, 2],
        ],
  })),
];

export const generators: Generator[] = [
  (draw) =>
    ctcLoss(
      times(2, () => times(draw.int(1, 3), () => draw.int(0, 2))),
      times(2, () => draw.int(5, 6)),
      { ctc_merge_repeated: draw.bool(), preprocess_collapse_repeated: draw.bool() },
    ),
  (draw) => ({
    op: "StatelessRandomGammaV2",
    inputs: [
      ints([draw.size(40), 3]),
      longs([draw.int(0, 1e6), 1]),
      { shape: [3], range: [0.1, 9] },
    ],
    dtypes: ["float32"],
    tolerance: "transcendental",
  }),
];
