import { type Case, type Draw, type Generator, type Input, ints } from "../case.ts";
import { drawSplits, INVALID, longs, text, times } from "./host/helpers.ts";

type Sparse = [indices: Input, values: Input, shape: Input];

const sparse = (points: number[][], shape: number[], values: Input = {}): Sparse => [
  longs(points.flat(), [points.length, shape.length]),
  { shape: [points.length], ...values },
  longs(shape),
];
const lists = (...parts: Sparse[]): Input[][] =>
  [0, 1, 2].map((arg) => parts.map((part) => part[arg]));

const POINTS = [
  [0, 1],
  [0, 3],
  [2, 0],
  [3, 3],
];
const ORDERED = sparse(POINTS, [5, 4]);
const SHUFFLED = sparse(
  [
    [3, 3],
    [0, 3],
    [2, 0],
    [0, 1],
  ],
  [5, 4],
);
const OUTSIDE = sparse([[5, 0]], [5, 4]);
const SCALAR: Input = { shape: [] };
const summed = { tolerance: "accumulated" } as const;
const fails = { error: INVALID, dtypes: ["float32"] } as const;

const COLUMNS = [
  ...lists(
    sparse(POINTS, [4, 4], { dtype: "string" }),
    sparse(
      [
        [0, 0],
        [0, 1],
        [3, 0],
      ],
      [4, 2],
      { dtype: "int64", special: true },
    ),
  ),
  [text(undefined, [4, 2])],
];
const CROSS = { num_buckets: 0, hash_key: 0xdecafcaffe, internal_type: "int64" };
const SPLITS = longs([0, 2, 2, 5]);

export const cases: Case[] = [
  { op: "SparseToDense", inputs: [ORDERED[0], ORDERED[2], ORDERED[1], SCALAR] },
  {
    op: "SparseToDense",
    inputs: [ints([3, 1]), ints([5]), SCALAR, SCALAR],
    attrs: { validate_indices: false },
  },
  ...[SHUFFLED, OUTSIDE].map(([indices, values, shape]) => ({
    op: "SparseToDense",
    inputs: [indices, shape, values, SCALAR],
    ...fails,
  })),
  ...[ORDERED, SHUFFLED].map((input) => ({
    op: "SparseFillEmptyRows",
    inputs: [...input, SCALAR],
  })),
  { op: "SparseFillEmptyRows", inputs: [...OUTSIDE, SCALAR], ...fails },
  { op: "SparseReshape", inputs: [ORDERED[0], ORDERED[2], longs([2, -1, 5])] },
  {
    op: "SparseReshape",
    inputs: [longs([[1n, 2n ** 59n + 1n]]), longs([2n, 2n ** 60n]), longs([-1])],
  },
  { op: "SparseReshape", inputs: [ORDERED[0], ORDERED[2], longs([3, -1])], ...fails },
  { op: "SparseReorder", inputs: SHUFFLED },
  ...[0, -1].map((concat_dim) => ({
    op: "SparseConcat",
    inputs: lists(ORDERED, ORDERED),
    attrs: { concat_dim },
  })),
  { op: "SparseSlice", inputs: [...ORDERED, longs([0, 1]), longs([4, 9])] },
  { op: "SparseTensorDenseAdd", inputs: [...SHUFFLED, { shape: [5, 4] }] },
  { op: "SparseTensorDenseAdd", inputs: [...OUTSIDE, { shape: [5, 4] }], ...fails },
  { op: "SparseTensorDenseMatMul", inputs: [...SHUFFLED, { shape: [4, 3] }], ...summed },
  {
    op: "SparseTensorDenseMatMul",
    inputs: [...SHUFFLED, { shape: [3, 5] }],
    attrs: { adjoint_a: true, adjoint_b: true },
    ...summed,
  },
  { op: "SparseTensorDenseMatMul", inputs: [...OUTSIDE, { shape: [4, 3] }], ...fails },
  ...[[0], [-1], [0, 1]].map((axes) => ({
    op: "SparseReduceSum",
    inputs: [...SHUFFLED, ints(axes)],
    ...summed,
  })),
  ...[false, true].flatMap((flag) => [
    {
      op: "SparseCross",
      inputs: COLUMNS,
      attrs: { ...CROSS, hashed_output: flag, out_type: flag ? "int64" : "string" },
    },
    {
      op: "SparseCrossHashed",
      inputs: [...COLUMNS, longs(1000), { values: flag }, longs([7, -9])],
    },
    {
      op: "SparseBincount",
      inputs: [...sparse(POINTS, [5, 4], ints([1, 1, 7, 2])), ints(3), { shape: [flag ? 0 : 4] }],
      attrs: { binary_output: flag },
      ...summed,
    },
    {
      op: "RaggedBincount",
      inputs: [SPLITS, longs([1, 1, 0, 9, 2]), longs(3), { shape: [flag ? 0 : 5] }],
      attrs: { binary_output: flag },
      ...summed,
    },
  ]),
  { op: "SparseCrossV2", inputs: [...COLUMNS, text("×")] },

  ...[-1, [2, 4, -1]].map((shape) => ({
    op: "RaggedTensorToTensor",
    inputs: [longs(shape), { shape: [5, 2] }, { shape: [2] }, [SPLITS]],
    attrs: { row_partition_types: ["ROW_SPLITS"] },
  })),
  {
    op: "RaggedTensorToTensor",
    inputs: [longs([-1, 2]), { shape: [4] }, SCALAR, [longs(4), longs([0, 0, 0, 2])]],
    attrs: { row_partition_types: ["FIRST_DIM_SIZE", "VALUE_ROWIDS"] },
  },
  { op: "RaggedTensorToSparse", inputs: [[longs([0, 1, 3]), SPLITS], { shape: [5, 2] }] },
  { op: "RaggedTensorToSparse", inputs: [[longs([0, 3, 2])], { shape: [2] }], ...fails },
  {
    op: "RaggedRange",
    inputs: [{ values: [0, 5, 8, 0.5] }, { values: [3, 5, 1, 4] }, { values: [1, 1, -3, 1.1] }],
  },
  { op: "RaggedRange", inputs: [SCALAR, SCALAR, { values: 0 }], ...fails },
  {
    op: "RaggedGather",
    inputs: [
      [SPLITS],
      { shape: [5, 2] },
      ints([
        [2, 0],
        [1, 2],
      ]),
    ],
    attrs: { OUTPUT_RAGGED_RANK: 2 },
  },
  {
    op: "RaggedGather",
    inputs: [[SPLITS], { shape: [5] }, ints([3])],
    attrs: { OUTPUT_RAGGED_RANK: 1 },
    ...fails,
  },
];

const drawSizes = (draw: Draw, rank = draw.int(1, 3)) => times(rank, () => draw.int(0, 4));

/** Distinct points, in order unless shuffled. */
function drawSparse(draw: Draw, shape: number[], isShuffled = draw.bool(), values?: Input): Sparse {
  const all = shape.reduce<number[][]>(
    (points, size) => points.flatMap((point) => times(size, (at) => [...point, at])),
    [[]],
  );
  const points = all.filter(() => draw.int(0, 2) === 2);
  if (isShuffled) points.push(...points.splice(0, draw.int(0, points.length)).reverse());
  return sparse(points, shape, values);
}

/** Nested splits, and how many values they need. */
function drawRagged(draw: Draw): [Input[], number, number] {
  const rows = draw.int(0, 3);
  const levels = [drawSplits(draw, rows)];
  if (draw.bool()) levels.push(drawSplits(draw, levels[0].at(-1)!));
  return [levels.map((splits) => longs(splits)), levels.at(-1)!.at(-1)!, rows];
}

export const generators: Generator[] = [
  (draw) => {
    const shape = drawSizes(draw);
    const input = drawSparse(draw, shape);
    const [indices, values, denseShape] = input;
    const bounds = () => longs(drawSizes(draw, shape.length));
    return draw.pick<Case>([
      {
        op: "SparseToDense",
        inputs: [indices, denseShape, values, SCALAR],
        attrs: { validate_indices: draw.bool() },
      },
      { op: "SparseFillEmptyRows", inputs: [...input, SCALAR] },
      {
        op: "SparseReshape",
        inputs: [indices, denseShape, longs(times(draw.int(1, 3), () => draw.int(-1, 3)))],
      },
      { op: "SparseReorder", inputs: input },
      { op: "SparseSlice", inputs: [...input, bounds(), bounds()] },
      { op: "SparseTensorDenseAdd", inputs: [...input, { shape }] },
      {
        op: "SparseReduceSum",
        inputs: [...input, ints(times(draw.int(0, 2), () => draw.int(-2, 2)))],
        attrs: { keep_dims: draw.bool() },
        ...summed,
      },
    ]);
  },
  (draw) => {
    const shape = drawSizes(draw);
    const concat_dim = draw.int(-shape.length, shape.length - 1);
    const parts = times(draw.int(2, 3), () =>
      drawSparse(draw, shape.with(concat_dim, draw.int(0, 3)), false),
    );
    return { op: "SparseConcat", inputs: lists(...parts), attrs: { concat_dim } };
  },
  (draw) => {
    const [rows, inner, columns] = drawSizes(draw, 3);
    const [adjoint_a, adjoint_b] = [draw.bool(), draw.bool()];
    const inputs = [
      ...drawSparse(draw, adjoint_a ? [inner, rows] : [rows, inner]),
      { shape: adjoint_b ? [columns, inner] : [inner, columns] },
    ];
    return { op: "SparseTensorDenseMatMul", inputs, attrs: { adjoint_a, adjoint_b }, ...summed };
  },
  (draw) => {
    const rows = draw.int(0, 3);
    const dtype = () => draw.pick(["string", "int64"] as const);
    const columns = [
      ...lists(
        ...times(draw.int(0, 2), () => drawSparse(draw, [rows, 4], false, { dtype: dtype() })),
      ),
      times(draw.int(1, 2), () => ({ dtype: dtype(), shape: [rows, draw.int(0, 2)] })),
    ];
    const num_buckets = draw.pick([0, 7]);
    return draw.pick<Case>([
      {
        op: "SparseCross",
        inputs: columns,
        attrs: { ...CROSS, num_buckets, hashed_output: true, out_type: "int64" },
      },
      { op: "SparseCrossV2", inputs: [...columns, text("-")] },
      {
        op: "SparseCrossHashed",
        inputs: [...columns, longs(num_buckets), { values: draw.bool() }, longs(undefined, [2])],
      },
    ]);
  },
  (draw) => {
    const [nested, count, rows] = drawRagged(draw);
    const inner = times(draw.int(0, 1), () => draw.int(1, 3));
    const values = { shape: [count, ...inner] };
    const wanted = draw.bool()
      ? -1
      : [...times(nested.length + 1, () => draw.int(-1, 4)), ...inner];
    const indices = times(draw.int(0, 2), () => draw.int(1, 3));
    return draw.pick<Case>([
      {
        op: "RaggedTensorToTensor",
        inputs: [longs(wanted), values, SCALAR, nested],
        attrs: { row_partition_types: nested.map(() => "ROW_SPLITS") },
      },
      { op: "RaggedTensorToSparse", inputs: [nested, values] },
      {
        op: "RaggedGather",
        inputs: [
          nested,
          values,
          { dtype: "int32", shape: indices, range: [0, rows + draw.int(0, 1)] },
        ],
        attrs: { OUTPUT_RAGGED_RANK: nested.length + indices.length - 1 },
      },
    ]);
  },
  (draw) => {
    const rows = draw.int(0, 4);
    const rowIds = times(rows, (row) => times(draw.int(0, 3), () => row)).flat();
    return {
      op: "RaggedTensorToTensor",
      inputs: [
        longs([draw.int(-1, 4), draw.int(-1, 4)]),
        { shape: [rowIds.length] },
        SCALAR,
        [longs(rows), longs(rowIds)],
      ],
      attrs: { row_partition_types: ["FIRST_DIM_SIZE", "VALUE_ROWIDS"] },
    };
  },
  (draw) => {
    const rows = draw.int(0, 3);
    const input = (range: [number, number]): Input => ({ shape: draw.bool() ? [rows] : [], range });
    return {
      op: "RaggedRange",
      inputs: [
        input([-9, 9]),
        input([-9, 9]),
        input(
          draw.pick([
            [0.3, 4],
            [-4, -0.3],
          ]),
        ),
      ],
    };
  },
  (draw) => {
    const splits = drawSplits(draw, draw.int(1, 3));
    const count = splits.at(-1)!;
    return {
      op: "RaggedBincount",
      inputs: [
        longs(splits),
        { dtype: "int32", shape: [count], range: [0, 6] },
        ints(draw.int(0, 6)),
        { shape: [draw.bool() ? count : 0] },
      ],
      attrs: { binary_output: draw.bool() },
      ...summed,
    };
  },
];
