import type { DType, Tensor } from "@tfn/core";
import { type Case, type Generator, type Input, ints, type ProgramCase } from "../case.ts";
import {
  call,
  eitherEnd,
  indexType,
  indices,
  list,
  of,
  only,
  refused,
  shuffled,
  smallShape,
} from "./movement/inputs.ts";

const UNCHANGED =
  "Identity StopGradient PreventGradient Snapshot GuaranteeConst DebugGradientIdentity DeepCopy".split(
    " ",
  );
const UNARY = [...UNCHANGED, "Shape", "Size", "Rank", "ZerosLike", "OnesLike"];

const scalars = (...values: (number | bigint)[]): Input[] =>
  values.map((item) => ({ values: item }));
const range = (...values: (number | bigint)[]): Case => call("Range", scalars(...values));

const program = (name: string, inputs: Input[], body: ProgramCase["program"]): ProgramCase => ({
  name,
  inputs,
  program: body,
});

export const cases: (Case | ProgramCase)[] = [
  ...UNARY.map((op) => call(op, [of(2, 3)])),
  ...UNARY.map((op) => only(["float32"], call(op, [of(0, 3)]))),
  call("IdentityN", [[of(2), { dtype: "int64", shape: [] }, { dtype: "string", shape: [3] }]]),
  call("PlaceholderWithDefault", [of(2, 3)], { shape: [-1, 3] }),
  call("ShapeN", [[of(2, 3), of(), of(0)]], { out_type: "int64" }),
  call("Reshape", [of(2, 3, 4), ints([4, -1])]),
  only(["float32"], call("Reshape", [of(0, 6), ints([0, 2, -1], "int64")])),
  refused("Reshape", [of(2, 3), ints([4, -1])]),
  refused("Reshape", [of(2, 3), ints([-1, -1])]),
  call("Squeeze", [of(1, 3, 1, 1)], { squeeze_dims: [0, -1] }),
  refused("Squeeze", [of(1, 3)], { squeeze_dims: [1] }),
  call("ExpandDims", [of(2, 3), ints(-1)]),
  refused("ExpandDims", [of(2, 3), ints(3)]),
  call("EnsureShape", [of(2, 3)], { shape: [-1, 3] }),
  refused("EnsureShape", [of(2, 3)], { shape: [3, -1] }),
  call("Bitcast", [{ shape: [2, 3] }], { type: "uint8" }),
  call("Bitcast", [{ shape: [2, 3] }], { type: "$T" }),
  only(["uint8"], call("Bitcast", [of(3, 8)], { type: "int64" })),
  refused("Bitcast", [of(3)], { type: "float64" }),
  call("BroadcastArgs", [{ values: [2, 1, 3] }, { values: [4, 1] }]),
  { ...refused("BroadcastArgs", [{ values: [2] }, { values: [3] }]), dtypes: ["int32"] },
  call("BroadcastGradientArgs", [{ values: [2, 1, 1, 3] }, { values: [4, 1, 1] }]),
  call("ConcatOffset", [ints(1), [{ values: [2, 3] }, { values: [2, 5] }, { values: [2, 1] }]]),
  call("InvertPermutation", [{ values: [2, 0, 3, 1] }]),
  { ...refused("InvertPermutation", [{ values: [1, 1] }]), dtypes: ["int32"] },
  call("UnravelIndex", [{ values: [0, 7, 23] }, { values: [2, 3, 4] }]),
  { ...refused("UnravelIndex", [{ values: 6 }, { values: [2, 3] }]), dtypes: ["int32"] },
  call("Fill", [ints([3, 7]), of()]),
  refused("Fill", [ints([-1]), of()]),
  call("Empty", [ints([2, 3])], { dtype: "$T", init: true }),
  range(3, 20, 4),
  range(5, -5, -3),
  range(2, 2, 1),
  only(["float32", "float64", "float16", "bfloat16"], range(0.1, 9, 0.1)),
  only(["int64"], range(2n ** 60n + 1n, 2n ** 60n + 8n, 3)),
  only(["int32"], range(0, 2 ** 31 - 1, 2 ** 30)),
  only(["int32"], refused("Range", scalars(-(2 ** 31), 2 ** 31 - 1, 2 ** 30))),
  refused("Range", scalars(0, 5, 0)),
  refused("Range", scalars(5, 0, 1)),
  ...[1, 2, 11].map((count) => call("LinSpace", [...scalars(-1.3, 7.1), ints(count)])),
  refused("LinSpace", [...scalars(0, 1), ints(0)]),

  program("reshapes and transposes merge", [of(2, 3, 4)], ({ raw }, x) => {
    const transpose = (input: Tensor, perm: number[]) => raw.Transpose({ x: input, perm });
    const turned = transpose(transpose(x, [1, 2, 0]), [0, 2, 1]);
    const undone = transpose(transpose(x, [1, 2, 0]), [2, 0, 1]);
    const flat = raw.Reshape({ tensor: turned, shape: [6, 4] });
    return [raw.Squeeze({ input: raw.ExpandDims({ input: flat, dim: 0 }) }), undone];
  }),
  program("joins and splits cancel", [of(2, 3), of(2, 3)], ({ executeOp: run }, a, b) => {
    const [packed] = run("Pack", [[a, b]], { axis: 1 });
    const [joined] = run("ConcatV2", [[a, b], 1]);
    const thirds = run("Split", [1, a], { num_split: 3 });
    return [
      ...run("Unpack", [packed], { axis: 1, num: 2 }),
      ...run("Unpack", [packed], { axis: 0, num: 2 }),
      ...run("Split", [1, joined], { num_split: 2 }),
      ...run("SplitV", [joined, [2, 4], 1], { num_split: 2 }),
      ...run("ConcatV2", [thirds, 1]),
      ...run("ConcatV2", [thirds, 0]),
      ...run("ConcatV2", [[thirds[1], thirds[0], thirds[2]], 1]),
      ...run("ConcatV2", [[...thirds, b], 1]),
      ...run("Pack", [run("Unpack", [a], { axis: 1, num: 3 })], { axis: 1 }),
      ...run("Pack", [run("Unpack", [a], { axis: 1, num: 3 })], { axis: 0 }),
    ];
  }),
  program("a bitcast of an unaligned slice", [{ dtype: "uint8", shape: [9] }], ({ raw }, x) =>
    raw.Bitcast({ input: raw.Slice({ input: x, begin: [1], size: [8] }), type: "int64" }),
  ),
];

const BITCAST_TYPES: DType[] = ["uint8", "int16", "int32", "uint64"];

export const generators: Generator[] = [
  (draw) => call(draw.pick(UNARY), [of(...draw.shape())]),
  (draw) => {
    const shape = draw.shape();
    const open = draw.int(-1, shape.length);
    const sizes = shuffled(draw, shape).map((size, axis) => (axis === open ? -1 : size));
    return call("Reshape", [of(...shape), ints(sizes, indexType(draw))]);
  },
  (draw) =>
    call("Squeeze", [of(...list(draw.int(0, 5), () => draw.pick([1, 1, 1, 2, 0])))], {
      squeeze_dims: list(draw.int(0, 2), () => draw.int(-3, 3)),
    }),
  (draw) => call("ExpandDims", [of(...draw.shape(0, 6)), ints(draw.int(-4, 4), indexType(draw))]),
  (draw) =>
    call("Bitcast", [{ shape: [...smallShape(draw, 0, 3), draw.pick([1, 2, 4, 8])] }], {
      type: draw.pick(BITCAST_TYPES),
    }),
  (draw) => {
    const sizes = list(4, () => draw.int(0, 3));
    const side = (): Input => ({
      values: sizes.slice(draw.int(0, 4)).map((size) => (draw.bool() ? 1 : size)),
    });
    return call(draw.pick(["BroadcastArgs", "BroadcastGradientArgs"]), [side(), side()]);
  },
  (draw) => {
    const shape = smallShape(draw, 1, 4);
    const axis = draw.int(0, shape.length - 1);
    const parts = list(draw.int(2, 4), () => ({
      values: shape.map((size, index) => (index === axis ? draw.size() : size)),
    }));
    return call("ConcatOffset", [ints(eitherEnd(draw, axis, shape.length)), parts]);
  },
  (draw) =>
    call("InvertPermutation", [
      {
        values: shuffled(
          draw,
          list(draw.size(), (i) => i),
        ),
      },
    ]),
  (draw) => {
    const dtype = indexType(draw);
    const dims = ints(
      list(draw.int(1, 4), () => draw.int(1, 6)),
      dtype,
    );
    return call("UnravelIndex", [indices(smallShape(draw, 0, 1), 6, dtype), dims]);
  },
  (draw) => call("Fill", [ints(draw.shape(), indexType(draw)), of()]),
  (draw) => {
    const scale = draw.pick([1, 10, 3]);
    const [start, step] = [draw.int(-50, 50) / scale, draw.int(-20, 20) / scale];
    return range(start, start + (step * draw.int(0, 400)) / 3, step);
  },
  (draw) => call("LinSpace", [{ shape: [] }, { shape: [] }, ints(draw.size(), indexType(draw))]),
];
