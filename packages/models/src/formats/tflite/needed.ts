/**
 * The ops that some outputs need. A finished graph drops the others by itself, but not those that tfn
 * does not know, which for all it can tell have effects.
 */

import type { OperatorDef } from "./file/file.ts";
import type { TensorDef } from "./file/tensors.ts";
import { CONTROL_FLOW } from "./ops/control-flow.ts";
import { flexOpOf } from "./ops/flex.ts";

const isState = (tensor: TensorDef | undefined): boolean =>
  tensor !== undefined && (tensor.isVariable || tensor.dtype === "resource");

const mayHaveEffects = (operator: OperatorDef): boolean =>
  operator.outputs.length === 0 ||
  operator.inputs.some(isState) ||
  operator.op in CONTROL_FLOW ||
  flexOpOf(operator) !== undefined;

export function neededOperators(
  operators: readonly OperatorDef[],
  results: readonly TensorDef[],
): OperatorDef[] {
  const needed = new Set<TensorDef | undefined>(results);
  const kept: OperatorDef[] = [];
  for (const operator of operators.toReversed()) {
    if (!mayHaveEffects(operator) && !operator.outputs.some((each) => needed.has(each))) continue;
    kept.push(operator);
    for (const input of operator.inputs) needed.add(input);
  }
  return kept.reverse();
}
