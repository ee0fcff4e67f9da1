// What conformance cases cannot show: wording, unknown sizes, copies avoided, and threads.
import { profileKernels } from "@tfn/compiler";
import { executeOp, jit, tensor, tidy } from "@tfn/core";
import { checkCall, hostTensor, op, setBackend, specOf } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { beforeAll, expect, test } from "vitest";

beforeAll(async () => setBackend(await createWasmBackend({ threads: 3 })));

const ramp = (...shape: number[]) =>
  tensor(
    new Int32Array(shape.reduce((size, next) => size * next)).map((_, index) => index),
    shape,
  );

test.each([
  [
    "GatherV2",
    [
      [1, 2],
      [
        [0, 1],
        [1, 5],
      ],
      0,
    ],
    "indices[1, 1] = 5 is not in [0, 2).",
  ],
  [
    "GatherNd",
    [
      [[1, 2, 3]],
      [
        [0n, 2n],
        [0n, -1n],
      ],
    ],
    "indices[1, 1] = -1 is not in [0, 3).",
  ],
  [
    "Gather",
    [
      [1, 2],
      [...Array(40).fill(1), 2, 3, ...Array(40).fill(0)],
    ],
    "indices[40] = 2",
  ],
  [
    "SparseSegmentSum",
    [
      [1, 2],
      [0, 1, 1],
      [0, 2, 1],
    ],
    "segment_ids[1] = 2",
  ],
  [
    "SparseSegmentSum",
    [
      [1, 2],
      [0, 1, 1],
      [1, 0, 1],
    ],
    "segment_ids[1] = 0 breaks the rising",
  ],
])("%s names a bad index and its position", (name, inputs, message) => {
  expect(() => executeOp(name, inputs)).toThrow(message);
});

/** A list is the shape of a float32 input, and an object holds known int32 values. */
test.each([
  ["Reshape", [[-1, 6], { values: [-1, 2, 3] }], {}, [-1, 2, 3]],
  ["Squeeze", [[-1, 1, 3]], { squeeze_dims: [1] }, [-1, 3]],
  ["Transpose", [[-1, 2], { values: [1, 0] }], {}, [2, -1]],
  ["ConcatV2", [[-1, 2], [5, 3], { values: 1 }], {}, [5, 5]],
  ["ConcatV2", [[-1, 2], [5, 2], { values: 0 }], {}, [-1, 2]],
  [
    "Pack",
    [
      [-1, 2],
      [-1, -1],
    ],
    { axis: 1 },
    [-1, 2, 2],
  ],
  ["Split", [{ values: 0 }, [-1, 2]], { num_split: 2 }, [-1, 2]],
  ["Slice", [[-1, 4], { values: [1, 1] }, { values: [-1, -1] }], {}, [-1, 3]],
  [
    "StridedSlice",
    [[-1, -1, 4], ...[0, 0, 1].map((item) => ({ values: [item] }))],
    { shrink_axis_mask: 1 },
    [-1, 4],
  ],
  [
    "Pad",
    [
      [-1, 2],
      {
        values: [
          [1, 1],
          [0, 3],
        ],
      },
    ],
    {},
    [-1, 5],
  ],
  ["Tile", [[-1, 2], { values: [2, 2] }], {}, [-1, 4]],
  ["GatherV2", [[-1, 7], { values: [0, 0] }, { values: 0 }], {}, [2, 7]],
  ["TopKV2", [[-1, -1], { values: 3 }], {}, [-1, 3]],
])("%s keeps the sizes that are known", (name, inputs, attrs, shape) => {
  const known = inputs.map((input) =>
    Array.isArray(input) ? undefined : hostTensor(input.values, undefined, "int32"),
  );
  const specs = inputs.map((input, index) =>
    Array.isArray(input) ? specOf("float32", input) : specOf("int32", known[index]!.shape),
  );
  expect(checkCall(name, specs, attrs, (index) => known[index]?.data).outputs[0].shape).toEqual(
    shape,
  );
});

test("a chain of moves that cancel runs one copy", async () => {
  using moved = jit((x) => {
    const rows = executeOp("Unpack", [op("Transpose", [x, [1, 2, 0]])], { axis: 1, num: 4 });
    const whole = op("Pad", [
      op("Pack", [rows], { axis: 1 }),
      [
        [0, 0],
        [0, 0],
        [0, 0],
      ],
    ]);
    return op("Reshape", [op("Transpose", [whole, [1, 0, 2]]), [-1]]);
  });
  using x = ramp(2, 3, 4);
  const profile = await profileKernels(async () => moved(x).dispose());
  expect(profile.map(({ command }) => command)).toEqual(["Copy"]);
});

test("threads share a large transpose, gather and top-k", () => {
  const [batches, rows, columns] = [3, 517, 389];
  tidy(() => {
    const x = ramp(batches, rows, columns);
    const reversed = Int32Array.from({ length: columns }, (_, index) => columns - 1 - index);
    const [turned, gathered, sorted] = [
      op("Transpose", [x, [0, 2, 1]]),
      op("GatherV2", [x, reversed, 2]),
      op("TopKV2", [x, columns]),
    ].map((result) => result.dataSync());
    const misplaced = (x.dataSync() as Int32Array).filter((index) => {
      const [line, column] = [Math.floor(index / columns), index % columns];
      const mirror = line * columns + reversed[column];
      const across = (Math.floor(line / rows) * columns + column) * rows + (line % rows);
      return turned[across] !== index || gathered[mirror] !== index || sorted[mirror] !== index;
    });
    expect(misplaced.length).toBe(0);
  });
});
