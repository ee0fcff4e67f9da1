/** Loops, branches, variables, tables and random numbers. */

import type { DType } from "@tfn/core";
import { type Graph, invalid } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { OperatorDef } from "../file/file.ts";
import { dtypeOf } from "../file/tensors.ts";
import { onStored } from "./movement.ts";
import type { Operation, Translation, Translations } from "./operation.ts";

export function variableNameOf(operator: OperatorDef): string {
  const { container, name } = operator.options("VarHandle");
  return container ? `${container}/${name}` : name || "variable";
}

const resultTypes = (op: Operation): DType[] => op.def.outputs.map(({ dtype }) => dtype);
const argumentsOf = (op: Operation, first: number): Value[] =>
  op.ports.slice(first).map((port) => op.stored(port));

/** A function that must fit these arguments. */
export function callee(
  op: Operation,
  index: number,
  args: readonly Value[],
  isCondition = false,
): Graph {
  const graph = op.scope.functionAt(index, isCondition);
  const fits =
    graph.inputs.length === args.length &&
    graph.inputs.every(({ dtype }, port) => dtype === args[port].dtype);
  if (!fits || graph.outputs.length !== (isCondition ? 1 : op.def.outputs.length))
    invalid(`subgraph ${graph.name} does not take and give what the op does.`);
  return graph;
}

const random =
  (name: string): Translation =>
  (op) => {
    // A seed may be too wide for a number. TFLite's streams are not TensorFlow's in any case.
    const [seed, seed2] = Object.values(op.options("Random")).map((each) => each % 2 ** 53);
    const { dtype } = op.output();
    const inputs = op.ports.map((port) => (port === 0 ? op.stored(port) : op.scalar(port)));
    return op.to.one(name, inputs, { seed, seed2, dtype, output_dtype: dtype });
  };

export const STATE: Translations = {
  IF(op) {
    const { thenBranch, elseBranch } = op.options("If");
    const args = argumentsOf(op, 1);
    return op.to.emit("If", [op.scalar(0), ...args], {
      then_branch: callee(op, thenBranch, args),
      else_branch: callee(op, elseBranch, args),
      Tout: resultTypes(op),
    });
  },
  WHILE(op) {
    const { cond, body } = op.options("While");
    const args = argumentsOf(op, 0);
    return op.to.emit("While", args, {
      cond: callee(op, cond, args, true),
      body: callee(op, body, args),
    });
  },
  // Its subgraph is the model's set-up.
  CALL_ONCE: () => [],

  VAR_HANDLE: ({ to, def, scope }) =>
    to.one("VarHandleOp", [], {
      shared_name: variableNameOf(def),
      dtype: scope.variableType(def),
      shape: null,
    }),
  READ_VARIABLE: onStored("ReadVariableOp", (op) => ({ dtype: op.output().dtype })),
  ASSIGN_VARIABLE: onStored("AssignVariableOp"),

  HASHTABLE(op) {
    const { id, keyType, valueType } = op.options("Hashtable");
    const types = { key_dtype: dtypeOf(keyType), value_dtype: dtypeOf(valueType) };
    return op.to.one("HashTableV2", [], { shared_name: `table ${id}`, ...types });
  },
  HASHTABLE_IMPORT: onStored("LookupTableImportV2"),
  HASHTABLE_FIND: (op) =>
    op.to.one("LookupTableFindV2", [op.stored(0), op.stored(1), op.scalar(2)]),
  HASHTABLE_SIZE: (op) => op.to.reshape(op.to.one("LookupTableSizeV2", [op.stored(0)]), [1]),

  RANDOM_UNIFORM: random("RandomUniform"),
  RANDOM_STANDARD_NORMAL: random("RandomStandardNormal"),
  MULTINOMIAL: random("Multinomial"),
};
