/** Does for all of a loop's turns at once what an op in its body does for one. */
import { applyOp } from "../dispatch/dispatch.ts";
import { op } from "../dispatch/execute-op.ts";
import { knownElements } from "../dispatch/symbolic.ts";
import type { Node } from "../registry/graph.ts";
import { forOps, opTable } from "../rules/rule.ts";
import { times } from "../sizes/arithmetic.ts";
import { normalizeAxis, type Shape, sameShape } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** Computes a value's rows for all the turns, along a new first axis. */
export type Rows = () => Tensor;

export interface Turn {
  readonly node: Node;
  readonly args: readonly Tensor[];
  /** Undefined for an argument that is the same in every turn. */
  readonly rows: readonly (Rows | undefined)[];
  /** Of the result. */
  readonly shape: Shape;
  readonly count: number;
}

const reshape = (x: Tensor, shape: Shape): Tensor =>
  sameShape(x.shape, shape) ? x : op("Reshape", [x, shape]);

/** Takes the turns for more examples. */
export const asOneBatch = (rows: Tensor): Tensor =>
  reshape(rows, [times(rows.shape[0], rows.shape[1]), ...rows.shape.slice(2)]);

function onExamples({ node, args, rows: [first, ...rest], shape, count }: Turn): Rows | undefined {
  const { op, attrs } = node;
  const isProduct = op.includes("MatMul");
  const mixesExamples = attrs.transpose_a || attrs.adj_x || (isProduct && args[1].rank > 2);
  if (!first || rest.some(Boolean) || mixesExamples) return undefined;
  return () => {
    const [y] = applyOp(op, [asOneBatch(first()), ...args.slice(1)], attrs);
    return reshape(y, [count, ...shape]);
  };
}

function reshaped({ rows: [first], shape, count }: Turn): Rows | undefined {
  return first && (() => reshape(first(), [count, ...shape]));
}

function onElements({ node, args, rows, shape, count }: Turn): Rows {
  const aligned = (arg: Tensor, whole: Rows): Tensor =>
    reshape(whole(), [count, ...shape.slice(arg.rank).fill(1), ...arg.shape]);
  return () => {
    const inputs = args.map((arg, at) => (rows[at] ? aligned(arg, rows[at]) : arg));
    return applyOp(node.op, inputs, node.attrs)[0];
  };
}

function gathered({ node, args, rows: [ofTable, indices], shape }: Turn): Rows | undefined {
  const [table, , given] = args;
  if (ofTable || !indices || node.attrs.batch_dims) return undefined;
  const axis = normalizeAxis(Number(knownElements(given)?.[0]), table.rank);
  return () => {
    const [picked] = applyOp(node.op, [table, indices(), given], node.attrs);
    const order = [axis, ...shape.map((_, at) => (at < axis ? at : at + 1))];
    return axis === 0 ? picked : op("Transpose", [picked, order]);
  };
}

/** One long run of these takes much less time than many short ones. */
const COSTLY = opTable(
  forOps("MatMul BatchMatMulV2 Conv2D Conv3D DepthwiseConv2dNative", onExamples),
  { GatherV2: gathered },
);
/** These are as quick in the loop, where their results stay in cache. */
const CHEAP = opTable(
  forOps("Reshape ExpandDims Squeeze", reshaped),
  forOps("Add AddV2 Sub Mul RealDiv Neg Cast FloorMod Maximum Minimum Less SelectV2", onElements),
  { BiasAdd: onExamples },
);

export const isCostly = (op: string): boolean => COSTLY.has(op);

/** Undefined if the op has to run turn by turn. */
export const forAllTurns = (turn: Turn): Rows | undefined =>
  (COSTLY.get(turn.node.op) ?? CHEAP.get(turn.node.op))?.(turn);
