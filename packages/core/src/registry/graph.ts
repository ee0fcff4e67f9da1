import type { DType } from "../tensor/dtype.ts";
import type { PartialShape } from "../tensor/shape.ts";
import type { Attrs } from "./op-def.ts";

/** A value's number. A graph's inputs are 0 to n - 1; every other value is one node's output. */
export type ValueId = number;

export interface ValueType {
  readonly dtype: DType;
  readonly shape: PartialShape;
}

export interface Node {
  readonly op: string;
  /** For messages and profiles only; need not be unique. */
  readonly name: string;
  /** Flat: a list input takes as many places as its count or type-list attribute says. */
  readonly inputs: readonly ValueId[];
  readonly outputs: readonly ValueId[];
  /** Complete, defaults included. A Const's `value` is a HostTensor; a function is a Graph. */
  readonly attrs: Attrs;
}

/**
 * The one graph form: plain, immutable data that survives `structuredClone`.
 * Nodes stand in the order in which they run, so there are no control edges, and no cycles:
 * loops and branches are While, If and Case nodes that hold their bodies as attributes.
 */
export interface Graph {
  readonly name: string;
  readonly inputs: readonly ValueType[];
  readonly nodes: readonly Node[];
  readonly outputs: readonly ValueId[];
}

export const isGraph = (value: unknown): value is Graph =>
  typeof value === "object" && value !== null && "nodes" in value && "outputs" in value;

/** The functions that a node's attributes hold. */
export function subgraphsOf(attrs: Attrs): Graph[] {
  const graphs: Graph[] = [];
  for (const name in attrs) {
    const value = attrs[name];
    if (isGraph(value)) graphs.push(value);
    else if (Array.isArray(value) && isGraph(value[0])) graphs.push(...(value as Graph[]));
  }
  return graphs;
}

/** Attributes with `replace` applied to each function in them. */
export function mapFunctions(attrs: Attrs, replace: (graph: Graph, attr: string) => Graph): Attrs {
  if (subgraphsOf(attrs).length === 0) return attrs;
  const inValue = (attr: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => inValue(attr, item));
    return isGraph(value) ? replace(value, attr) : value;
  };
  return Object.fromEntries(
    Object.entries(attrs).map(([attr, value]) => [attr, inValue(attr, value)]),
  ) as Attrs;
}

/** A graph's nodes, with those inside its calls, loops and branches. */
export function allNodesOf(root: Graph): Node[] {
  const graphs = new Set([root]);
  for (const { nodes } of graphs) {
    for (const { attrs } of nodes) for (const body of subgraphsOf(attrs)) graphs.add(body);
  }
  return [...graphs].flatMap(({ nodes }) => nodes);
}
