/** The sparse, set and ragged ops that a page loads on demand. */
import type { Case, Draw, Generator, Input } from "../case.ts";
import { ints } from "../case.ts";
import { drawSplits, INVALID, longs, text, times } from "./host/helpers.ts";

/** The entries at these row-major positions. */
function sparse(shape: number[], positions: number[], values: Input = {}): Input[] {
  const pointAt = (position: number) =>
    shape.map((size, axis) => Math.floor(position / sizeOf(shape.slice(axis + 1))) % size);
  return [
    longs(positions.flatMap(pointAt), [positions.length, shape.length]),
    { shape: [positions.length], ...values },
    longs(shape),
  ];
}

const sizeOf = (shape: number[]) => shape.reduce((size, length) => size * length, 1);
const drawShape = (draw: Draw, least: number) => times(draw.int(least, 3), () => draw.int(1, 4));
const drawSparse = (draw: Draw, shape: number[], values?: Input) =>
  sparse(
    shape,
    times(sizeOf(shape), (at) => at).filter(() => draw.bool()),
    values,
  );

const [A, B] = [sparse([2, 2, 3], [0, 2, 3, 4, 11]), sparse([2, 2, 3], [1, 2, 4, 9])];
const FEW: Input = { range: [0, 4] };
const OPERATIONS = ["a-b", "b-a", "intersection", "union"];
const REDUCTIONS = ["SparseReduceMax", "SparseReduceMaxSparse", "SparseReduceSumSparse"];

const arithmetic: Case[] = [
  {
    op: "SparseAdd",
    inputs: [...A, ...B, { dtype: "float32", values: 0 }],
    dtypes: ["float32", "complex64"],
  },
  { op: "SparseAdd", inputs: [...A, ...B, { values: 2 }] },
  {
    op: "SparseAdd",
    inputs: [...A, ...B, { dtype: "float64", values: 3 }],
    dtypes: ["complex128"],
  },
  {
    op: "SparseAdd",
    inputs: [...A, ...sparse([2, 2, 4], [1]), { values: 0 }],
    dtypes: ["float32"],
    error: INVALID,
  },
  ...["Maximum", "Minimum"].map((kind) => ({ op: `SparseSparse${kind}`, inputs: [...A, ...B] })),
  ...[A, sparse([3, 3], [7, 0, 6, 2])].map(
    (inputs): Case => ({ op: "SparseSoftmax", inputs, tolerance: "transcendental" }),
  ),
  ...REDUCTIONS.flatMap((op) =>
    [[-1], [0, 2], [0, 1, 2]].map(
      (axes, at): Case => ({
        op,
        inputs: [...A, ints(axes)],
        attrs: { keep_dims: at > 0 },
        tolerance: "accumulated",
      }),
    ),
  ),
  {
    op: "SparseMatMul",
    inputs: [{ shape: [3, 2] }, { shape: [3, 4] }],
    attrs: { transpose_a: true },
    tolerance: "accumulated",
  },
];

const sets: Case[] = [
  ...OPERATIONS.flatMap((set_operation): Case[] => {
    const [attrs, dense] = [{ set_operation }, { shape: [2, 2, 4], ...FEW }];
    const [a, b] = [A, B].map((set) => set.with(1, { ...set[1], ...FEW }));
    return [
      { op: "DenseToDenseSetOperation", inputs: [dense, { shape: [2, 2, 3], ...FEW }], attrs },
      { op: "DenseToSparseSetOperation", inputs: [dense, ...b], attrs },
      { op: "SparseToSparseSetOperation", inputs: [...a, ...b], attrs },
    ];
  }),
  { op: "SetSize", inputs: A },
  { op: "SetSize", inputs: sparse([2, 2], [3, 0]), error: INVALID },
  ...[true, false].map((normalize) => ({
    op: "EditDistance",
    inputs: [...sparse([4, 3], [0, 1, 2, 3], FEW), ...sparse([3, 4], [0, 1, 8, 9], FEW)],
    attrs: { normalize },
  })),
];

const BINS: Input = { ...FEW, dtype: "int64" };

const counts = [{}, { binary_output: true }, { minlength: 9 }, { maxlength: 2 }].flatMap(
  (options, at): Case[] => {
    const attrs = { binary_output: false, ...options };
    const weights = (...shape: number[]): Input => ({
      shape: at % 2 ? [0] : shape,
      range: [0, 4],
    });
    return [
      { op: "DenseCountSparseOutput", inputs: [{ shape: [7], ...BINS }, weights(7)], attrs },
      { op: "DenseCountSparseOutput", inputs: [{ shape: [2, 5], ...BINS }, weights(2, 5)], attrs },
      {
        op: "SparseCountSparseOutput",
        inputs: [...sparse([3, 3], [0, 1, 2, 7], BINS), weights(4)],
        attrs,
      },
      {
        op: "RaggedCountSparseOutput",
        inputs: [longs([0, 4, 4, 6]), { shape: [6], ...BINS }, weights(6)],
        attrs,
      },
    ].map((testCase) => ({ ...testCase, tolerance: "accumulated" }));
  },
);

const cross = (isHashed: boolean, splits: number[], input_order: string): Case => {
  const rows = splits.length - 1;
  const [indices, values, shape] = sparse([rows, 2], [0, 1], { dtype: "int64" });
  return {
    op: "RaggedCross",
    inputs: [
      [{ dtype: "string", shape: [splits[rows]] }],
      [ints(splits)],
      [indices],
      [values],
      [shape],
      [{ dtype: "int64", shape: [rows, 2] }],
    ],
    attrs: {
      input_order,
      hashed_output: isHashed,
      num_buckets: isHashed ? 1000 : 0,
      hash_key: 956888297470,
      out_values_type: isHashed ? "int64" : "string",
      out_row_splits_type: "int32",
    },
  };
};

export const cases: Case[] = [
  ...arithmetic,
  ...sets,
  ...counts,
  cross(true, [0, 2, 3], "DRS"),
  cross(false, [0, 2, 2], "SDR"),
  {
    op: "RaggedFillEmptyRows",
    inputs: [longs([1, 1, 3]), { shape: [3] }, longs(5), { shape: [] }],
  },
  {
    op: "RaggedFillEmptyRows",
    inputs: [longs([5]), text(["a"]), longs(5), text("")],
    error: INVALID,
  },
];

const dtypes = ["float32"] as const;

export const generators: Generator[] = [
  (draw) => {
    const shape = drawShape(draw, 1);
    const operands = [...drawSparse(draw, shape), ...drawSparse(draw, shape)];
    return { op: "SparseAdd", inputs: [...operands, { values: draw.int(0, 2) }], dtypes };
  },
  (draw) => {
    const shape = drawShape(draw, 1);
    return {
      op: draw.pick(REDUCTIONS),
      inputs: [...drawSparse(draw, shape), ints([draw.int(-shape.length, shape.length - 1)])],
      attrs: { keep_dims: shape.length === 1 || draw.bool() },
      tolerance: "accumulated",
      dtypes,
    };
  },
  (draw) => {
    const shape = drawShape(draw, 2);
    const inputs = [shape, shape.with(-1, 5)].flatMap((own) => drawSparse(draw, own, FEW));
    const [op, attrs] = draw.pick([
      ["SparseToSparseSetOperation", { set_operation: draw.pick(OPERATIONS) }],
      ["EditDistance", { normalize: draw.bool() }],
    ] as const);
    return { op, inputs, attrs, dtypes: [draw.pick(["int64", "string"] as const)] };
  },
  (draw) => cross(draw.bool(), drawSplits(draw, draw.int(1, 4)), draw.pick(["RSD", "DSR", "SRD"])),
];
