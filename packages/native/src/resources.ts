/** Keeps TensorFlow's resources from leaking, aliasing or aborting. */
import {
  type Attrs,
  type Call,
  type DType,
  type Handle,
  invalid,
  TfnError,
} from "@tfn/core/internal";

/** TensorFlow counts the handles to a resource of this name, and frees it with the last. */
const ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

const ANONYMOUS_TABLES = new Map([
  ["HashTableV2", "AnonymousHashTable"],
  ["MutableHashTableV2", "AnonymousMutableHashTable"],
  ["MutableHashTableOfTensorsV2", "AnonymousMutableHashTableOfTensors"],
  ["MutableDenseHashTableV2", "AnonymousMutableDenseHashTable"],
]);

/**
 * Makes an op that creates a variable or table create a new, nameless one each time. A named one
 * would live as long as the context, and be shared with any other model that chose the same name.
 */
export function anonymize<Use extends { op: string; attrs: Attrs }>(use: Use): Use {
  if (use.op === "VarHandleOp") return { ...use, attrs: { ...use.attrs, shared_name: ANONYMOUS } };
  const op = ANONYMOUS_TABLES.get(use.op);
  return op ? { ...use, op } : use;
}

const TRUSTS_ITS_DTYPE =
  /^(LookupTableExportV2|ReadVariableOp|Assign(Add|Sub)VariableOp|Resource(Gather|Scatter|Apply|SparseApply|Strided|CountUpTo))/;

/**
 * TensorFlow aborts when such an op's dtype is not its variable's, and reads an unassigned
 * anonymous variable as an empty tensor. So the variables and tables that eager ops make are
 * tracked here.
 */
export class ResourceGuard {
  private readonly variables = new Map<Handle, { dtype: DType; isAssigned: boolean }>();
  private readonly tables = new Map<Handle, string>();
  private readonly isAssigned: (variable: Handle) => boolean;

  constructor(isAssigned: (variable: Handle) => boolean) {
    this.isAssigned = isAssigned;
  }

  static concerns = ({ op }: Call): boolean => TRUSTS_ITS_DTYPE.test(op);

  static watches = ({ op }: Call): boolean => op === "VarHandleOp" || op.includes("HashTable");

  add(handle: Handle, { attrs }: Call): void {
    if (attrs.dtype) this.variables.set(handle, { dtype: attrs.dtype as DType, isAssigned: false });
    else this.tables.set(handle, `${attrs.key_dtype} to ${attrs.value_dtype}`);
  }

  forget(handle: Handle): void {
    if (this.variables.size > 0) this.variables.delete(handle);
    if (this.tables.size > 0) this.tables.delete(handle);
  }

  check({ op, attrs }: Call, handle: Handle): void {
    if (op === "LookupTableExportV2") {
      const asked = `${attrs.Tkeys} to ${attrs.Tvalues}`;
      const held = this.tables.get(handle) ?? asked;
      if (held !== asked) invalid(`the table maps ${held}, not ${asked}.`);
      return;
    }
    const variable = this.variables.get(handle);
    if (!variable) return;
    const dtype = attrs.dtype ?? attrs.T;
    if (dtype !== variable.dtype) invalid(`the variable holds ${variable.dtype}, not ${dtype}.`);
    variable.isAssigned ||= this.isAssigned(handle);
    if (variable.isAssigned) return;
    throw new TfnError("FAILED_PRECONDITION", "the variable has not been assigned a value yet.");
  }
}
