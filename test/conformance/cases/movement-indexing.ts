import { type Case, type Draw, type Generator, type Input, ints } from "../case.ts";
import {
  call,
  eitherEnd,
  indexType,
  indices,
  list,
  of,
  only,
  pairs,
  plain,
  rarely,
  refused,
  shuffled,
  smallShape,
  summed,
  WIDTHS,
} from "./movement/inputs.ts";

const POINTS = pairs([
  [2, 1],
  [0, 0],
  [2, 1],
]);
const STRAY = pairs([
  [0, 1],
  [1, 2],
]);
const IGNORE = { bad_indices_policy: "IGNORE" };
const SCATTERS = ["Update", "Add", "Sub", "Min", "Max"].map((kind) => `TensorScatter${kind}`);
const UNSORTED = ["Sum", "Prod", "Min", "Max"].map((kind) => `UnsortedSegment${kind}`);
const SORTED = ["Sum", "Mean", "Prod", "Min", "Max"].map((kind) => `Segment${kind}`);
const SPARSE = ["Sum", "Mean", "SqrtN"].map((kind) => `SparseSegment${kind}`);

/** Sums and products round differently in another order or width. The rest are exact. */
const combining = (op: string, inputs: Input[]): Case =>
  /Min|Max|Update/.test(op) ? call(op, inputs) : summed(call(op, inputs));

export const cases: Case[] = [
  call("Gather", [
    of(4, 3),
    ints([
      [3, 0],
      [3, 1],
    ]),
  ]),
  call("GatherV2", [of(2, 5), ints([4, 0, 4], "int64"), ints(-1)]),
  call("GatherV2", [of(2, 3, 4, 5), indices([2, 3], 4, "int16"), ints(2)], { batch_dims: 1 }),
  only(WIDTHS, call("GatherV2", [of(40, 300), indices([70], 40), ints(0)])),
  ...[4, -1].map((index) => refused("GatherV2", [of(4), ints([0, index]), ints(0)])),
  refused("GatherV2", [of(4), ints([2n ** 32n], "int64"), ints(0)]),
  refused("GatherV2", [of(0, 2), ints([0]), ints(0)]),
  call("GatherNd", [of(3, 2, 5), POINTS]),
  only(["float32"], call("GatherNd", [of(3), indices([2, 0], 1)])),
  only(["float32"], call("GatherNd", [of(2, 2, 3), STRAY], IGNORE)),
  refused("GatherNd", [of(2, 2), STRAY]),
  combining("ScatterNd", [POINTS, plain(3, 5), ints([3, 2, 5])]),
  only(["float32"], call("ScatterNd", [STRAY, plain(2), ints([2, 2])], IGNORE)),
  refused("ScatterNd", [STRAY, plain(2), ints([2, 2])]),
  ...SCATTERS.map((op) => combining(op, [plain(3, 2, 5), POINTS, plain(3, 5)])),
  refused("TensorScatterUpdate", [of(2, 2), STRAY, of(2)]),
  refused("TensorScatterAdd", [of(3, 2), POINTS, of(2)]),
  call(
    "OneHot",
    [
      ints(
        [
          [0, 3],
          [-1, 2],
        ],
        "int64",
      ),
      ints(3),
      of(),
      of(),
    ],
    { axis: 1 },
  ),
  only(["float32"], call("OneHot", [ints([1, 200], "uint8"), ints(201), of(), of()])),
  refused("OneHot", [ints([0]), ints(-1), of(), of()]),
  call("DynamicPartition", [of(4, 2), ints([2, 0, 2, 0])], { num_partitions: 3 }),
  refused("DynamicPartition", [of(1), ints([2])], { num_partitions: 2 }),
  ...["DynamicStitch", "ParallelDynamicStitch"].map((op) =>
    call(op, [
      [ints([3, 0]), ints(1), ints([[2]])],
      [of(2, 3), of(3), of(1, 1, 3)],
    ]),
  ),
  only(
    ["float32"],
    call("DynamicStitch", [
      [ints([1, 0]), ints([1])],
      [of(2), of(1)],
    ]),
  ),
  refused("DynamicStitch", [[ints([-1])], [of(1)]]),
  ...UNSORTED.map((op) => combining(op, [plain(4, 5), ints([2, -1, 0, 2]), ints(4)])),
  only(
    ["float32", "complex64"],
    combining("UnsortedSegmentSum", [plain(9, 32), indices([9], 3), ints(3)]),
  ),
  refused("UnsortedSegmentSum", [of(2), ints([0, 2]), ints(2)]),
  ...SORTED.map((op) => combining(op, [plain(4, 5), ints([1, 1, 1, 3])])),
  ...[
    [1, 0],
    [-1, 0],
  ].map((ids) => refused("SegmentSum", [of(2), ints(ids)])),
  ...SPARSE.flatMap((op) => {
    const inputs = [plain(4, 5), ints([3, 0, 3, 1]), ints([0, 0, 0, 2], "int64")];
    return [combining(op, inputs), combining(`${op}WithNumSegments`, [...inputs, ints(5)])];
  }),
  only(["float32"], call("SegmentMax", [{ values: [-Infinity, -Infinity, NaN] }, ints([0, 0, 2])])),
  refused("UnsortedSegmentSum", [of(2), ints([-1, 0]), ints(0)]),
  refused("SparseSegmentSum", [of(2), ints([2]), ints([0])]),
  refused("SparseSegmentSumWithNumSegments", [of(2), ints([0, 1]), ints([1, 0]), ints(2)]),
  refused("SparseSegmentSumWithNumSegments", [of(2), ints([0]), ints([2]), ints(2)]),
  call("Bincount", [ints([1, 3, 1, 9]), ints(4), plain(0)]),
  combining("Bincount", [ints([1, 3, 1, 9]), ints(4), plain(4)]),
  refused("Bincount", [ints([-1]), ints(4), plain(0)]),
  combining("DenseBincount", [indices([3, 9], 6), ints(5), plain(3, 9)]),
  call("DenseBincount", [indices([9], 6), ints(5), plain(0)], { binary_output: true }),
  call("HistogramFixedWidth", [plain(5, 9), { values: [-3, 2] }, ints(4)]),
  ...[
    [2, 2],
    [-Infinity, Infinity],
  ].map((values) => refused("HistogramFixedWidth", [plain(5), { values }, ints(4)])),
];

/** Tuples of indices into `limits`. One in twenty draws has some out of range. */
function drawPoints(draw: Draw, outer: number[], limits: number[]): Input {
  const slack = rarely(draw) ? 1 : 0;
  const count = outer.reduce((size, next) => size * next, 1);
  const values = list(count, () =>
    limits.map((limit) => draw.int(-slack, Math.max(limit - 1, 0) + slack)),
  );
  return { ...ints(values.flat(), indexType(draw)), shape: [...outer, limits.length] };
}

function risingIds(draw: Draw, count: number): Input {
  let id = 0;
  const next = (): number => {
    id += draw.pick([0, 0, 1, 2]);
    return id;
  };
  return ints(list(count, next), indexType(draw));
}

/** Infinities are left out of sums, and many factors would overflow a half. */
const dataFor = (op: string, shape: number[]): Input =>
  /Prod/.test(op) ? { shape, range: [-1.2, 1.2] } : { shape, special: /Min|Max|Update/.test(op) };

export const generators: Generator[] = [
  (draw) => {
    const shape = draw.shape(1);
    const axis = draw.int(0, shape.length - 1);
    const batchRank = draw.bool() ? draw.int(0, axis) : 0;
    const picked = [...shape.slice(0, batchRank), ...smallShape(draw, 0, 2)];
    const limit = Math.max(shape[axis], 1) + (rarely(draw) ? 1 : 0);
    const inputs = [of(...shape), indices(picked, limit, indexType(draw))];
    const given = ints(eitherEnd(draw, axis, shape.length));
    return call("GatherV2", [...inputs, given], { batch_dims: batchRank });
  },
  (draw) => {
    const shape = draw.shape(1);
    const points = drawPoints(
      draw,
      smallShape(draw, 0, 2),
      shape.slice(0, draw.int(0, shape.length)),
    );
    return call("GatherNd", [of(...shape), points], draw.bool() ? IGNORE : {});
  },
  (draw) => {
    const op = draw.pick(["ScatterNd", ...SCATTERS]);
    const [shape, outer] = [draw.shape(1, 5), smallShape(draw, 1, 2)];
    const depth = draw.int(1, shape.length);
    const points = drawPoints(draw, outer, shape.slice(0, depth));
    const updates = dataFor(op, [...outer, ...shape.slice(depth)]);
    if (op === "ScatterNd") return combining(op, [points, updates, ints(shape, points.dtype)]);
    return combining(op, [dataFor(op, shape), points, updates]);
  },
  (draw) => {
    const shape = draw.shape(0, 4);
    const dtype = draw.pick(["int32", "int64", "uint8", "int8"] as const);
    const inputs = [indices(shape, 7, dtype, -1), ints(draw.size(9)), of(), of()];
    return call("OneHot", inputs, { axis: draw.int(-1, shape.length) });
  },
  (draw) => {
    const shape = draw.shape(0, 5);
    const count = draw.int(1, 5);
    const owners = indices(shape.slice(0, draw.int(0, shape.length)), count);
    return call("DynamicPartition", [of(...shape), owners], { num_partitions: count });
  },
  (draw) => {
    const inner = smallShape(draw, 0, 3);
    const all = shuffled(
      draw,
      list(draw.size(), (index) => index),
    );
    const parts = [all.splice(0, draw.int(0, all.length)), all, all.slice(0, 2)];
    const data = parts.map(({ length }) => of(length, ...inner));
    return call("DynamicStitch", [parts.map((part) => ints(part)), data]);
  },
  (draw) => {
    const [op, shape, count] = [draw.pick(UNSORTED), smallShape(draw, 0, 2), draw.size(9)];
    const ids = indices(shape, count + (rarely(draw) ? 1 : 0), indexType(draw), -1);
    return combining(op, [dataFor(op, [...shape, ...draw.shape(0, 2)]), ids, ints(count)]);
  },
  (draw) => {
    const [op, shape] = [draw.pick(SORTED), draw.shape(1, 4)];
    // Where a NaN goes in these depends on its lane in TensorFlow's vectors.
    return combining(op, [{ ...dataFor(op, shape), special: false }, risingIds(draw, shape[0])]);
  },
  (draw) => {
    const [op, shape, count] = [draw.pick(SPARSE), draw.shape(1, 4), draw.size(20)];
    const rows = indices([count], Math.max(shape[0], 1), indexType(draw));
    const inputs = [plain(...shape), rows, risingIds(draw, count)];
    if (draw.bool()) return combining(op, inputs);
    return combining(`${op}WithNumSegments`, [...inputs, ints(count + draw.size(9))]);
  },
  (draw) => {
    const shape = draw.shape(1, 2);
    const input = indices(shape, 12, "int32", rarely(draw) ? -1 : 0);
    const inputs = [input, ints(draw.size(15)), draw.bool() ? plain(0) : plain(...shape)];
    if (draw.bool()) return combining("Bincount", inputs);
    return summed(call("DenseBincount", inputs, { binary_output: draw.bool() }));
  },
  (draw) => {
    const range = { values: [draw.int(-40, 0) / 10, draw.int(1, 40) / 10] };
    const values = { shape: draw.shape(0, 3), special: draw.bool() };
    return call("HistogramFixedWidth", [values, range, ints(draw.size())], {
      dtype: indexType(draw),
    });
  },
];
