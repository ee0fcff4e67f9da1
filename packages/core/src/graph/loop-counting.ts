/** Works out how often a While turns, where counters alone decide that. */
import { isStateful } from "../registry/effects.ts";
import type { Graph, Node, ValueId } from "../registry/graph.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";
import { integersOf, type TypedBuilder } from "./typed-builder.ts";

export const producersOf = ({ nodes }: Graph): Map<ValueId, Node> =>
  new Map(nodes.flatMap((node) => node.outputs.map((id) => [id, node])));

/** What each turn adds to each of the loop's variables: 0 if it stays, undefined if it is no counter. */
export function stepsOf(body: Graph): (number | undefined)[] {
  const producers = producersOf(body);
  return body.outputs.map((id, port) => {
    if (id === port) return 0;
    const { op, inputs = [] } = producers.get(id) ?? {};
    const side = inputs.indexOf(port);
    const sign = op === "Add" || op === "AddV2" ? 1 : op === "Sub" && side === 0 ? -1 : 0;
    const constant = side < 0 ? undefined : producers.get(inputs[1 - side]);
    const isScalar = (constant?.attrs.value as HostTensor | undefined)?.shape.length === 0;
    return (isScalar && sign * (integersOf(constant)?.[0] ?? 0)) || undefined;
  });
}

/** Whether each holds while its first operand is the lower, and whether it holds for equal ones. */
const COMPARISONS: Readonly<Record<string, readonly [boolean, boolean]>> = {
  Less: [true, false],
  LessEqual: [true, true],
  Greater: [false, false],
  GreaterEqual: [false, true],
};

/** Adds the nodes that compute the count from the loop's `inputs`. */
export function countTurns(
  to: TypedBuilder,
  cond: Graph,
  inputs: readonly ValueId[],
  steps: readonly (number | undefined)[],
  add: (node: Node, inputs: ValueId[]) => readonly ValueId[],
): ValueId | undefined {
  if (cond.nodes.some(isStateful)) return undefined;
  const producers = producersOf(cond);
  const varies = steps.map((step) => step !== 0);
  for (const node of cond.nodes)
    for (const id of node.outputs) varies[id] = node.inputs.some((input) => varies[input]);
  const outside = to.splice({ ...cond, outputs: [...varies.keys()] }, inputs, add);

  function limitOf(id: ValueId): ValueId | undefined {
    const { op = "", inputs: operands = [] } = producers.get(id) ?? {};
    if (op === "Reshape" || op === "Squeeze") return limitOf(operands[0]);
    if (op === "LogicalAnd") {
      const [a, b] = operands.map(limitOf);
      return a === undefined || b === undefined ? undefined : to.op("Minimum", a, b);
    }
    const side = operands.findIndex((operand) => steps[operand]);
    if (!Object.hasOwn(COMPARISONS, op) || side < 0 || varies[operands[1 - side]]) return undefined;
    const [isFirstLower, isInclusive] = COMPARISONS[op];
    const step = steps[operands[side]] as number;
    if (step > 0 !== (isFirstLower === (side === 0))) return undefined;
    const [start, bound] = [outside[operands[side]], outside[operands[1 - side]]];
    if (step === 1 && !isInclusive && to.isZero(start)) return bound;
    // Spelled so that a bound at the end of int32 does not overflow.
    const divided = (a: ValueId, b: ValueId): ValueId =>
      to.op("FloorDiv", to.op("Sub", a, b), to.integers(step));
    return isInclusive
      ? to.op("AddV2", divided(bound, start), to.integers(1))
      : to.op("Neg", divided(start, bound));
  }

  const limit = limitOf(cond.outputs[0]);
  if (limit === undefined) return undefined;
  return to.op("Maximum", to.op("Reshape", limit, to.integers([])), to.integers(0));
}
