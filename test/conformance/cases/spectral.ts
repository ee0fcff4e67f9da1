import { type Case, type Generator, ints } from "../case.ts";

const tolerance = "accumulated";
const error = "INVALID_ARGUMENT";
const PRECISIONS = [
  { Treal: "float32", Tcomplex: "complex64" },
  { Treal: "float64", Tcomplex: "complex128" },
] as const;

/** The real transforms' inputs are longer than they need be by `spare` on each axis. */
function family(batch: number[], lengths: number[], spare = 0): Case[] {
  const suffix = lengths.length > 1 ? `${lengths.length}D` : "";
  const shapeOf = (sizes: number[]): number[] => [...batch, ...sizes.map((size) => size + spare)];
  const bins = lengths.with(-1, (lengths[lengths.length - 1] >> 1) + 1);
  return [
    ...["FFT", "IFFT"].map(
      (op): Case => ({ op: op + suffix, inputs: [{ shape: shapeOf(lengths) }], tolerance }),
    ),
    ...PRECISIONS.flatMap((attrs): Case[] => [
      {
        op: `RFFT${suffix}`,
        inputs: [{ dtype: attrs.Treal, shape: shapeOf(lengths) }, ints(lengths)],
        attrs,
        tolerance,
      },
      {
        op: `IRFFT${suffix}`,
        inputs: [{ dtype: attrs.Tcomplex, shape: shapeOf(bins) }, ints(lengths)],
        attrs,
        tolerance,
      },
    ]),
  ];
}

export const cases: Case[] = [
  // Each radix, a prime on either side of the largest one, and a multiple of a large prime.
  ...[1, 2, 8, 15, 31, 37, 400, 514].flatMap((length) => family([3], [length])),
  ...family([], [6], 3),
  ...family([0], [4]),
  ...family([2], [6, 37], 1),
  ...family([], [4, 3, 5], 2),
  { op: "RFFT", inputs: [{ dtype: "float32", shape: [4] }, ints([0])], error },
  { op: "RFFT", inputs: [{ dtype: "float32", shape: [4] }, ints([8])], error },
  { op: "FFT2D", inputs: [{ shape: [4] }], error },
];

export const generators: Generator[] = [
  (draw) => {
    const rank = draw.int(1, 3);
    const lengths = Array.from({ length: rank }, () => draw.int(0, [300, 40, 10][rank - 1]));
    const batch = Array.from({ length: draw.int(0, 2) }, () => draw.int(0, 3));
    return draw.pick(family(batch, lengths, draw.int(0, 2)));
  },
];
