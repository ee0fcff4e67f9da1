import type { Case, Generator } from "../case.ts";

const tolerance = "accumulated";
const error = "INVALID_ARGUMENT";

function family(shape: number[], amount: number): Case[] {
  const images = { shape, range: [0, 1] } as const;
  return [
    ...["RGBToHSV", "HSVToRGB"].map((op): Case => ({ op, inputs: [images], tolerance })),
    ...["AdjustHue", "AdjustSaturation", "AdjustContrastv2"].map(
      (op): Case => ({ op, inputs: [images, { dtype: "float32", values: amount }], tolerance }),
    ),
  ];
}

const CORNERS = [0, 0, 0, 1, 1, 1, 0.5, 0.5, 0.5, 1, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0, 1, -1, -2, -3];

export const cases: Case[] = [
  {
    op: "RGBToHSV",
    inputs: [{ shape: [3, 3], values: [-1, 1, Infinity, 1, Infinity, 2, Infinity, 0, 1] }],
    dtypes: ["float32"],
    tolerance: "arithmetic",
  },
  ...family([2, 5, 4, 3], 0.3),
  ...family([3, 2, 3], -0.8),
  ...family([0, 2, 2, 3], 1.5),
  { op: "RGBToHSV", inputs: [{ shape: [8, 3], values: CORNERS }], tolerance },
  { op: "RGBToHSV", inputs: [{ shape: [2, 4] }], error },
  { op: "AdjustHue", inputs: [{ shape: [2, 3] }, { dtype: "float32", values: 0 }], error },
];

export const generators: Generator[] = [
  (draw) => draw.pick(family([...draw.shape(2, 4), 3], draw.int(-20, 20) / 20)),
];
