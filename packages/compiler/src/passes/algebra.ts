/**
 * Exports spell one formula in many ways. Rather than list them, the passes evaluate the
 * arithmetic that they find at a few points: rational functions that agree there are the same.
 */
import { type Instruction, isConstant, type Value } from "../ir/ir.ts";
import { numberOf } from "../ir/values.ts";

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

/**
 * Of mixed signs and sizes, and out to the ends of float32, so that no term goes unseen: an
 * epsilon that is added to a formula is all of it somewhere.
 */
const PROBES = [
  [0.73, -1.91, 0.37, 2.9, -0.59],
  [-3.1, 0.43, 5.3, -0.17, 1.3],
  [907.3, 61.7, -0.013, 7.1, 229.1],
  [7.3e-41, -1.9e-41, 3.7e-41, 2.9, -5.9e-41],
  [-3.1e38, 4.3e37, 5.3e38, -0.17, 1.3],
];

const arithmeticOf = (value: Value): ((a: number, b: number) => number) | undefined =>
  isConstant(value) ? undefined : ARITHMETIC.get(value.producer?.op ?? "");

/** `root`, and the values that it is computed from by arithmetic, nearest first. */
export function ingredients(root: Value, stops: readonly Value[] = []): Value[] {
  const found = [root];
  for (let depth = 0, next = 0; depth < DEPTH; depth++) {
    for (const end = found.length; next < end; next++) {
      const value = found[next];
      if (!value.producer || stops.includes(value) || !arithmeticOf(value)) continue;
      for (const input of value.producer.inputs) if (!found.includes(input)) found.push(input);
    }
  }
  return found;
}

type Variables = readonly (Value | undefined)[];

function evaluate(value: Value, variables: Variables, probe: number[], depth: number): number {
  const variable = variables.indexOf(value);
  if (variable >= 0) return probe[variable];
  const apply = depth < DEPTH && arithmeticOf(value);
  if (!apply) return numberOf(value);
  const { inputs } = value.producer as Instruction;
  const a = evaluate(inputs[0], variables, probe, depth + 1);
  return apply(a, inputs.length > 1 ? evaluate(inputs[1], variables, probe, depth + 1) : a);
}

/** Whether `root` is `formula` of the variables, as nearly as float32 constants allow. */
export const computes = (
  root: Value,
  variables: Variables,
  formula: (...numbers: number[]) => number,
): boolean =>
  PROBES.every(
    (probe) => Math.abs(evaluate(root, variables, probe, 0) / formula(...probe) - 1) < 5e-7,
  );
