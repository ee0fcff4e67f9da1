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
  WIDTHS,
} from "./movement/inputs.ts";

const bounds = (...lists: number[][]): Input[] => lists.map((values) => ints(values));
const SLICE = bounds([0, 5, 0, 1], [0, 0, 0, 2], [1, -2, 1, 1]);
const MASKS = { ellipsis_mask: 1, end_mask: 2, new_axis_mask: 4, shrink_axis_mask: 8 };
const PADDINGS = pairs([
  [1, 2],
  [2, 0],
]);
const PATCHES = { ksizes: [1, 2, 3, 1], strides: [1, 2, 1, 1], rates: [1, 1, 2, 1] };

export const cases: Case[] = [
  ...["Transpose", "ConjugateTranspose"].map((op) => call(op, [of(2, 5, 7), ints([2, 0, 1])])),
  only(WIDTHS, call("Transpose", [of(131, 67), ints([1, 0])])),
  only(
    ["float32"],
    call("Transpose", [of(2, 2, 2, 2, 2, 2, 2, 3), ints([7, 5, 3, 1, 6, 4, 2, 0])]),
  ),
  ...[[0, 0], [-1, 0], [0]].map((perm) => refused("Transpose", [of(2, 3), ints(perm)])),
  call("Slice", [of(4, 5, 6), ...bounds([1, 0, 2], [2, -1, 3])]),
  call("Slice", [of(4, 3), ...bounds([1, 0], [2, 3])]),
  refused("Slice", [of(4), ...bounds([3], [2])]),
  call("StridedSlice", [of(2, 6, 3), ...SLICE], MASKS),
  refused("StridedSlice", [of(4), ...bounds([4], [5], [1])], { shrink_axis_mask: 1 }),
  refused("StridedSlice", [of(4), ...bounds([0], [4], [0])]),
  call("StridedSliceGrad", [ints([2, 6, 3]), ...SLICE, of(2, 3, 1)], MASKS),
  call("TensorStridedSliceUpdate", [of(2, 6, 3), ...SLICE, of(3, 1)], MASKS),
  call("Concat", [ints(0), [of(1, 3), of(2, 3)]]),
  call("ConcatV2", [[of(3, 1), of(3, 0), of(3, 5), of(3, 17)], ints(-1)]),
  only(["float32"], call("ConcatV2", [[of(9000), of(300)], ints(0)])),
  refused("ConcatV2", [[of(3, 1), of(2, 1)], ints(1)]),
  call("Split", [ints(-1), of(2, 6)], { num_split: 3 }),
  refused("Split", [ints(0), of(5)], { num_split: 2 }),
  call("SplitV", [of(6, 2), ints([1, 0, -1], "int64"), ints(0)], { num_split: 3 }),
  refused("SplitV", [of(6), ints([1, 2]), ints(0)], { num_split: 2 }),
  call("Pack", [[of(2, 3), of(2, 3), of(2, 3)]], { axis: 1 }),
  refused("Pack", [[of(2), of(3)]]),
  call("Unpack", [of(2, 3, 2)], { axis: -2, num: 3 }),
  refused("Unpack", [of(2, 3)], { num: 3 }),
  call("Tile", [of(2, 1, 3), ints([2, 5, 3])]),
  refused("Tile", [of(2), ints([-1])]),
  call("BroadcastTo", [of(3, 1), ints([2, 3, 19])]),
  only(WIDTHS, call("BroadcastTo", [of(2, 1), ints([2, 17000])])),
  refused("BroadcastTo", [of(3), ints([2])]),
  call("Reverse", [of(2, 3, 4), { dtype: "bool", values: [true, false, true] }]),
  call("ReverseV2", [of(2, 3, 4), ints([-2])]),
  refused("ReverseV2", [of(2, 3), ints([1, -1])]),
  call("ReverseSequence", [of(3, 4, 2), ints([4, 0, 3], "int64")], { seq_dim: 1 }),
  ...[5, -1].map((length) =>
    refused("ReverseSequence", [of(1, 4), ints([length])], { seq_dim: 1 }),
  ),
  call("Roll", [of(3, 5), ints([1, -7, 1]), ints([0, 1, 0])]),
  call("Pad", [of(2, 3), PADDINGS]),
  call("PadV2", [of(2, 3), PADDINGS, of()]),
  only(["float32"], call("PadV2", [of(0, 3), PADDINGS, plain()])),
  refused("Pad", [of(2), pairs([[-1, 0]])]),
  ...["REFLECT", "SYMMETRIC"].flatMap((mode) => [
    call("MirrorPad", [of(3, 4), PADDINGS], { mode }),
    call("MirrorPadGrad", [plain(6, 6), PADDINGS], { mode }),
  ]),
  refused("MirrorPad", [of(2, 4), PADDINGS], { mode: "REFLECT" }),
  call("SpaceToBatch", [of(2, 3, 4, 3), PADDINGS], { block_size: 2 }),
  call("BatchToSpace", [of(8, 3, 2, 3), PADDINGS], { block_size: 2 }),
  call("SpaceToBatchND", [of(2, 3, 4, 3), ints([3, 2]), PADDINGS]),
  call("BatchToSpaceND", [of(12, 2, 3, 2), ints([3, 2]), PADDINGS]),
  refused("SpaceToBatchND", [of(1, 3), ints([2]), pairs([[0, 0]])]),
  call("SpaceToDepth", [of(2, 4, 6, 3)], { block_size: 2 }),
  call("DepthToSpace", [of(2, 2, 3, 18)], { block_size: 3 }),
  refused("DepthToSpace", [of(1, 1, 1, 3)], { block_size: 2 }),
  ...["SAME", "VALID"].map((padding) =>
    call("ExtractImagePatches", [of(2, 5, 6, 3)], { ...PATCHES, padding }),
  ),
];

function drawSlice(draw: Draw, rank: number) {
  const length = draw.int(0, rank + 1);
  const mask = (): number => (draw.int(0, 2) === 2 ? draw.int(0, 2 ** length - 1) : 0);
  const dtype = indexType(draw);
  const each = (item: () => number): Input => ints(list(length, item), dtype);
  const inputs = [
    each(() => draw.pick([0, 1, -1, draw.int(-9, 9)])),
    each(() => draw.pick([99, -1, -99, draw.int(-9, 9)])),
    each(() => draw.pick([1, 1, 1, -1, 2, -2, 3])),
  ];
  const attrs = {
    begin_mask: mask(),
    end_mask: mask(),
    ellipsis_mask: draw.bool() ? 1 << draw.int(0, length) : 0,
    new_axis_mask: mask(),
    shrink_axis_mask: mask(),
  };
  return { inputs, attrs };
}

/** A shape, an axis of it, and the axis as an op may be given it. */
function drawAxis(draw: Draw, mostRank = 7): [number[], number, number] {
  const shape = draw.shape(1, mostRank);
  const axis = draw.int(0, shape.length - 1);
  return [shape, axis, eitherEnd(draw, axis, shape.length)];
}

const resized = (shape: number[], axis: number, size: number): Input =>
  of(...shape.map((old, index) => (index === axis ? size : old)));

const drawPaddings = (draw: Draw, rank: number): number[][] =>
  list(rank, () => list(2, () => draw.pick([0, 0, 1, 2, 3])));

export const generators: Generator[] = [
  (draw) => {
    const shape = draw.bool() ? draw.shape() : [draw.size(3), draw.size(257), draw.size(257)];
    const perm = ints(shuffled(draw, [...shape.keys()]), indexType(draw));
    return call(rarely(draw) ? "ConjugateTranspose" : "Transpose", [of(...shape), perm]);
  },
  (draw) => {
    const shape = draw.shape();
    const starts = shape.map((size) => (draw.bool() ? draw.int(0, size) : 0));
    const sizes = shape.map((size, axis) => (draw.bool() ? draw.int(0, size - starts[axis]) : -1));
    return call("Slice", [of(...shape), ...bounds(starts, sizes)]);
  },
  (draw) => {
    const shape = draw.shape(0, 6);
    const { inputs, attrs } = drawSlice(draw, shape.length);
    if (draw.int(0, 3) < 3) return call("StridedSlice", [of(...shape), ...inputs], attrs);
    return call("TensorStridedSliceUpdate", [of(...shape), ...inputs, of()], attrs);
  },
  (draw) => {
    const shape = draw.shape(1, 5);
    const steps = shape.map(() => draw.pick([1, -1, 2, -3]));
    const part = of(...shape.map((size, axis) => Math.ceil(size / Math.abs(steps[axis]))));
    const slice = bounds(steps, steps, steps);
    const attrs = { begin_mask: 31, end_mask: 31 };
    if (draw.bool()) return call("StridedSliceGrad", [ints(shape), ...slice, part], attrs);
    return call("TensorStridedSliceUpdate", [of(...shape), ...slice, part], attrs);
  },
  (draw) => {
    const [shape, axis, given] = drawAxis(draw);
    const parts = list(draw.int(2, 5), () => resized(shape, axis, draw.size(9)));
    return rarely(draw)
      ? call("Concat", [ints(given), parts])
      : call("ConcatV2", [parts, ints(given)]);
  },
  (draw) => {
    const [shape, axis, given] = drawAxis(draw);
    const sizes = list(draw.int(1, 4), () => draw.size(5));
    const attrs = { num_split: sizes.length };
    const x = resized(
      shape,
      axis,
      sizes.reduce((sum, size) => sum + size),
    );
    if (draw.bool()) {
      return call("Split", [ints(given), resized(shape, axis, sizes[0] * sizes.length)], attrs);
    }
    if (draw.bool()) sizes[draw.int(0, sizes.length - 1)] = -1;
    return call("SplitV", [x, ints(sizes, indexType(draw)), ints(given)], attrs);
  },
  (draw) => {
    const shape = draw.shape(0, 6);
    const axis = draw.int(-shape.length - 1, shape.length);
    return call("Pack", [list(draw.int(1, 5), () => of(...shape))], { axis });
  },
  (draw) => {
    const [shape, axis, given] = drawAxis(draw);
    return call("Unpack", [of(...shape)], { axis: given, num: shape[axis] });
  },
  (draw) => {
    const shape = smallShape(draw, 0, 4);
    return call("Tile", [
      of(...shape),
      ints(
        shape.map(() => draw.size(4)),
        indexType(draw),
      ),
    ]);
  },
  (draw) => {
    const target = draw.shape(0, 5);
    const shape = target.slice(draw.int(0, target.length)).map((size) => (draw.bool() ? 1 : size));
    return call("BroadcastTo", [of(...shape), ints(target, indexType(draw))]);
  },
  (draw) => {
    const shape = draw.shape();
    const axes = [...shape.keys()]
      .filter(draw.bool)
      .map((axis) => eitherEnd(draw, axis, shape.length));
    if (!rarely(draw)) return call("ReverseV2", [of(...shape), ints(axes, indexType(draw))]);
    return call("Reverse", [of(...shape), { dtype: "bool", shape: [shape.length] }]);
  },
  (draw) => {
    const shape = draw.shape(2, 5);
    const [seq_dim, batch_dim] = shuffled(draw, [...shape.keys()]);
    const lengths = indices([shape[batch_dim]], shape[seq_dim] + 1, indexType(draw));
    return call("ReverseSequence", [of(...shape), lengths], { seq_dim, batch_dim });
  },
  (draw) => {
    const shape = draw.shape(1);
    const axes = list(draw.int(0, 3), () => draw.int(-shape.length, shape.length - 1));
    return call("Roll", [
      of(...shape),
      ...bounds(
        axes.map(() => draw.int(-80, 80)),
        axes,
      ),
    ]);
  },
  (draw) => {
    const shape = draw.bool() ? draw.shape(0, 3) : smallShape(draw, 0, 5);
    const inputs = [of(...shape), pairs(drawPaddings(draw, shape.length), indexType(draw))];
    return draw.bool() ? call("Pad", inputs) : call("PadV2", [...inputs, of()]);
  },
  (draw) => {
    const shape = smallShape(draw, 0, 4);
    const mode = draw.pick(["REFLECT", "SYMMETRIC"]);
    const most = shape.map((size) => Math.max(0, mode === "REFLECT" ? size - 1 : size));
    const paddings = most.map((width) => [draw.int(0, width), draw.int(0, width)]);
    if (draw.bool()) return call("MirrorPad", [of(...shape), pairs(paddings)], { mode });
    const padded = shape.map((size, axis) => size + paddings[axis][0] + paddings[axis][1]);
    return call("MirrorPadGrad", [plain(...padded), pairs(paddings)], { mode });
  },
  (draw) => {
    const blocks = list(draw.int(1, 3), () => draw.int(1, 3));
    const grid = blocks.map(() => draw.int(2, 4));
    const paddings = blocks.map(() => [draw.int(0, 1), draw.int(0, 1)]);
    const [batch, inner] = [draw.size(3), smallShape(draw, 0, 2)];
    const rest = [ints(blocks), pairs(paddings)];
    if (draw.bool()) {
      const batches = blocks.reduce((size, block) => size * block, batch);
      return call("BatchToSpaceND", [of(batches, ...grid, ...inner), ...rest]);
    }
    const sizes = grid.map((size, i) => size * blocks[i] - paddings[i][0] - paddings[i][1]);
    return call("SpaceToBatchND", [of(batch, ...sizes, ...inner), ...rest]);
  },
  (draw) => {
    const [images, height, width, depth] = smallShape(draw, 4, 4);
    const block = draw.int(2, 4);
    return draw.bool()
      ? call("SpaceToDepth", [of(images, height * block, width * block, depth)], {
          block_size: block,
        })
      : call("DepthToSpace", [of(images, height, width, depth * block ** 2)], {
          block_size: block,
        });
  },
  (draw) => {
    const sizes = (): number[] => [1, draw.int(1, 3), draw.int(1, 3), 1];
    const x = of(draw.size(2), draw.int(1, 12), draw.int(1, 12), draw.size(5));
    const padding = draw.pick(["SAME", "VALID"]);
    return call("ExtractImagePatches", [x], {
      ksizes: sizes(),
      strides: sizes(),
      rates: sizes(),
      padding,
    });
  },
];
