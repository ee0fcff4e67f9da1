/** Where a graph leaves a target for the backend beside it. */

import {
  expandLoops,
  type Graph,
  inline,
  isControlFlow,
  recognizeLoops,
  subgraphsOf,
} from "@tfn/core/internal";
import type { Target } from "../ir/target.ts";
import { partition } from "./partition.ts";
import { plannableOn } from "./plannable.ts";

export interface Crossing {
  readonly op: string;
  readonly node: string;
  /** Whether it has to wait for something that the target has computed. */
  readonly readsBack: boolean;
}

/** The nodes that do not run on the target, in order. A loop's or a branch's condition counts as one. */
export function crossingsOf(target: Target, source: Graph): Crossing[] {
  const canPlan = plannableOn(target);
  function crossingsIn(graph: Graph, isNested: boolean): Crossing[] {
    const computed = new Set(isNested ? graph.inputs.keys() : []);
    return partition(graph, canPlan).flatMap((part) => {
      if ("segment" in part || isControlFlow(part.op))
        for (const id of part.outputs) computed.add(id);
      if ("segment" in part || part.op === "Const") return [];
      const { op, name: node, inputs, attrs } = part;
      const inner = isControlFlow(op) ? subgraphsOf(attrs) : [];
      const readsBack = isControlFlow(op) || inputs.some((id) => computed.has(id));
      return [{ op, node, readsBack }, ...inner.flatMap((body) => crossingsIn(body, true))];
    });
  }
  return crossingsIn(expandLoops(recognizeLoops(inline(source), canPlan), canPlan), false);
}
