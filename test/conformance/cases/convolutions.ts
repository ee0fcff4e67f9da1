import type { OpAttrs, Tensor } from "@tfn/core";
import {
  type Case,
  type Draw,
  type Generator,
  type Input,
  ints,
  type ProgramCase,
} from "../case.ts";

const tolerance = "accumulated";
const dtypes = ["float32"] as const;
const error = "INVALID_ARGUMENT";
const shaped = (...shapes: number[][]): Input[] => shapes.map((shape) => ({ shape }));

interface Setting {
  readonly image: number[];
  readonly filter: number[];
  readonly strides?: number[];
  readonly dilations?: number[];
  /** A name, or the pads before and after each spatial axis. */
  readonly padding?: string | number[];
}

const DEPTHWISE = "DepthwiseConv2dNative";

function attrsOf({ image, strides, dilations, padding = "SAME" }: Setting): OpAttrs {
  const full = (steps = image.slice(2).fill(1)): number[] => [1, ...steps, 1];
  const pads = Array.isArray(padding)
    ? { padding: "EXPLICIT", explicit_paddings: [0, 0, ...padding, 0, 0] }
    : { padding };
  return { strides: full(strides), dilations: full(dilations), ...pads };
}

/** The op and its two gradients. */
function family(op: string, setting: Setting): Case[] {
  const { image, filter, strides = [], dilations = [], padding = "SAME" } = setting;
  const spatial = image.slice(1, -1).map((length, axis) => {
    const pads = Array.isArray(padding) ? padding[2 * axis] + padding[2 * axis + 1] : 0;
    const reach = padding === "SAME" ? 0 : (filter[axis] - 1) * (dilations[axis] ?? 1);
    return Math.ceil((length + pads - reach) / (strides[axis] ?? 1));
  });
  const [depth, count] = filter.slice(-2);
  const [x, w, dy] = shaped(image, filter, [
    image[0],
    ...spatial,
    op === DEPTHWISE ? depth * count : count,
  ]);
  const [attrs, version] = [attrsOf(setting), op === "Conv3D" ? "V2" : ""];
  return [
    { op, inputs: [x, w], attrs, tolerance },
    { op: `${op}BackpropInput${version}`, inputs: [ints(image), w, dy], attrs, tolerance },
    { op: `${op}BackpropFilter${version}`, inputs: [x, ints(filter), dy], attrs, tolerance },
  ];
}

const PLAIN: Setting[] = [
  { image: [1, 9, 11, 3], filter: [3, 3, 3, 10], strides: [2, 2] },
  { image: [2, 5, 6, 17], filter: [1, 1, 17, 9] },
  { image: [1, 7, 7, 8], filter: [1, 1, 8, 5], strides: [2, 2] },
  { image: [1, 8, 9, 70], filter: [3, 3, 70, 35] },
  { image: [3, 24, 20, 1], filter: [3, 3, 1, 8], padding: "VALID" },
  { image: [1, 6, 5, 4], filter: [4, 3, 4, 3], strides: [2, 3], padding: [3, 0, 1, 2] },
  { image: [1, 1, 90, 100], filter: [1, 4, 100, 2], strides: [1, 2] },
  { image: [2, 8, 12, 3], filter: [2, 2, 3, 5], strides: [2, 2] },
  { image: [0, 4, 4, 2], filter: [2, 2, 2, 3] },
];

const DEPTHWISE_SETTINGS: Setting[] = [
  ...[3, 5, 7].flatMap((size) =>
    [1, 2].map((step) => ({
      image: [1, 10, 19, 18],
      filter: [size, size, 18, 1],
      strides: [step, step],
    })),
  ),
  { image: [2, 24, 24, 3], filter: [3, 3, 3, 1], padding: "VALID" },
  { image: [1, 7, 8, 5], filter: [2, 3, 5, 3], strides: [3, 3], padding: [1, 0, 2, 2] },
  { image: [1, 6, 6, 1], filter: [3, 3, 1, 4] },
];

const VOLUME: Setting = { image: [2, 4, 5, 6, 3], filter: [2, 3, 2, 3, 5], strides: [2, 1, 2] };
const UNIT = { strides: [1, 1, 1, 1], padding: "SAME" } as const;
const HALVING = { strides: [1, 2, 2, 1], padding: "VALID" } as const;

type Tfn = Parameters<ProgramCase["program"]>[0];

const normalize = ({ raw }: Tfn, x: Tensor, scale: Tensor, shift: Tensor): Tensor =>
  raw.AddV2({ x: raw.Mul({ x, y: scale }), y: shift });

const padImage = ({ raw }: Tfn, input: Tensor): Tensor =>
  raw.Pad({
    input,
    paddings: [
      [0, 0],
      [1, 2],
      [0, 1],
      [0, 0],
    ],
  });

const programs: ProgramCase[] = [
  // Large enough for Winograd, with tiles shared between threads and with tiles of their own.
  ...[
    [2, 13, 10, 37],
    [1, 37, 34, 22],
  ].map(
    (image): ProgramCase => ({
      name: `3x3 convolution of [${image}] with batch norm, a residual and leaky ReLU`,
      inputs: shaped(image),
      constants: shaped([3, 3, image[3], image[3]], [image[3]], [image[3]]),
      program: (tfn, x, filter, scale, shift) => {
        const y = normalize(tfn, tfn.raw.Conv2D({ input: x, filter, ...UNIT }), scale, shift);
        return tfn.raw.LeakyRelu({ features: tfn.raw.AddV2({ x, y }) });
      },
    }),
  ),
  {
    name: "Pad before a convolution, a depthwise one and pools",
    inputs: shaped([2, 9, 8, 6]),
    constants: shaped([3, 3, 6, 2]),
    program: (tfn, x, filter) => {
      const [{ raw }, input, ksize] = [tfn, padImage(tfn, x), [1, 2, 3, 1]];
      return [
        raw.Conv2D({ input, filter, ...HALVING }),
        raw.Conv2D({ input, filter, ...UNIT }),
        raw.DepthwiseConv2dNative({ input, filter, ...HALVING }),
        raw.MaxPool({ input, ksize, ...HALVING }),
        raw.MaxPool({ input, ksize, ...UNIT }),
        raw.AvgPool({ value: input, ksize, ...HALVING }),
      ];
    },
  },
  {
    name: "a dilated convolution written with SpaceToBatchND",
    inputs: shaped([2, 9, 7, 5]),
    constants: shaped([3, 3, 5, 1], [5]),
    program: ({ raw }, x, filter, bias) => {
      const block_shape = [2, 3];
      const input = raw.SpaceToBatchND({
        input: x,
        block_shape,
        paddings: [
          [2, 3],
          [3, 5],
        ],
      });
      const y = raw.DepthwiseConv2dNative({ input, filter, ...UNIT, padding: "VALID" });
      const value = raw.BatchToSpaceND({
        input: y,
        block_shape,
        crops: [
          [0, 1],
          [4, 1],
        ],
      });
      return raw.BiasAdd({ value, bias });
    },
  },
  {
    name: "a transposed convolution with batch norm and ReLU",
    inputs: shaped([2, 5, 6, 7]),
    constants: shaped([3, 3, 9, 7], [9], [9]),
    program: (tfn, out_backprop, filter, scale, shift) => {
      const operands = { input_sizes: [2, 10, 12, 9], filter, out_backprop };
      const y = tfn.raw.Conv2DBackpropInput({ ...operands, ...HALVING, padding: "SAME" });
      return tfn.raw.Relu({ features: normalize(tfn, y, scale, shift) });
    },
  },
  // Wide enough to run a band of lines at a time.
  ...[
    { size: 3, step: 1, image: [2, 41, 37, 6] },
    { size: 5, step: 2, image: [1, 60, 43, 6] },
  ].map(
    ({ size, step, image }): ProgramCase => ({
      name: `expand, ${size}x${size} depthwise and project`,
      inputs: shaped(image),
      constants: shaped([1, 1, 6, 70], [size, size, 70, 1], [1, 1, 70, 6], [70]),
      program: ({ raw }, x, expand, filter, project, bias) => {
        const value = raw.Conv2D({ input: x, filter: expand, ...UNIT });
        const input = raw.Relu6({ features: raw.BiasAdd({ value, bias }) });
        const strides = [1, step, step, 1];
        const features = raw.DepthwiseConv2dNative({ input, filter, ...UNIT, strides });
        const y = raw.Conv2D({ input: raw.LeakyRelu({ features }), filter: project, ...UNIT });
        return step === 1 ? raw.AddV2({ x, y }) : y;
      },
    }),
  ),
  {
    name: "a residual block that only strided 1x1 convolutions read",
    inputs: shaped([2, 9, 8, 5]),
    constants: shaped([3, 3, 5, 4], [1, 1, 4, 5], [1, 1, 5, 7], [1, 1, 5, 7]),
    program: ({ raw }, x, wide, narrow, ...branches) => {
      const input = raw.Relu({ features: raw.Conv2D({ input: x, filter: wide, ...UNIT }) });
      const sum = raw.AddV2({ x, y: raw.Conv2D({ input, filter: narrow, ...UNIT }) });
      const [left, right] = branches.map((filter) =>
        raw.Conv2D({ input: sum, filter, ...HALVING }),
      );
      return raw.AddV2({ x: left, y: right });
    },
  },
  {
    name: "a wide image convolved to one channel and to several",
    inputs: shaped([2, 5, 700, 5]),
    constants: shaped([3, 4, 5, 1], [1], [3, 4, 5, 3]),
    program: ({ raw }, input, lone, bias, filter) => [
      raw.Relu({
        features: raw.BiasAdd({ value: raw.Conv2D({ input, filter: lone, ...UNIT }), bias }),
      }),
      raw.Conv2D({ input, filter, ...UNIT, strides: [1, 2, 3, 1] }),
    ],
  },
  {
    name: "a gated image before a 1x1 convolution",
    inputs: shaped([3, 5, 6, 7], [3, 1, 1, 7]),
    constants: shaped([1, 1, 7, 7], [7]),
    program: ({ raw }, x, gate, filter, bias) => {
      const value = raw.Conv2D({ input: raw.Mul({ x: gate, y: x }), filter, ...UNIT });
      return raw.AddV2({ x, y: raw.BiasAdd({ value, bias }) });
    },
  },
  {
    name: "a grouped convolution with batch norm",
    inputs: shaped([1, 6, 7, 12]),
    constants: shaped([3, 3, 4, 15], [15], [15]),
    program: (tfn, input, filter, scale, shift) =>
      normalize(tfn, tfn.raw.Conv2D({ input, filter, ...UNIT }), scale, shift),
  },
];

export const cases: (Case | ProgramCase)[] = [
  ...family("Conv2D", { image: [2, 5, 4, 3], filter: [2, 3, 3, 4], strides: [2, 1] }),
  ...family(DEPTHWISE, { image: [2, 5, 4, 3], filter: [2, 3, 3, 2] }),
  ...family("Conv3D", VOLUME),
  ...[
    ...PLAIN.flatMap((setting) => family("Conv2D", setting)),
    ...DEPTHWISE_SETTINGS.flatMap((setting) => family(DEPTHWISE, setting)),
    family("Conv2D", { image: [1, 9, 10, 5], filter: [3, 2, 5, 6], dilations: [2, 3] })[0],
    family("Conv2D", { image: [1, 5, 5, 6], filter: [3, 3, 2, 9] })[0],
    family("Conv2D", { image: [1, 5, 5, 6], filter: [3, 3, 1, 6], dilations: [2, 2] })[0],
    {
      op: "Conv2D",
      inputs: [
        { shape: [1, 3, 3, 3], values: new Array(27).fill(1) },
        { shape: [2, 1, 3, 3], values: new Array(18).fill(1) },
      ],
      attrs: { ...UNIT, strides: [1, 5, 2, 1] },
      expected: [[6, 6, 6, 6, 6, 6]],
    },
    { op: "Conv2D", inputs: shaped([1, 5, 5, 3], [3, 3, 2, 4]), attrs: UNIT, error },
    { op: "Conv2D", inputs: shaped([5, 5, 3], [3, 3, 3, 4]), attrs: UNIT, error },
    { op: "Conv2D", inputs: shaped([1, 2, 2, 3], [7, 7, 3, 4]), attrs: HALVING, error },
    { op: DEPTHWISE, inputs: shaped([1, 5, 5, 4], [3, 3, 2, 1]), attrs: UNIT, error },
    {
      op: "Conv2DBackpropInput",
      inputs: [ints([1, 9, 9, 3]), ...shaped([3, 3, 3, 4], [1, 5, 5, 4])],
      attrs: UNIT,
      error,
    },
  ].map((one) => ({ ...one, dtypes })),
  ...programs.map((one): ProgramCase => ({ ...one, dtypes, tolerance })),
];

function drawCase(op: string, draw: Draw): Case {
  const axes = op === "Conv3D" ? [0, 1, 2] : [0, 1];
  const size = axes.map(() => draw.int(1, op === "Conv3D" ? 3 : 5));
  const step = draw.int(1, 3);
  const strides = axes.map(() => (op === DEPTHWISE ? step : draw.int(1, 3)));
  const dilations = axes.map(() => (op === "Conv2D" ? draw.pick([1, 1, 2, 3]) : 1));
  const spatial = axes.map(
    (axis) =>
      (size[axis] - 1) * dilations[axis] + draw.int(1, axis === 1 && op !== "Conv3D" ? 40 : 8),
  );
  const channels = 1 + draw.size(18);
  const explicit = axes.flatMap(() => [draw.int(0, 2), draw.int(0, 2)]);
  const setting = {
    image: [draw.size(3), ...spatial, channels],
    filter: [...size, channels, op === DEPTHWISE ? draw.int(1, 2) : 1 + draw.size(18)],
    strides,
    dilations,
    padding: draw.pick(["SAME", "VALID", op === "Conv3D" ? "SAME" : explicit]),
  };
  // libtensorflow has no dilated gradients, and sums gradients and volumes of halves as halves.
  const drawn = family(op, setting)[
    dilations.some((dilation) => dilation > 1) ? 0 : draw.int(0, 2)
  ];
  return drawn.op === op && op !== "Conv3D" ? drawn : { ...drawn, dtypes: ["float32", "float64"] };
}

export const generators: Generator[] = ["Conv2D", "Conv3D", DEPTHWISE].map(
  (op) => (draw) => drawCase(op, draw),
);
