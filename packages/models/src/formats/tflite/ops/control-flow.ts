/** Loops, branches and calls. */

import type { DType } from "@tfn/core";
import { type Graph, invalid } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { Options } from "../file/file.ts";
import { accumulatorsOf } from "./accumulators.ts";
import type { Operation, Role, Translations } from "./operation.ts";
import { itemShapeOf, stackList } from "./scan.ts";

const resultTypes = (op: Operation): DType[] => op.def.outputs.map(({ dtype }) => dtype);
const argumentsOf = (op: Operation, first: number): Value[] =>
  op.ports.slice(first).map((port) => op.stored(port));

/** A subgraph as a function, which must fit these arguments. */
export function callee(
  op: Operation,
  index: number,
  args: readonly Value[],
  role: Role = {},
  results: readonly DType[] = role.isCondition ? ["bool"] : resultTypes(op),
): Graph {
  const subgraph = op.scope.file.subgraphAt(index);
  const graph = op.scope.file.functionOf(subgraph, role);
  const dtypesOf = (values: readonly Pick<Value, "dtype">[]): string =>
    `${values.map(({ dtype }) => dtype)}`;
  if (dtypesOf(graph.inputs) !== dtypesOf(args) || dtypesOf(subgraph.outputs) !== `${results}`)
    invalid(`subgraph ${graph.name} does not take and give what the op does.`);
  return graph;
}

function loop(op: Operation, { cond, body }: Options<"While">): Value[] {
  const { to } = op;
  const { file } = op.scope;
  const lists = accumulatorsOf(file.subgraphAt(cond), file.subgraphAt(body));
  const given = argumentsOf(op, 0);
  const shapes = given.map(
    (value, port) => lists.some((list) => list.port === port) && itemShapeOf(to, value),
  );
  const args = given.map((value, port) =>
    shapes[port] ? to.one("TensorListFromTensor", [value, shapes[port]]) : value,
  );
  const results = to.emit("While", args, {
    cond: callee(op, cond, args, { lists, isCondition: true }),
    body: callee(op, body, args, { lists }),
  });
  return results.map((value, port) =>
    shapes[port] ? stackList(to, value, shapes[port], given[port].dtype) : value,
  );
}

export const CONTROL_FLOW: Translations = {
  WHILE: (op) => loop(op, op.options("While")),
  STABLEHLO_WHILE: (op) => loop(op, op.options("StablehloWhile")),
  IF(op) {
    const { thenBranch, elseBranch } = op.options("If");
    const args = argumentsOf(op, 1);
    return op.to.emit("If", [op.scalar(0), ...args], {
      then_branch: callee(op, thenBranch, args),
      else_branch: callee(op, elseBranch, args),
      Tout: resultTypes(op),
    });
  },
  STABLEHLO_CASE(op) {
    const args = argumentsOf(op, 1);
    const branches = op.options("Case").branches.map((index) => callee(op, index, args));
    return op.to.emit("Case", [op.scalar(0), ...args], { branches, Tout: resultTypes(op) });
  },
  // A named op, which brings along what it means.
  STABLEHLO_COMPOSITE(op) {
    const args = argumentsOf(op, 0);
    return op.to.call(callee(op, op.options("Composite").subgraph, args), args, resultTypes(op));
  },
  // Its subgraph is the model's set-up.
  CALL_ONCE: () => [],
};
