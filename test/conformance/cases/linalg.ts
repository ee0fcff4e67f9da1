import type { DType, OpAttrs } from "@tfn/core";
import type { Case, Generator, Input, ProgramCase } from "../case.ts";

const tolerance = "factorization";
const error = "INVALID_ARGUMENT";
const DTYPES: DType[] = ["float32", "float64", "complex64", "complex128"];

/** Well conditioned: a heavy diagonal, moved `turn` columns along so that rows must be swapped. */
function dominant(dtype: DType, batch: number[], n: number, turn: number): Input {
  const parts = dtype.startsWith("complex") ? 2 : 1;
  const length = batch.reduce((a, b) => a * b, n * n * parts);
  const values = Array.from({ length }, (_, index) => {
    const at = Math.floor(index / parts);
    if (at % n !== (Math.floor(at / n) + turn) % n) return Math.sin(index * index + n) / n;
    return index % parts ? 0 : 2 + Math.cos(index) / 2;
  });
  return { dtype, shape: [...batch, n, n], values };
}

function ofSquares(
  dtype: DType,
  batch: number[],
  n: number,
  width: number,
  adjoint: boolean,
): Case[] {
  const [upright, turned] = [0, 1].map((turn) => dominant(dtype, batch, n, turn));
  const rhs = { dtype, shape: [...batch, n, width] };
  const list: Case[] = [
    { op: "Cholesky", inputs: [upright] },
    ...["Lu", "MatrixDeterminant", "LogMatrixDeterminant"].map((op) => ({ op, inputs: [turned] })),
    { op: "MatrixInverse", inputs: [turned], attrs: { adjoint } },
    { op: "MatrixSolve", inputs: [turned, rhs], attrs: { adjoint } },
    ...[true, false].map((lower) => ({
      op: "MatrixTriangularSolve",
      inputs: [upright, rhs],
      attrs: { adjoint, lower },
    })),
  ];
  return list.map((item) => ({ ...item, tolerance }));
}

const qr = (shape: number[], full_matrices: boolean): Case => ({
  op: "Qr",
  inputs: [{ shape }],
  attrs: { full_matrices },
  tolerance,
});

/** libtensorflow leaves the outputs that were not asked for uninitialised. */
const valuesOnly = (op: string, shape: number[], attrs: OpAttrs): ProgramCase => ({
  name: `${op} of [${shape}] without vectors`,
  inputs: [{ shape }],
  dtypes: DTYPES,
  tolerance,
  program: (tfn, a) => tfn.executeOp(op, [a], attrs)[0],
});

/** Vectors are unique only up to a phase, so these compare what they multiply back to. */
const rebuilt = (
  op: "Svd" | "SelfAdjointEigV2",
  input: Input,
  full_matrices = false,
): ProgramCase => ({
  name: `${op} of [${input.shape}] multiplies back${full_matrices ? ", in full" : ""}`,
  inputs: [input],
  dtypes: DTYPES,
  tolerance,
  program(tfn, a) {
    const [values, u, v = u] = tfn.executeOp(op, [a], op === "Svd" ? { full_matrices } : {});
    const run = (name: string, ...inputs: Parameters<typeof tfn.executeOp>[1]) =>
      tfn.executeOp(name, inputs)[0];
    const thin = (x: typeof u) =>
      run(
        "Slice",
        x,
        x.shape.map(() => 0),
        x.shape.with(-1, values.shape.at(-1) as number),
      );
    const scaled = run("Mul", thin(u), run("ExpandDims", values, -2));
    return [
      values,
      ...tfn.executeOp("BatchMatMulV2", [scaled, thin(v)], { adj_y: true }),
      ...[u, v].flatMap((x) => tfn.executeOp("BatchMatMulV2", [x, x], { adj_x: true })),
    ];
  },
});

const SINGULAR = { shape: [2, 2], values: [1, 2, 2, 4] };
const RANK_ONE = { shape: [3, 3], values: [1, 2, 3, 2, 4, 6, 3, 6, 9] };

export const cases: (Case | ProgramCase)[] = [
  ...DTYPES.flatMap((dtype): Case[] => [
    ...ofSquares(dtype, [2], 5, 3, false),
    ...ofSquares(dtype, [], 18, 1, true),
    ...ofSquares(dtype, [2], 0, 2, false),
    {
      op: "MatrixTriangularSolve",
      inputs: [dominant(dtype, [2, 1], 3, 0), { dtype, shape: [4, 3, 2] }],
      tolerance,
    },
  ]),
  { op: "MatrixInverse", inputs: [dominant("float16", [], 3, 1)], tolerance },
  ...[
    [2, 5, 3],
    [3, 6],
    [1, 1],
    [3, 0],
  ].flatMap((shape) => [true, false].map((full) => qr(shape, full))),
  ...[
    [2, 6, 4],
    [3, 7],
  ].flatMap((shape) => [true, false].map((full) => rebuilt("Svd", { shape }, full))),
  ...(["Svd", "SelfAdjointEigV2"] as const).flatMap((op) =>
    [{ shape: [2, 9, 9] }, RANK_ONE, { shape: [2, 2], values: [0, 0, 0, 0] }].map((input) =>
      rebuilt(op, input),
    ),
  ),
  ...[
    [2, 5, 3],
    [3, 6],
    [0, 2, 2],
  ].map((shape) => valuesOnly("Svd", shape, { compute_uv: false })),
  valuesOnly("SelfAdjointEigV2", [2, 7, 7], { compute_v: false }),
  // With one entry there is no sign to choose.
  ...["Svd", "SelfAdjointEigV2"].map(
    (op): Case => ({ op, inputs: [{ shape: [1, 1], values: [3] }], tolerance }),
  ),
  ...[NaN, Infinity].map(
    (wild): Case => ({
      op: "MatrixDeterminant",
      inputs: [
        {
          values: [
            [wild, 1],
            [2, 3],
          ],
        },
      ],
      dtypes: ["float32", "float64"],
    }),
  ),
  ...[NaN, -Infinity].map(
    (wild): Case => ({
      op: "LogMatrixDeterminant",
      inputs: [
        {
          values: [
            [wild, 1],
            [2, 3],
          ],
        },
      ],
      dtypes: ["float32"],
    }),
  ),
  { op: "MatrixDeterminant", inputs: [SINGULAR], tolerance },
  { op: "LogMatrixDeterminant", inputs: [SINGULAR], tolerance },
  {
    name: "Cholesky of an indefinite matrix is NaN on and below the diagonal",
    inputs: [{ shape: [2, 2], values: [1, 2, 2, 1] }],
    program: (tfn, a) => tfn.linalg.bandPart(tfn.linalg.cholesky(a), -1, 0),
  },
  ...["MatrixInverse", "Lu"].map((op) => ({ op, inputs: [SINGULAR], error })),
  { op: "MatrixSolve", inputs: [SINGULAR, { shape: [2, 1] }], error },
  { op: "MatrixSolve", inputs: [{ shape: [2, 2] }, { shape: [3, 1] }], error },
  { op: "Cholesky", inputs: [{ shape: [2, 3] }], error },
  { op: "Cross", inputs: [{ shape: [2, 4, 3] }, { shape: [2, 4, 3] }], tolerance: "accumulated" },
  { op: "Cross", inputs: [{ shape: [2] }, { shape: [2] }], error },
];

export const generators: Generator[] = [
  (draw) => {
    const batch = Array.from({ length: draw.int(0, 2) }, () => draw.int(0, 3));
    return draw.pick(ofSquares(draw.pick(DTYPES), batch, draw.size(20), draw.size(9), draw.bool()));
  },
  // TensorFlow factors float16 in float16, where rounding can flip a small pivot and so a column.
  (draw) => ({
    ...qr([draw.int(0, 2), draw.size(12), draw.size(12)], draw.bool()),
    dtypes: DTYPES,
  }),
  (draw) => {
    const input = { shape: [...draw.shape(0, 3), 3] };
    return { op: "Cross", inputs: [input, input], tolerance: "accumulated" };
  },
];
