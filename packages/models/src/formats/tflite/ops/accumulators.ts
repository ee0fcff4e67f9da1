/**
 * TFLite has no lists. The converter carries one through a loop as a tensor, and sets item i by
 * joining the items before it, the new one, and those after it. That copies them all at each turn.
 */

import type { OperatorDef, Subgraph } from "../file/file.ts";
import type { TensorDef } from "../file/tensors.ts";

/** A carried tensor that a loop only sets an item of. */
export interface Accumulator {
  readonly port: number;
  readonly index: TensorDef;
  /** With a first axis of size 1. */
  readonly item: TensorDef;
  /** The slices and the join. */
  readonly operators: readonly OperatorDef[];
}

type Maybe = TensorDef | undefined;

const holdsOnly = (tensor: Maybe, value: number): boolean =>
  tensor?.dtype === "int32" &&
  (tensor.constant?.data as Int32Array | undefined)?.every((each) => each === value) === true;

function countUses({ operators, outputs }: Subgraph): Map<Maybe, number> {
  const uses = new Map<Maybe, number>();
  for (const tensor of [...operators.flatMap(({ inputs }) => inputs), ...outputs])
    uses.set(tensor, (uses.get(tensor) ?? 0) + 1);
  return uses;
}

export function accumulatorsOf(cond: Subgraph, body: Subgraph): Accumulator[] {
  const producers = new Map<Maybe, OperatorDef>(
    body.operators.map((each) => [each.outputs[0], each]),
  );
  const producer = (tensor: Maybe, ...ops: string[]): OperatorDef | undefined => {
    const found = tensor && producers.get(tensor);
    return found && !found.isCustom && ops.includes(found.op) ? found : undefined;
  };
  /** The scalar with which a vector starts, if the rest of it is all `filler`. */
  function leadOf(vector: Maybe, filler: number): Maybe {
    const [head, ...rest] = producer(vector, "CONCATENATION")?.inputs ?? [vector];
    const scalar = producer(head, "RESHAPE", "EXPAND_DIMS")?.inputs[0];
    const isPlain = scalar?.shape.length === 0 && rest.every((part) => holdsOnly(part, filler));
    return isPlain ? scalar : undefined;
  }
  const [inCond, inBody] = [countUses(cond), countUses(body)];

  return body.inputs.flatMap((items, port) => {
    const join = producer(body.outputs[port], "CONCATENATION");
    if (join?.inputs.length !== 3 || items.scaling) return [];
    const { axis, activation } = join.options("Concatenation");
    const [before, item, after] = join.inputs;
    const [head, tail] = [producer(before, "SLICE"), producer(after, "SLICE")];
    if (axis !== 0 || activation !== 0 || item?.shapeSignature?.[0] !== 1 || !head || !tail)
      return [];
    const index = leadOf(head.inputs[2], -1);
    const successor = producer(leadOf(tail.inputs[1], 0), "ADD");
    const isSetting =
      [head, tail].every(({ inputs }) => inputs[0] === items) &&
      holdsOnly(head.inputs[1], 0) &&
      holdsOnly(tail.inputs[2], -1) &&
      successor?.inputs[0] === index &&
      holdsOnly(successor?.inputs[1], 1);
    const isPrivate =
      !inCond.has(cond.inputs[port]) &&
      inBody.get(items) === 2 &&
      [before, after, body.outputs[port]].every((tensor) => inBody.get(tensor) === 1);
    return index && isSetting && isPrivate
      ? [{ port, index, item, operators: [head, tail, join] }]
      : [];
  });
}
