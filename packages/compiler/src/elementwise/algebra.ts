/**
 * Exports spell one formula in many ways. Rather than list them, the fusions evaluate the
 * arithmetic that they find at a few points: rational functions that agree there are the same.
 */
import { numbersOf } from "@tfn/core/internal";
import { isConstant, type Value } from "../ir.ts";

const ARITHMETIC = new Map<string, (a: number, b: number) => number>([
  ["Add", (a, b) => a + b],
  ["AddV2", (a, b) => a + b],
  ["Sub", (a, b) => a - b],
  ["Mul", (a, b) => a * b],
  ["Div", (a, b) => a / b],
  ["RealDiv", (a, b) => a / b],
  ["Pow", (a, b) => (Number.isInteger(b) ? a ** b : Number.NaN)],
  ["SquaredDifference", (a, b) => (a - b) ** 2],
  ["Neg", (a) => -a],
  ["Square", (a) => a * a],
  ["Reciprocal", (a) => 1 / a],
]);

const DEPTH = 7;

/** Of mixed signs and sizes, so that neither a tiny term nor a huge one goes unseen. */
const PROBES = [
  [0.73, -1.91, 0.37, 2.9, -0.59],
  [-3.1, 0.43, 5.3, -0.17, 1.3],
  [907.3, 61.7, -0.013, 7.1, 229.1],
];

/** NaN unless `value` is a literal with one element. */
export const literalNumber = (value: Value): number =>
  value.host && value.size === 1 ? numbersOf(value)[0] : Number.NaN;

const arithmeticOf = (value: Value): ((a: number, b: number) => number) | undefined =>
  isConstant(value) ? undefined : ARITHMETIC.get(value.producer?.op ?? "");

/** `root`, and the values that it is computed from by arithmetic, nearest first. */
export function ingredients(root: Value, stops: readonly Value[] = []): Value[] {
  const depths = new Map([[root, 0]]);
  for (const [value, depth] of depths) {
    if (depth === DEPTH || stops.includes(value) || !arithmeticOf(value)) continue;
    for (const input of value.producer?.inputs ?? []) {
      if (!depths.has(input)) depths.set(input, depth + 1);
    }
  }
  return [...depths.keys()];
}

/** Whether `root` is `formula` of the variables, as nearly as float32 constants allow. */
export const computes = (
  root: Value,
  variables: readonly (Value | undefined)[],
  formula: (...numbers: number[]) => number,
): boolean =>
  PROBES.every((probe) => {
    const evaluate = (value: Value, depth: number): number => {
      if (variables.includes(value)) return probe[variables.indexOf(value)];
      const apply = depth < DEPTH && arithmeticOf(value);
      if (!apply) return literalNumber(value);
      const [a, b] = value.producer?.inputs.map((input) => evaluate(input, depth + 1)) ?? [];
      return apply(a, b);
    };
    return Math.abs(evaluate(root, 0) / formula(...probe) - 1) < 5e-7;
  });
