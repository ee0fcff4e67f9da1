import type { DType, OpAttrs } from "@tfn/core";
import { DTYPES, isComplex, isFloat, isInteger, opDefOf } from "@tfn/core/internal";
import type { Case, Draw, Generator, Input } from "../case.ts";
import { GROUPS, type Group, type Range } from "./elementwise/groups.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Undefined for an op with fixed dtypes. */
export function dtypesOf(
  op: string,
  only: (dtype: DType) => boolean = () => true,
): DType[] | undefined {
  const attr = opDefOf(op).attrs.find(({ name }) => name === "T");
  const dtypes = (attr?.implemented ?? attr?.allowed) as DType[] | undefined;
  return dtypes?.filter((dtype) => DTYPES[dtype].kind !== "object" && only(dtype));
}

function caseOf(op: string, group: Group, shapes: readonly number[][], dtype?: DType): Case {
  const { ranges = [[-4, 4]], tolerance = "exact", inexactIn } = group;
  // TensorFlow compares qint32 as float32, which cannot tell its extremes apart.
  const plain = group.plain || dtype === "qint32";
  const inputs = opDefOf(op).inputs.map(
    (_, index): Input => ({
      shape: shapes[index],
      range: ranges[index] ?? ranges.at(-1),
      special: !plain,
    }),
  );
  const isDouble = dtype === "float64" || dtype === "complex128";
  const Tout =
    op === "Complex" ? (isDouble ? "complex128" : "complex64") : isDouble ? "float64" : "float32";
  const attrs = opDefOf(op).attrs.some(({ name }) => name === "Tout") ? { Tout } : group.attrs;
  return {
    op,
    inputs,
    tolerance,
    ...(inexactIn && { inexactIn }),
    ...(attrs && { attrs }),
    ...(dtype && { dtypes: [dtype] }),
  };
}

const broadcasts = (op: string): boolean =>
  !/Grad$|^(ClipByValue|Betainc|ApproximateEqual)$/.test(op);

/** A shape that broadcasts to `shape`. */
export const narrowed = (draw: Draw, shape: readonly number[]): number[] =>
  draw.bool()
    ? [...shape]
    : shape.map((size) => (draw.int(0, 2) === 0 ? 1 : size)).slice(draw.int(0, shape.length));

/** Beyond five runs of broadcast axes libtensorflow is no oracle: it refuses them. */
function drawShapes(draw: Draw, op: string): number[][] {
  const shape = draw.shape(0, broadcasts(op) ? 5 : 7);
  const scalarsAllowed = op === "ClipByValue" || op === "Betainc";
  return [0, 1, 2].map((index) => {
    if (broadcasts(op)) return narrowed(draw, shape);
    return scalarsAllowed && index > 0 && draw.bool() ? [] : shape;
  });
}

const ENTRIES = GROUPS.flatMap((group) =>
  words(group.ops).map((op) => ({ op, group, dtypes: dtypesOf(op, group.only) })),
);

const CASTABLE = (Object.keys(DTYPES) as DType[]).filter(
  (dtype) => !/^(quantized|object)$/.test(DTYPES[dtype].kind),
);

/** C does not define the cast of a float that the integer cannot hold. */
function castCase(from: DType, to: DType, shape: number[], Truncate = false): Case {
  const isPartial = isInteger(to) && (isFloat(from) || isComplex(from));
  const range: Range = isPartial ? [to.startsWith("u") ? 0 : -120, 120] : [-70000, 70000];
  return {
    op: "Cast",
    inputs: [{ shape, range, special: !isPartial }],
    attrs: { DstT: to, Truncate },
    dtypes: [from],
  };
}

const special = (...shape: number[]): Input => ({ shape, special: true });
const flags = (...shape: number[]): Input => ({ shape, dtype: "bool" });
const SELECTABLE = [...(dtypesOf("Select") as DType[]), "string" as const];
const SIGNED: DType[] = ["int8", "int16", "int32", "int64"];
const INVALID = "INVALID_ARGUMENT";

function quantizeCase(kind: string, isGradient: boolean, shape: number[], attrs: OpAttrs): Case {
  const bounds = kind === "VarsPerChannel" ? shape.slice(-1) : [];
  const inputs: Input[] = isGradient ? [{ shape }, { shape }] : [{ shape }];
  if (kind !== "Args")
    inputs.push({ shape: bounds, range: [-3, 0.5] }, { shape: bounds, range: [1, 3] });
  return {
    op: `FakeQuantWithMinMax${kind}${isGradient ? "Gradient" : ""}`,
    inputs,
    attrs: kind === "Args" ? { min: -1.3, max: 2.9, ...attrs } : attrs,
    tolerance: isGradient ? "accumulated" : "transcendental",
  };
}

const QUANTIZERS = ["Args", "Vars", "VarsPerChannel"];

export const cases: Case[] = [
  ...ENTRIES.flatMap(({ op, group, dtypes = [undefined] }) => {
    const shapes = [[3, 23], broadcasts(op) ? [23] : [3, 23], [3, 23]];
    return dtypes.map((dtype) => caseOf(op, group, shapes, dtype));
  }),
  // Each way of reading a broadcast input: in place, kept from block to block, and gathered.
  ...[
    [[], []],
    [[0, 3], [3]],
    [[1500], []],
    [[700, 3], [3]],
    [
      [700, 3],
      [700, 1],
    ],
    [[30, 67], [67]],
    [[5, 601], [601]],
    [
      [5, 1],
      [1, 600],
    ],
    [
      [3, 1, 5, 1, 17],
      [4, 1, 6, 1],
    ],
  ].map(
    (shapes): Case => ({
      op: "Sub",
      inputs: shapes.map((shape) => ({ shape })),
      dtypes: ["float32", "int8", "complex128"],
    }),
  ),
  {
    op: "AddV2",
    inputs: [{ shape: [2, 3] }, { shape: [4] }],
    dtypes: ["float32"],
    error: INVALID,
  },
  {
    op: "AddV2",
    inputs: [
      { shape: [2, 1, 2, 1, 2, 1], values: [0, 2, 8, 10, 32, 34, 40, 42] },
      { shape: [2, 1, 2, 1, 2], values: [0, 1, 4, 5, 16, 17, 20, 21] },
    ],
    dtypes: ["float32"],
    expected: [[...Array(64).keys()]],
    nativeGap: "In a graph, libtensorflow broadcasts across at most five runs of axes.",
  },
  { op: "Add", inputs: [{ shape: [3, 1] }, { shape: [4] }], dtypes: ["string"] },
  ...["Equal", "NotEqual"].flatMap((op): Case[] => [
    { op, inputs: [{ shape: [9, 1] }, { shape: [7] }], dtypes: ["string"] },
    {
      op,
      inputs: [{ shape: [2] }, { shape: [3] }],
      attrs: { incompatible_shape_error: false },
      dtypes: ["float32"],
    },
  ]),
  ...words("Div TruncateDiv FloorDiv Mod TruncateMod FloorMod").flatMap((op): Case[] => [
    {
      op,
      inputs: [{ values: [1, 2] }, { values: [1, 0] }],
      dtypes: ["int32", "int64"],
      error: INVALID,
    },
    {
      op,
      inputs: [special(40, 1), { values: [-7, -2, -1, 1, 3, 100] }],
      dtypes: dtypesOf(op, isInteger) as DType[],
    },
  ]),
  { op: "Pow", inputs: [{ values: [2, 2] }, { values: [1, -1] }], dtypes: SIGNED, error: INVALID },
  {
    op: "Pow",
    inputs: [{ values: [2, -3, 10, 4, 0, -8] }, { values: [3, 3, 4, 0.5, 0, -1] }],
    dtypes: ["float32"],
    expected: [[8, -27, 10000, 2, 1, -0.125]],
  },
  ...["Sin", "Cos", "Tan"].flatMap((op) =>
    [100, 1e7].map(
      (most): Case => ({
        op,
        inputs: [{ shape: [99], range: [-most, most] }],
        dtypes: ["float32", "float64"],
        tolerance: "transcendental",
      }),
    ),
  ),
  {
    op: "Exp",
    inputs: [{ values: [-104, -87.3, 88.3, 88.7, 88.8, 1e30] }],
    dtypes: ["float32"],
    tolerance: "transcendental",
  },
  {
    op: "Polygamma",
    inputs: [{ values: [[0], [1], [2], [5], [0.5], [-1]] }, { shape: [9], range: [0.1, 9] }],
    tolerance: "transcendental",
  },
  {
    op: "IgammaGradA",
    inputs: [{ values: [[0.5], [3]] }, { values: [0, 0.25, 2, 9] }],
    tolerance: "transcendental",
  },
  {
    op: "Igammac",
    inputs: [{ values: [0.0009951426793398687, 1e-5] }, { values: 1 }],
    tolerance: "transcendental",
    inexactIn: "float32",
  },
  { op: "Digamma", inputs: [{ values: [-0.25, -1.75, -7.125, -3] }], tolerance: "transcendental" },
  {
    op: "Zeta",
    inputs: [{ values: [[2], [3], [2.5]] }, { values: [-0.25, -3.125, -2] }],
    tolerance: "transcendental",
  },
  {
    op: "Round",
    inputs: [{ values: [-3, 7] }],
    dtypes: ["int32", "int64"],
    expected: [[-3, 7]],
    nativeGap: "In a graph, libtensorflow rounds every integer to zero.",
  },
  {
    op: "Pow",
    inputs: [{ values: [0, 0, Infinity, Infinity] }, { values: [1e-37, -1e-37, 1e-37, -1e-37] }],
    dtypes: ["float32"],
  },
  {
    op: "ClipByValue",
    inputs: [special(40), { values: -1.25 }, { values: 2 }],
    dtypes: dtypesOf("ClipByValue", isFloat) as DType[],
  },
  ...CASTABLE.flatMap((from) => CASTABLE.map((to) => castCase(from, to, [37]))),
  castCase("float64", "float32", [37], true),
  castCase("float32", "bfloat16", [37], true),
  castCase("float32", "float16", [37], true),
  ...[[], [5], [5, 4]].map(
    (shape): Case => ({
      op: "Select",
      inputs: [flags(...shape), special(5, 4), special(5, 4)],
      dtypes: SELECTABLE,
    }),
  ),
  {
    op: "Select",
    inputs: [flags(4), special(5, 4), special(5, 4)],
    dtypes: ["float32"],
    error: INVALID,
  },
  { op: "SelectV2", inputs: [flags(5, 1), special(4), special()], dtypes: SELECTABLE },
  { op: "AddN", inputs: [[special(21), special(21)]], dtypes: dtypesOf("AddN") as DType[] },
  {
    op: "AddN",
    inputs: [Array(200).fill({ shape: [21] })],
    dtypes: ["float32", "int8"],
    tolerance: "accumulated",
  },
  { op: "AddN", inputs: [[special(2), special(1)]], dtypes: ["float32"], error: INVALID },
  { op: "BiasAdd", inputs: [special(2, 3, 5), special(5)] },
  { op: "BiasAddV1", inputs: [special(2, 5), special(5)] },
  { op: "BiasAdd", inputs: [special(2, 3, 4, 5), special(3)], attrs: { data_format: "NCHW" } },
  { op: "BiasAdd", inputs: [special(2, 5), special(1)], dtypes: ["float32"], error: INVALID },
  ...["CheckNumerics", "CheckNumericsV2"].flatMap((op): Case[] => [
    { op, inputs: [{ shape: [19] }], attrs: { message: "loss" } },
    { op, inputs: [{ values: [1, Infinity] }], attrs: { message: "loss" }, error: INVALID },
  ]),
  ...QUANTIZERS.flatMap((kind) =>
    [false, true].map((isGradient) => quantizeCase(kind, isGradient, [9, 5], {})),
  ),
  { op: "FakeQuantWithMinMaxVars", inputs: [{ shape: [5] }, { values: 0 }, { values: 0 }] },
];

export const generators: Generator[] = [
  ...ENTRIES.map(
    ({ op, group, dtypes }): Generator =>
      (draw) =>
        caseOf(op, group, drawShapes(draw, op), dtypes && draw.pick(dtypes)),
  ),
  (draw) => castCase(draw.pick(CASTABLE), draw.pick(CASTABLE), draw.shape()),
  (draw) => {
    const shape = draw.shape();
    const condition = draw.pick([[], shape, shape.slice(0, 1)]);
    return {
      op: "Select",
      inputs: [flags(...condition), special(...shape), special(...shape)],
      dtypes: SELECTABLE,
    };
  },
  (draw) => {
    const [condition, t, e] = drawShapes(draw, "SelectV2");
    return {
      op: "SelectV2",
      inputs: [flags(...condition), special(...t), special(...e)],
      dtypes: SELECTABLE,
    };
  },
  (draw) => ({
    op: "AddN",
    inputs: [Array(draw.int(1, 12)).fill(special(...draw.shape()))],
    dtypes: dtypesOf("AddN") as DType[],
    tolerance: "accumulated",
  }),
  (draw) => {
    const shape = draw.shape(2, 5);
    const isFirst = draw.bool();
    const bias = special(shape.at(isFirst ? 1 : -1) as number);
    return {
      op: "BiasAdd",
      inputs: [special(...shape), bias],
      attrs: { data_format: isFirst ? "NCHW" : "NHWC" },
    };
  },
  (draw) =>
    quantizeCase(draw.pick(QUANTIZERS), draw.bool(), draw.shape(1, 4), {
      num_bits: draw.int(2, 8),
      narrow_range: draw.bool(),
    }),
];
