import type { Case, Draw, Generator, Input, ProgramCase } from "../case.ts";

const tolerance = "accumulated";
const dtypes = ["float32"] as const;
const shaped = (...shapes: number[][]): Input[] => shapes.map((shape) => ({ shape }));

const matMul = (m: number, k: number, n: number, flipA = false, flipB = false): Case => ({
  op: "MatMul",
  inputs: shaped(flipA ? [k, m] : [m, k], flipB ? [n, k] : [k, n]),
  attrs: { transpose_a: flipA, transpose_b: flipB },
  tolerance,
});

const einsum = (equation: string, ...shapes: number[][]): Case => ({
  op: "Einsum",
  inputs: [shaped(...shapes)],
  attrs: { equation },
  tolerance,
});

const error = "INVALID_ARGUMENT";

/** Around the edges of register tiles, panels and cache blocks, and the paths for few rows. */
const SIZES = [
  [1, 1, 1],
  [1, 70, 130],
  [2, 33, 67],
  [5, 200, 41],
  [7, 9, 3],
  [13, 515, 9],
  [49, 17, 65],
  [60, 520, 140],
  [31, 40, 1],
];

/** Masks of keys, of every score, and none. */
const attention = (mask?: number[]): ProgramCase => ({
  name: `attention with the mask [${mask ?? ""}]`,
  inputs: shaped([2, 29, 3, 5], [2, 19, 3, 5], [2, 19, 3, 7], mask ?? []),
  program: ({ raw }, q, k, v, added) => {
    const scores = raw.Einsum({ inputs: [k, q], equation: "aecd,abcd->acbe" });
    const scaled = mask?.length === 4 && mask[1] > 1 ? scores : raw.RealDiv({ x: scores, y: 8 });
    const weights = raw.Softmax({ logits: mask ? raw.AddV2({ x: added, y: scaled }) : scaled });
    return raw.Einsum({ inputs: [weights, v], equation: "acbe,aecd->abcd" });
  },
});

const programs: ProgramCase[] = [
  ...[undefined, [2, 1, 1, 19], [29, 19], [29, 1], [2, 3, 29, 19]].map(attention),
  ...[true, false].map(
    (selects): ProgramCase => ({
      name: `attention that ${selects ? "selects" : "shifts"} keys`,
      inputs: shaped([3, 11, 2], [3, 2, 21], [3, 21, 7], [21]),
      program: (tfn, q, k, v, mask) => {
        const scores = tfn.matMul(q, k);
        const logits = selects
          ? tfn.where(tfn.greater(mask, 0), scores, -1e9)
          : tfn.add(scores, mask);
        return tfn.matMul(tfn.softmax(logits), v);
      },
    }),
  ),
  {
    name: "an unrolled recurrence",
    inputs: shaped([2, 3, 5]),
    constants: shaped([4, 5], [4, 4]),
    program: (tfn, sequence, w, u) =>
      tfn
        .unstack(sequence, 1)
        .map((x) => tfn.matMul(x, w, false, true))
        .reduce((state, x) => tfn.add(x, tfn.matMul(state, u))),
  },
  {
    name: "products followed by swish, tanh and PReLU",
    inputs: shaped([9, 3]),
    constants: shaped([3, 21], [3, 21], [3, 21], [21]),
    program: (tfn, x, u, v, w, slopes) => {
      const y = tfn.matMul(x, u);
      return [
        tfn.mul(y, tfn.sigmoid(y)),
        tfn.tanh(tfn.matMul(x, v)),
        tfn.prelu(tfn.matMul(x, w), slopes),
      ];
    },
  },
  {
    name: "a dense layer with batch norm, a residual and ReLU6",
    inputs: shaped([3, 7, 20], [21, 19]),
    constants: shaped([20, 19], [19], [19]),
    program: ({ raw }, x, skip, w, scale, shift) => {
      const y = raw.MatMul({ a: raw.Reshape({ tensor: x, shape: [21, 20] }), b: w });
      const normal = raw.Sub({ x: raw.Mul({ x: scale, y }), y: shift });
      return raw.Relu6({ features: raw.AddV2({ x: skip, y: normal }) });
    },
  },
  {
    name: "a scale after ReLU, and one per row, stay out of the weights",
    inputs: shaped([6, 5]),
    constants: shaped([6, 5], [6], [6, 1]),
    program: ({ raw }, x, w, columns, rows) => {
      const product = () => raw.MatMul({ a: x, b: w, transpose_b: true });
      return [
        raw.Mul({ x: raw.Relu({ features: product() }), y: columns }),
        raw.Mul({ x: raw.MatMul({ a: raw.Neg({ x }), b: w, transpose_b: true }), y: rows }),
        raw.Mul({ x: raw.MatMul({ a: raw.Abs({ x }), b: w, transpose_b: true }), y: columns }),
      ];
    },
  },
  {
    name: "a product that is also an output",
    inputs: shaped([4, 600], [9]),
    constants: shaped([600, 9]),
    program: ({ raw }, x, bias, w) => {
      const y = raw.BiasAdd({ value: raw.MatMul({ a: x, b: w }), bias });
      return [y, raw.LeakyRelu({ features: y })];
    },
  },
  {
    name: "transposes around a batched product",
    inputs: shaped([2, 9, 3, 5], [2, 7, 3, 5]),
    program: ({ raw }, q, k) => {
      const scores = raw.BatchMatMulV2({
        x: raw.Transpose({ x: q, perm: [0, 2, 1, 3] }),
        y: raw.Transpose({ x: k, perm: [0, 2, 3, 1] }),
      });
      return raw.Transpose({ x: scores, perm: [0, 2, 1, 3] });
    },
  },
  {
    name: "Einsum with batched constant weights and a bias",
    inputs: shaped([2, 5, 3, 8]),
    constants: shaped([3, 8, 6], [6], [3, 6]),
    program: ({ raw }, x, w, scale, bias) => {
      const y = raw.Einsum({ inputs: [x, w], equation: "bthd,hde->bthe" });
      return raw.AddV2({ x: raw.Mul({ x: y, y: scale }), y: bias });
    },
  },
];

export const cases: (Case | ProgramCase)[] = [
  matMul(3, 4, 5),
  matMul(3, 4, 5, true, true),
  matMul(3, 0, 5),
  matMul(0, 4, 5),
  ...SIZES.flatMap(([m, k, n]) =>
    [0, 1, 2, 3].map((flips) => ({ ...matMul(m, k, n, flips > 1, flips % 2 > 0), dtypes })),
  ),
  { op: "MatMul", inputs: shaped([8, 3], [4, 5]), dtypes, error },
  { op: "MatMul", inputs: shaped([2, 8, 3], [3, 5]), dtypes, error },
  { op: "BatchMatMul", inputs: shaped([2, 3, 4], [2, 5, 4]), attrs: { adj_y: true }, tolerance },
  { op: "BatchMatMul", inputs: shaped([2, 3, 4], [1, 4, 5]), dtypes, error },
  {
    op: "BatchMatMulV2",
    inputs: shaped([2, 1, 4, 3], [3, 4, 5]),
    attrs: { adj_x: true },
    tolerance,
  },
  { op: "BatchMatMulV2", inputs: shaped([2, 3, 4], [4, 5]), dtypes, tolerance },
  { op: "BatchMatMulV2", inputs: shaped([2, 3, 4], [3, 4, 5]), dtypes, error },
  {
    op: "BatchMatMulV3",
    inputs: shaped([2, 3, 4], [4, 5]),
    attrs: { Tout: "$T" },
    dtypes: [
      "float32",
      "float64",
      "bfloat16",
      "int16",
      "int32",
      "int64",
      "complex64",
      "complex128",
    ],
    tolerance,
  },
  {
    op: "BatchMatMulV3",
    inputs: shaped([2, 3, 40], [40, 5]),
    attrs: { Tout: "int32" },
    dtypes: ["int8", "uint8"],
  },
  einsum("abc,cde->abde", [2, 3, 4], [4, 2, 5]),
  ...[
    einsum("aecd,abcd->acbe", [2, 5, 3, 4], [2, 6, 3, 4]),
    einsum("acbe,aecd->abcd", [2, 3, 6, 5], [2, 5, 3, 4]),
    einsum("abcd,dce->aeb", [2, 3, 4, 5], [5, 4, 6]),
    einsum("ikb,kjb->ijb", [3, 4, 2], [4, 5, 2]),
    einsum("...ij,...jk->...ki", [2, 1, 3, 4], [5, 4, 2]),
    einsum("ij,kl->jk", [2, 3], [4, 5]),
    einsum("iij,j->i", [3, 3, 4], [4]),
    einsum("i,i->", [9], [9]),
    einsum("ij->ji", [2, 3]),
    einsum("ii->", [4, 4]),
    einsum("ij->iji", [3, 2]),
    { ...einsum("ij,jk->ik", [2, 3], [4, 5]), error },
    { ...einsum("ij,jk", [2, 3], [3, 5]), error },
    { ...einsum("...i->i", [2, 3]), error },
  ].map((one) => ({ ...one, dtypes })),
  ...programs.map((one): ProgramCase => ({ ...one, dtypes, tolerance })),
];

function drawEinsum(draw: Draw): Case {
  const sizes = Object.fromEntries([..."abcde"].map((label) => [label, draw.size(5)]));
  const drawTerm = (labels: string[]): string[] =>
    Array.from({ length: labels.length && draw.int(0, 4) }, () => draw.pick(labels));
  const terms = Array.from({ length: draw.int(1, 2) }, () => drawTerm(Object.keys(sizes)));
  const equation = `${terms.map((term) => term.join(""))}->${[...new Set(drawTerm(terms.flat()))].join("")}`;
  return einsum(equation, ...terms.map((term) => term.map((label) => sizes[label])));
}

export const generators: Generator[] = [
  (draw) => matMul(draw.size(70), draw.size(70), draw.size(70), draw.bool(), draw.bool()),
  (draw) => {
    const batch = Array.from({ length: draw.int(0, 3) }, () => draw.size(3));
    const some = (): number[] =>
      batch.slice(draw.int(0, batch.length)).map((size) => (draw.bool() ? size : 1));
    const { inputs, attrs } = matMul(
      draw.size(9),
      draw.size(9),
      draw.size(9),
      draw.bool(),
      draw.bool(),
    );
    return {
      op: "BatchMatMulV2",
      inputs: (inputs as Input[]).map(({ shape = [] }) => ({ shape: [...some(), ...shape] })),
      attrs: { adj_x: attrs?.transpose_a, adj_y: attrs?.transpose_b },
      tolerance,
    };
  },
  drawEinsum,
];
