import type { DType } from "@tfn/core";
import { type Case, type Generator, type Input, ints } from "../case.ts";

const error = "INVALID_ARGUMENT";
const FLOATS = ["float32", "float64", "float16", "bfloat16"] as const;
const SIGNED = ["int32", "int64"] as const;
const DISTRIBUTIONS: [op: string, dtypes: readonly DType[]][] = [
  ["StatelessRandomUniform", FLOATS],
  ["StatelessRandomNormal", FLOATS],
  ["StatelessTruncatedNormal", FLOATS],
  ["StatelessRandomUniformInt", SIGNED],
  ["StatelessRandomUniformFullInt", [...SIGNED, "uint32", "uint64"]],
];

const seed = ints([7, -3], "int64");
const stream = (counter: bigint[], algorithm = 1): Input[] => [
  ints([0x1234_5678_9abc_def0n], "uint64"),
  ints(counter, "uint64"),
  ints(algorithm),
];
const ALL_ONES = 2n ** 64n - 1n;

function draw(
  op: string,
  dtype: DType,
  shape: number[],
  source: Input[],
  bounds = [-5, 1000],
): Case {
  const range = op.endsWith("UniformInt") ? bounds.map((bound) => ints(bound, dtype)) : [];
  return {
    op: source.length > 1 ? `${op}V2` : op,
    inputs: [ints(shape), ...source, ...range],
    attrs: { dtype },
    tolerance: op.includes("Normal") ? "transcendental" : "exact",
  };
}

const multinomial = (shape: number[], samples: number, special = false): Case => ({
  op: "StatelessMultinomial",
  inputs: [{ shape, special }, ints(samples), seed],
});

// A stateful op's second call differs from its first, so test/numerics compares their streams.
const stateful = (op: string, inputs: Input[], attrs = {}): Case => ({ op, inputs, attrs });

export const cases: Case[] = [
  ...DISTRIBUTIONS.flatMap(([op, dtypes]) =>
    dtypes.flatMap((dtype) => [
      draw(op, dtype, [3, 7], [seed]),
      draw(op, dtype, [], [ints([-1, 2])]),
      draw(op, dtype, [4099], stream([5n, 6n], 3)),
      // The counter carries through all four of its words.
      draw(op, dtype, [37], stream([ALL_ONES - 2n, 2n ** 32n - 1n])),
    ]),
  ),
  draw("StatelessRandomUniform", "float32", [200_003], [seed]),
  draw("StatelessRandomUniform", "float32", [0, 3], [seed]),
  draw("StatelessRandomUniformInt", "int32", [9], [seed], [-(2 ** 31), 2 ** 31 - 1]),
  { ...draw("StatelessRandomUniformInt", "int32", [9], [seed], [3, 3]), error },
  { ...draw("StatelessRandomUniform", "float32", [-1], [seed]), error },
  { ...draw("StatelessRandomUniform", "float32", [2], [ints([1, 2, 3])]), error },
  { ...draw("StatelessRandomUniform", "float32", [2], stream([1n])), error },
  { ...draw("StatelessRandomUniform", "float32", [2], stream([1n, 2n], 7)), error },
  { op: "StatelessRandomGetKeyCounter", inputs: [{ values: [-4, 9] }] },
  { op: "StatelessRandomGetKeyCounterAlg", inputs: [{ values: [-4, 9] }] },
  { op: "StatelessRandomGetAlg", inputs: [] },
  multinomial([3, 5], 7),
  multinomial([2, 9], 6, true),
  multinomial([0, 5], 2),
  { ...multinomial([2, 0], 2), error },
  { op: "StatelessShuffle", inputs: [{ shape: [23, 2] }, ...stream([1n, 2n])] },
  { op: "StatelessShuffle", inputs: [{ shape: [] }, ...stream([1n, 2n])] },
  ...["RandomUniform", "RandomStandardNormal", "TruncatedNormal"].flatMap((op) =>
    FLOATS.map((dtype) => stateful(op, [{ values: [2, 0] }], { dtype })),
  ),
  stateful("RandomUniformInt", [ints([3]), { values: 4 }, { values: 5 }]),
  stateful("RandomShuffle", [{ shape: [1, 3] }]),
  stateful("Multinomial", [{ values: [[-Infinity, 1, NaN]] }, ints(4)]),
];

export const generators: Generator[] = [
  (choose) => {
    const [op, dtypes] = choose.pick(DISTRIBUTIONS);
    const word = (): number => choose.int(-(2 ** 31), 2 ** 31 - 1);
    const counter = [BigInt.asUintN(64, BigInt(choose.int(-50, 50))), BigInt(choose.int(0, 9))];
    const source = choose.bool() ? [ints([word(), word()], choose.pick(SIGNED))] : stream(counter);
    return draw(op, choose.pick(dtypes), choose.shape(), source, [word(), word()]);
  },
  // With more rows, libtensorflow's results depend on how it shares them between threads.
  (choose) => multinomial([choose.int(0, 1), choose.size(70)], choose.size(70), choose.bool()),
  (choose) => ({
    op: "StatelessShuffle",
    inputs: [{ shape: choose.shape() }, ...stream([BigInt(choose.int(0, 999)), 0n])],
  }),
];
