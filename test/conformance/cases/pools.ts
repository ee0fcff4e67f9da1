import type { Tensor } from "@tfn/core";
import { type Case, type Draw, type Generator, ints, type ProgramCase } from "../case.ts";
import { typesOf } from "./host/helpers.ts";

const tolerance = "accumulated";
const dtypes = ["float32"] as const;
const error = "INVALID_ARGUMENT";

interface Setting {
  readonly image: number[];
  readonly size: number[];
  readonly steps: number[];
  readonly padding: "SAME" | "VALID";
}

/** Every op that slides this window. */
function family({ image, size, steps, padding }: Setting): Case[] {
  const spatial = size.map((span, axis) =>
    Math.ceil((image[axis + 1] - (padding === "SAME" ? 0 : span - 1)) / steps[axis]),
  );
  const channels = image[image.length - 1];
  const [x, y] = [{ shape: image }, { shape: [image[0], ...spatial, channels] }];
  const [ksize, strides] = [size, steps].map((list) => [1, ...list, 1]);
  const attrs = { ksize, strides, padding };
  const suffix = size.length === 3 ? "3D" : "";
  const shared: Case[] = [
    { op: `MaxPool${suffix}`, inputs: [x], attrs },
    { op: `AvgPool${suffix}`, inputs: [x], attrs, tolerance },
    { op: `AvgPool${suffix}Grad`, inputs: [ints(image), y], attrs, tolerance },
  ];
  if (suffix) return shared;
  const filter = { shape: [...size, channels] };
  const morphology = { attrs: { strides, padding, rates: [1, 1, 1, 1] }, tolerance } as const;
  const stepInputs = [ints(ksize), ints(strides)];
  return [
    ...shared,
    { op: "MaxPoolV2", inputs: [x, ...stepInputs], attrs: { padding } },
    { op: "MaxPoolGrad", inputs: [x, y, y], attrs, tolerance },
    { op: "MaxPoolGradV2", inputs: [x, y, y, ...stepInputs], attrs: { padding }, tolerance },
    {
      op: "MaxPoolWithArgmax",
      inputs: [x],
      attrs: { ...attrs, include_batch_in_index: size[0] > 2 },
    },
    { op: "Dilation2D", inputs: [x, filter], ...morphology },
    { op: "Dilation2DBackpropInput", inputs: [x, filter, y], ...morphology },
    { op: "Dilation2DBackpropFilter", inputs: [x, filter, y], ...morphology },
  ];
}

const WINDOW = { ksize: [1, 2, 2, 1], strides: [1, 1, 2, 1], padding: "SAME" } as const;
const VOLUME = { ksize: [1, 2, 2, 3, 1], strides: [1, 1, 2, 2, 1], padding: "SAME" } as const;
const IMAGE = { shape: [2, 3, 4, 5] };
const POOLED = { shape: [2, 3, 2, 5] };

/** These gradients read the forward op's real results. */
const programs: ProgramCase[] = [
  {
    name: "MaxPool3DGrad",
    inputs: [{ shape: [2, 3, 4, 5, 6] }, { shape: [2, 3, 2, 3, 6] }],
    dtypes: ["float32", "bfloat16"],
    program: ({ raw }, input, grad) => {
      const orig_output = raw.MaxPool3D({ input, ...VOLUME });
      return raw.MaxPool3DGrad({ orig_input: input, orig_output, grad, ...VOLUME });
    },
  },
  {
    name: "MaxPool3DGradGrad",
    inputs: [{ shape: [2, 3, 4, 5, 6] }, { shape: [2, 3, 4, 5, 6] }],
    dtypes: typesOf("MaxPool3DGradGrad", "T"),
    program: ({ raw }, input, grad) => {
      const pooled = raw.MaxPool3D({ input: raw.Cast({ x: input, DstT: "float32" }), ...VOLUME });
      const orig_output = raw.Cast({ x: pooled, DstT: input.dtype });
      return raw.MaxPool3DGradGrad({ orig_input: input, orig_output, grad, ...VOLUME });
    },
  },
  {
    name: "MaxPoolGradGrad and MaxPoolGradGradV2",
    inputs: [IMAGE, IMAGE],
    dtypes: typesOf("MaxPoolGradGrad", "T"),
    program: ({ raw }, input, grad): Tensor[] => {
      // MaxPool itself has fewer dtypes.
      const pooled = raw.MaxPool({ input: raw.Cast({ x: input, DstT: "float64" }), ...WINDOW });
      const operands = {
        orig_input: input,
        orig_output: raw.Cast({ x: pooled, DstT: input.dtype }),
        grad,
      };
      return [
        raw.MaxPoolGradGrad({ ...operands, ...WINDOW }),
        raw.MaxPoolGradGradV2({ ...operands, ...WINDOW }),
      ];
    },
  },
  {
    name: "MaxPoolGradWithArgmax",
    inputs: [IMAGE, POOLED],
    dtypes: typesOf("MaxPoolGradWithArgmax", "T"),
    program: ({ executeOp }, input, grad) =>
      [false, true].flatMap((include_batch_in_index) => {
        const attrs = { ...WINDOW, include_batch_in_index };
        const [, argmax] = executeOp("MaxPoolWithArgmax", [input], attrs);
        return executeOp("MaxPoolGradWithArgmax", [input, grad, argmax], attrs);
      }),
  },
];

const LOCAL = { depth_radius: 2, bias: 2, alpha: 0.1, beta: 0.75 };

export const cases: (Case | ProgramCase)[] = [
  ...family({ image: [2, 5, 6, 3], size: [3, 2], steps: [2, 1], padding: "SAME" }),
  ...family({ image: [2, 4, 5, 4, 3], size: [2, 3, 2], steps: [1, 2, 2], padding: "SAME" }),
  ...[
    ...["MaxPool", "AvgPool", "MaxPoolWithArgmax"].map(
      (op): Case => ({
        op,
        inputs: [{ shape: [2, 9, 9, 19], special: true }],
        attrs: WINDOW,
        tolerance,
      }),
    ),
    {
      op: "MaxPoolGrad",
      inputs: [{ ...IMAGE, special: true }, POOLED, POOLED],
      attrs: WINDOW,
      tolerance,
    },
  ].map((one) => ({ ...one, dtypes: ["float32", "float64"] }) as Case),
  { op: "LRN", inputs: [{ shape: [2, 2, 3, 7] }], attrs: LOCAL, tolerance },
  { op: "LRNGrad", inputs: [IMAGE, IMAGE, IMAGE], attrs: LOCAL, tolerance },
  ...[
    ...family({ image: [1, 9, 8, 21], size: [2, 2], steps: [2, 2], padding: "VALID" }),
    ...family({ image: [1, 3, 3, 1], size: [5, 4], steps: [1, 1], padding: "SAME" }),
    ...family({ image: [0, 3, 3, 2], size: [2, 2], steps: [1, 1], padding: "VALID" }).map((one) =>
      one.op === "MaxPoolWithArgmax" ? { ...one, error } : one,
    ),
    {
      op: "MaxPool",
      inputs: [IMAGE],
      attrs: { ...WINDOW, padding: "EXPLICIT", explicit_paddings: [0, 0, 1, 0, 1, 1, 0, 0] },
    },
    {
      op: "MaxPool",
      inputs: [{ shape: [2, 2, 3, 6] }],
      attrs: { ksize: [1, 1, 1, 3], strides: [1, 1, 1, 3], padding: "VALID" },
    },
    {
      op: "Dilation2D",
      inputs: [{ shape: [1, 7, 8, 2] }, { shape: [3, 2, 2] }],
      attrs: { strides: [1, 1, 1, 1], rates: [1, 2, 3, 1], padding: "VALID" },
    },
    { op: "MaxPool", inputs: [{ shape: [3, 4, 5] }], attrs: WINDOW, error },
    { op: "AvgPool", inputs: [IMAGE], attrs: { ...WINDOW, ksize: [1, 0, 2, 1] }, error },
    { op: "MaxPoolGrad", inputs: [IMAGE, POOLED, IMAGE], attrs: WINDOW, error },
  ].map((one) => ({ ...one, dtypes })),
  ...programs.map((one): ProgramCase => ({ ...one, tolerance })),
];

function drawCase(rank: number, draw: Draw): Case {
  const size = Array.from({ length: rank }, () => draw.int(1, 4));
  const spatial = size.map((span) => span + draw.int(0, 12 / rank));
  const image = [draw.size(3), ...spatial, 1 + draw.size(18)];
  const steps = size.map(() => draw.int(1, 3));
  return draw.pick(family({ image, size, steps, padding: draw.pick(["SAME", "VALID"] as const) }));
}

export const generators: Generator[] = [(draw) => drawCase(2, draw), (draw) => drawCase(3, draw)];
