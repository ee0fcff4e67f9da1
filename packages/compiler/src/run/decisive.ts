/** Finds the values whose elements decide a shape, so that a plan holds for those elements only. */

import {
  COUNTED_LOOP,
  isShapeOp,
  type Node,
  RULES,
  subgraphsOf,
  type ValueId,
  valueInputsOf,
} from "@tfn/core/internal";

/** Which of a node's inputs do. A branch's first input is its condition, and a loop's its count. */
export function valueEdges({ op, attrs, inputs }: Node): number[] {
  const bodies = subgraphsOf(attrs);
  if (bodies.length === 0) return valueInputsOf(RULES.get(op), attrs, inputs.length);
  const inside = bodies.map(({ nodes }) => decisiveValues(nodes));
  const isLoop = op === COUNTED_LOOP;
  return [...inputs.keys()].filter((at) =>
    at === 0 ? isLoop : inside.some((decisive) => decisive.has(isLoop ? at : at - 1)),
  );
}

export function decisiveValues(nodes: readonly Node[]): Set<ValueId> {
  const decisive = new Set<ValueId>();
  for (const node of nodes.toReversed()) {
    const passesOn = !isShapeOp(node.op) && node.outputs.some((id) => decisive.has(id));
    for (const id of passesOn ? node.inputs : valueEdges(node).map((index) => node.inputs[index]))
      decisive.add(id);
  }
  return decisive;
}
