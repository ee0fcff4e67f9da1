import { type Case, type Generator, type Input, ints } from "../case.ts";

const error = "INVALID_ARGUMENT";
const dtypes = ["float32"] as const;
const float = (values: number): Input => ({ dtype: "float32", values });
const unit = (shape: number[]): Input => ({ shape, range: [0, 1] });

function family(
  count: number,
  limit: number,
  overlap: number,
  least: number,
  special = false,
): Case[] {
  const scores = { ...unit([count]), special };
  const given = [unit([count, 4]), scores, ints(limit)];
  const thresholds = [float(overlap), float(least)];
  return [
    { op: "NonMaxSuppression", inputs: given, attrs: { iou_threshold: overlap } },
    { op: "NonMaxSuppressionV2", inputs: [...given, float(overlap)] },
    { op: "NonMaxSuppressionV3", inputs: [...given, ...thresholds] },
    {
      op: "NonMaxSuppressionWithOverlaps",
      inputs: [unit([count, count]), scores, ints(limit), ...thresholds],
    },
    ...[false, true].flatMap((pad_to_max_output_size): Case[] => [
      {
        op: "NonMaxSuppressionV4",
        inputs: [...given, ...thresholds],
        attrs: { pad_to_max_output_size },
      },
      ...[0, 0.5].map(
        (sigma): Case => ({
          op: "NonMaxSuppressionV5",
          inputs: [...given, { values: overlap }, { values: least }, { values: sigma }],
          attrs: { pad_to_max_output_size },
          tolerance: "transcendental",
          // TensorFlow rounds a float16 score after each decay, which can change the order.
          ...(sigma > 0 && { dtypes }),
        }),
      ),
    ]),
  ];
}

const combined = (shape: number[], shared: boolean, limits: number[], flags: boolean[]): Case => ({
  op: "CombinedNonMaxSuppression",
  inputs: [
    { shape: [...shape.slice(0, 2), shared ? 1 : shape[2], 4], range: [-0.2, 1.2] },
    unit(shape),
    ...limits.map((limit) => ints(limit)),
    float(0.3),
    float(0.4),
  ],
  attrs: { pad_per_class: flags[0], clip_boxes: flags[1] },
});

export const cases: Case[] = [
  ...family(40, 10, 0.25, 0.125),
  ...family(30, 50, 0.5, -Infinity, true),
  ...family(0, 3, 0.5, 0),
  ...family(5, 0, 0.5, 0),
  ...family(3, 2, 1.5, 0)
    .slice(1, 3)
    .map((item) => ({ ...item, error })),
  { op: "NonMaxSuppression", inputs: [unit([3, 4]), unit([2]), ints(1)], error },
  combined([2, 20, 3], true, [4, 10], [false, true]),
  combined([2, 20, 3], false, [2, 30], [true, false]),
  combined([1, 4, 2], false, [9, 30], [false, false]),
  { ...combined([1, 4, 2], false, [0, 3], [false, false]), error },
];

export const generators: Generator[] = [
  // In float16, TensorFlow's rounding decides an overlap that is near the threshold.
  (draw) => ({
    ...draw.pick(
      family(draw.size(70), draw.size(40), draw.int(0, 8) / 8, draw.int(-2, 8) / 8, draw.bool()),
    ),
    dtypes,
  }),
  (draw) =>
    combined(
      [draw.int(1, 3), draw.size(40), draw.int(1, 5)],
      draw.bool(),
      [draw.size(20), draw.size(40)],
      [draw.bool(), draw.bool()],
    ),
];
