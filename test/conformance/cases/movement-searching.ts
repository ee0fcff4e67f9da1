import { type Case, type Draw, type Generator, type Input, ints } from "../case.ts";
import {
  call,
  indexType,
  indices,
  list,
  of,
  only,
  plain,
  refused,
  smallShape,
} from "./movement/inputs.ts";

const SORTED: Input = {
  values: [
    [0, 1, 1, 3],
    [2, 2, 2, 2],
  ],
};
const REPEATS: Input = { values: [3, 1, 3, 0, 1, 3] };
const TIES: Input = { values: [1, -0, Infinity, 0, -Infinity, 1, -0, 0] };
const scores = (...shape: number[]): Input => ({ dtype: "float32", shape });

export const cases: Case[] = [
  call("TopKV2", [plain(3, 9), ints(4)]),
  call("TopKV2", [plain(2, 70), ints(40)]),
  only(["float32"], call("TopKV2", [TIES, ints(7, "int64")], { index_type: "int64" })),
  // Insertion, repeated sorts on the stack, and a sort in the arena.
  ...[5, 100, 9000].map((k) =>
    only(["float32", "int64"], call("TopKV2", [{ shape: [9000], range: [-1e6, 1e6] }, ints(k)])),
  ),
  {
    ...only(["float32"], call("TopKV2", [{ values: [1, 2, 0] }, ints(0)])),
    expected: [[], []],
  },
  refused("TopKV2", [plain(3), ints(4)]),
  ...[false, true].map((reverse) => call("NthElement", [plain(3, 9), ints(2)], { reverse })),
  refused("NthElement", [plain(3), ints(3)]),
  call("InTopK", [scores(4, 5), { values: [0, 4, 5, -1] }], { k: 2 }),
  call("InTopKV2", [scores(4, 5), { values: [0, 1, 2, 3] }, { values: 3 }]),
  ...["LowerBound", "UpperBound"].map((op) => call(op, [SORTED, { shape: [2, 9], range: [0, 4] }])),
  refused("LowerBound", [SORTED, plain(3, 1)]),
  call("Bucketize", [of(3, 7)], { boundaries: [-1, 0, 0, 0.1, 2] }),
  refused("Bucketize", [of(3)], { boundaries: [1, 0] }),
  ...["Unique", "UniqueWithCounts"].flatMap((op) => [
    call(op, [REPEATS]),
    call(`${op}V2`, [{ shape: [2, 9], range: [0, 2] }, ints([1])], { out_idx: "int64" }),
  ]),
  only(["float32"], call("Unique", [{ values: [NaN, -0, 0, NaN] }])),
  refused("Unique", [of(2, 2)]),
  call("ListDiff", [REPEATS, { values: [1, 7] }]),
  call("Where", [of(2, 3, 4)]),
  refused("Where", [of()]),
];

/** Rows with many ties or few. TensorFlow's order is undefined for NaN. */
function drawRows(draw: Draw): [Input, number] {
  const length = draw.bool() ? draw.size(257) : draw.int(0, 1500);
  const reach = draw.pick([4, 100, 6e4]);
  return [{ shape: [...smallShape(draw, 0, 2), length], range: [-reach, reach] }, length];
}

const rising = (draw: Draw, length: number): number[] =>
  list(length, () => draw.int(0, 8) / 2).sort((a, b) => a - b);

export const generators: Generator[] = [
  (draw) => {
    const [x, length] = drawRows(draw);
    const k = draw.bool() ? draw.size(length) : draw.int(0, length);
    const index_type = draw.pick(["int32", "int64", "int16"]);
    return call("TopKV2", [x, ints(k)], { index_type });
  },
  (draw) => {
    const [x, length] = drawRows(draw);
    return call("NthElement", [x, ints(draw.int(0, length))], { reverse: draw.bool() });
  },
  (draw) => {
    const [rows, length, dtype] = [draw.size(), draw.size(9), indexType(draw)];
    const predictions = { ...scores(rows, length), special: draw.bool() };
    const targets = indices([rows], length + 1, dtype, -1);
    return call("InTopKV2", [predictions, targets, ints(draw.int(-1, 5), dtype)]);
  },
  (draw) => {
    const [rows, length] = [draw.size(4), draw.size()];
    const sorted = { values: list(rows, () => rising(draw, length)).flat(), shape: [rows, length] };
    const op = draw.pick(["LowerBound", "UpperBound"]);
    return call(op, [sorted, of(rows, draw.size())], { out_type: indexType(draw) });
  },
  (draw) => call("Bucketize", [of(...draw.shape())], { boundaries: rising(draw, draw.size(9)) }),
  (draw) =>
    call(draw.pick(["Unique", "UniqueWithCounts"]), [of(draw.size(257))], {
      out_idx: indexType(draw),
    }),
  (draw) => {
    const shape = smallShape(draw, 1, 3);
    const axis = ints([draw.int(-shape.length, shape.length - 1)], indexType(draw));
    return call(draw.pick(["UniqueV2", "UniqueWithCountsV2"]), [
      { ...of(...shape), range: [0, 2] },
      axis,
    ]);
  },
  (draw) => call("ListDiff", [of(draw.size()), of(draw.size())], { out_idx: indexType(draw) }),
  (draw) => call("Where", [of(...draw.shape())]),
];
