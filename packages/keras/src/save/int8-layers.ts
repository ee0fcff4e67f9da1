/** Which layers Keras 3.15 can open and run as int8. It quantises others too, and then fails on them. */

import type { Layer } from "../layers/layer.ts";

const missingFrom = (term: string, other: string): number =>
  [...term].filter((letter) => !other.includes(letter)).length;

/** Keras moves each summed axis of a scale to an axis that the operand lacks, and misplaces any that is left over. */
function takesEquation(equation: string): boolean {
  if (equation.includes(".")) return false;
  const [input, weight, output] = equation.replaceAll(" ", "").split(/,|->/);
  const fits = (term: string): boolean => missingFrom(term, output) <= missingFrom(output, term);
  const sumsLastAxes = input.startsWith(output.slice(0, -1)) && missingFrom(output, input) === 1;
  return fits(weight) && (fits(input) || sumsLastAxes);
}

/** `written` are the layers that have configs in the file. */
export function kerasRunsAsInt8(layer: Layer, written: readonly Layer[]): boolean {
  const parents = written.filter(({ children }) => [...children.values()].includes(layer));
  // It calls its layer's float32 code, which takes the levels for the weights.
  if (parents.some(({ className }) => className === "TimeDistributed")) return false;
  const hasConfig = written.includes(layer);
  const { halfPolicy } = hasConfig ? layer : (parents[0] ?? layer);
  if (/^(mixed_)?float16$/.test(`${halfPolicy}`)) return false;
  const { equation } = layer.config as { equation?: string };
  return !equation || !hasConfig || takesEquation(equation);
}
