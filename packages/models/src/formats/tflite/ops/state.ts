/** Variables, tables and random numbers. */

import type { OperatorDef } from "../file/file.ts";
import { dtypeOf } from "../file/tensors.ts";
import { onStored } from "./movement.ts";
import type { Translation, Translations } from "./operation.ts";

export function variableNameOf(operator: OperatorDef): string {
  const { container, name } = operator.options("VarHandle");
  return container ? `${container}/${name}` : name || "variable";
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
  VAR_HANDLE: ({ to, def, scope }) =>
    to.one("VarHandleOp", [], {
      shared_name: variableNameOf(def),
      dtype: scope.file.variableType(def),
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
