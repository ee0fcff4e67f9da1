import type { OpAttrs } from "@tfn/core";
import { type Case, type Draw, type Generator, type Input, ints } from "../case.ts";

const tolerance = "accumulated";
const error = "INVALID_ARGUMENT";
const dtypes = ["float32"] as const;
const floats = (values: number | number[] | number[][]): Input => ({ dtype: "float32", values });
const pixels = (shape: number[]): Input => ({ shape, range: [0, 100] });

const MODES = [{}, { align_corners: true }, { half_pixel_centers: true }];
const KERNELS = "box triangle gaussian keyscubic mitchellcubic lanczos1 lanczos3 lanczos5".split(
  " ",
);
const FILL_MODES = ["CONSTANT", "REFLECT", "WRAP", "NEAREST"];

function resizes(shape: number[], size: number[], attrs: OpAttrs): Case[] {
  const [x, grads] = [pixels(shape), [shape[0], ...size, shape[3]]];
  const inputs = [x, ints(size)];
  const ofGrads = [{ dtype: "float32", shape: grads } as const, x];
  return [
    { op: "ResizeBilinear", inputs, attrs, tolerance },
    { op: "ResizeBicubic", inputs, attrs, tolerance },
    { op: "ResizeNearestNeighbor", inputs: [{ shape, special: true }, ints(size)], attrs },
    { op: "ResizeBilinearGrad", inputs: ofGrads, attrs, tolerance },
    { op: "ResizeBicubicGrad", inputs: ofGrads, attrs, tolerance },
    {
      op: "ResizeNearestNeighborGrad",
      inputs: [{ shape: grads }, ints(shape.slice(1, 3))],
      attrs,
      tolerance,
    },
    ...(attrs.half_pixel_centers ? [] : [{ op: "ResizeArea", inputs, attrs, tolerance } as const]),
  ];
}

function scalings(shape: number[], size: number[], moves: number[][], attrs: OpAttrs): Case[] {
  const [x, rest] = [pixels(shape), moves.map(floats)];
  const grads = { shape: [shape[0], ...size, shape[3]] };
  return [
    { op: "ScaleAndTranslate", inputs: [x, ints(size), ...rest], attrs, tolerance },
    { op: "ScaleAndTranslateGrad", inputs: [grads, x, ...rest], attrs, tolerance },
  ];
}

function crops(
  shape: number[],
  size: number[],
  edges: number[][],
  at: number[],
  method: string,
): Case[] {
  const boxes = [{ ...floats(edges.flat()), shape: [at.length, 4] }, ints(at)];
  const grads: Input = { dtype: "float32", shape: [at.length, ...size, shape[3]] };
  return [
    {
      op: "CropAndResize",
      inputs: [pixels(shape), ...boxes, ints(size)],
      attrs: { method, extrapolation_value: -2 },
      tolerance,
    },
    ...(["float32", "float64", "float16"] as const).map(
      (T): Case => ({
        op: "CropAndResizeGradImage",
        inputs: [grads, ...boxes, ints(shape)],
        attrs: { method, T },
        tolerance,
      }),
    ),
    { op: "CropAndResizeGradBoxes", inputs: [grads, { shape }, ...boxes], tolerance },
  ];
}

const project = (
  shape: number[],
  size: number[],
  rows: number[][],
  attrs: OpAttrs,
  fill?: number,
): Case => ({
  op: `ImageProjectiveTransformV${fill === undefined ? 2 : 3}`,
  inputs: [pixels(shape), floats(rows), ints(size), ...(fill === undefined ? [] : [floats(fill)])],
  attrs,
  tolerance: "arithmetic",
});

const inFloat32 = (list: Case[]): Case[] => list.map((item) => ({ ...item, dtypes }));

// Inside, flipped, overhanging, and a single point.
const BOXES = [
  [0, 0, 1, 1],
  [0.9, 0.8, 0.1, 0.3],
  [-0.3, 0.2, 0.7, 1.4],
  [0.5, 0.5, 0.5, 0.5],
];
const TURN = [0.8, -0.6, 2.5, 0.6, 0.8, -7.25, 0.01, -0.02];
// The last row of the matrix makes the depth zero in column 2.
const HORIZON = [1, 0, 0, 0, 1, 0, -0.5, 0];

export const cases: Case[] = [
  ...resizes([2, 5, 4, 3], [8, 3], MODES[0]),
  ...MODES.flatMap((attrs) =>
    inFloat32([
      ...resizes([1, 3, 9, 1], [7, 4], attrs),
      ...resizes([2, 4, 4, 17], [8, 8], attrs),
      ...resizes([1, 6, 2, 2], [1, 1], attrs),
      ...resizes([1, 1, 1, 2], [2, 3], attrs),
      ...resizes([1, 3, 3, 4], [3, 3], attrs),
    ]),
  ),
  ...inFloat32(resizes([1, 90, 70, 8], [131, 150], MODES[2]).slice(0, 3)),
  ...inFloat32(resizes([0, 2, 2, 3], [4, 4], {})),
  ...scalings(
    [1, 5, 6, 3],
    [4, 9],
    [
      [0.8, 1.5],
      [0, 0],
    ],
    {},
  ),
  ...KERNELS.flatMap((kernel_type) =>
    [true, false].flatMap((antialias) =>
      inFloat32(
        scalings(
          [2, 17, 6, 2],
          [6, 11],
          [
            [0.3, 1.7],
            [0.6, -2],
          ],
          { kernel_type, antialias },
        ),
      ),
    ),
  ),
  ...crops([2, 6, 5, 3], [4, 3], BOXES, [1, 0, 0, 1], "bilinear"),
  ...crops([2, 6, 5, 5], [1, 7], BOXES, [1, 0, 0, 1], "nearest"),
  ...crops([1, 2, 2, 1], [2, 2], [], [], "bilinear"),
  ...crops([2, 2, 2, 1], [2, 2], [BOXES[0]], [2], "bilinear").map((item) => ({ ...item, error })),
  { ...crops([1, 2, 2, 1], [2, 2], [[0, NaN, 1, 1]], [0], "bilinear")[0], dtypes, error },
  ...["NEAREST", "BILINEAR"].flatMap((interpolation) => [
    project([2, 5, 6, 3], [7, 4], [TURN], { interpolation }),
    project([2, 5, 6, 3], [7, 4], [TURN, HORIZON], { interpolation }, 9.5),
    ...inFloat32(
      FILL_MODES.map((fill_mode) =>
        project([1, 3, 4, 5], [12, 11], [TURN], { interpolation, fill_mode }, 1),
      ),
    ),
  ]),
  { op: "ResizeBilinear", inputs: [pixels([1, 2, 2, 1]), ints([0, 2])], dtypes, error },
  { op: "ResizeBilinear", inputs: [pixels([2, 2, 1]), ints([2, 2])], dtypes, error },
  { ...resizes([1, 2, 2, 1], [3, 3], { ...MODES[1], ...MODES[2] })[0], dtypes, error },
  {
    ...scalings(
      [1, 2, 2, 1],
      [3, 3],
      [
        [0, 1],
        [0, 0],
      ],
      {},
    )[0],
    dtypes,
    error,
  },
  { ...project([1, 2, 2, 1], [2, 2], [TURN], { interpolation: "CUBIC" }), dtypes, error },
];

const drawImages = (draw: Draw): number[] => [
  draw.int(0, 2),
  draw.size(20),
  draw.size(20),
  draw.size(18),
];
const drawSize = (draw: Draw): number[] => [draw.int(1, 24), draw.int(1, 24)];
const drawList = (draw: Draw, length: number, low: number, high: number): number[] =>
  Array.from({ length }, () => draw.int(low * 40, high * 40) / 40);

export const generators: Generator[] = [
  (draw) => draw.pick(resizes(drawImages(draw), drawSize(draw), draw.pick(MODES))),
  (draw) => {
    const moves = [drawList(draw, 2, 0, 3), drawList(draw, 2, -3, 3)];
    const attrs = { kernel_type: draw.pick(KERNELS), antialias: draw.bool() };
    return draw.pick(scalings(drawImages(draw), drawSize(draw), moves, attrs));
  },
  (draw) => {
    const shape = drawImages(draw).with(0, 2);
    const at = Array.from({ length: draw.int(0, 4) }, () => draw.int(0, 1));
    const edges = at.map(() => drawList(draw, 4, -0.25, 1.25));
    // TensorFlow sums a float16 gradient in float16, and over many crops drifts from the true sum.
    return draw.pick(
      crops(shape, drawSize(draw), edges, at, draw.pick(["bilinear", "nearest"])).filter(
        ({ attrs }) => attrs?.T !== "float16",
      ),
    );
  },
  (draw) => {
    const row = [...drawList(draw, 6, -3, 3), ...drawList(draw, 2, -0.05, 0.05)];
    const attrs = {
      interpolation: draw.pick(["NEAREST", "BILINEAR"]),
      fill_mode: draw.pick(FILL_MODES),
    };
    return project(drawImages(draw), drawSize(draw), [row], attrs, draw.pick([undefined, 3.5]));
  },
];
