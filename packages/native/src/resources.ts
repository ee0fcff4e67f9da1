/** Keeps TensorFlow's resources from leaking, aliasing or aborting. */

import { type DType, dispose, type Tensor, TfnError, tensor } from "@tfn/core";
import { type Attrs, type Call, type Handle, invalid } from "@tfn/core/internal";
import { hasNativeTrait } from "./traits.ts";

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

/** Runs an op with no guard. Its results belong to the caller. */
export type RunUnguarded = (op: string, inputs: readonly Tensor[], attrs?: Attrs) => Tensor[];

/**
 * TensorFlow aborts when such an op's dtype is not its resource's, and reads an unassigned
 * anonymous variable as an empty tensor. So the variables that eager ops make are tracked here. One
 * that came out of a function, a list or a dataset is asked instead, each time.
 */
export class ResourceGuard {
  private readonly known = new Map<Handle, { dtype: DType; isAssigned: boolean }>();
  private readonly run: RunUnguarded;

  constructor(run: RunUnguarded) {
    this.run = run;
  }

  static concerns = ({ op }: Call): boolean => hasNativeTrait(op, "trustsItsDtype");

  static watches = ({ op }: Call): boolean => op === "VarHandleOp";

  add(handle: Handle, { attrs }: Call): void {
    this.known.set(handle, { dtype: attrs.dtype as DType, isAssigned: false });
  }

  forget(handle: Handle): void {
    if (this.known.size > 0) this.known.delete(handle);
  }

  check({ op, attrs }: Call, resource: Tensor, handle: Handle): void {
    if (op === "LookupTableExportV2") {
      this.checkTable(resource, attrs.Tkeys as DType, attrs.Tvalues as DType);
      return;
    }
    const dtype = attrs.dtype ?? attrs.T;
    const known = this.known.get(handle);
    if (known && dtype !== known.dtype) invalid(`the variable holds ${known.dtype}, not ${dtype}.`);
    if (known?.isAssigned) return;
    using isAssigned = this.run("VarIsInitializedOp", [resource])[0];
    if (!isAssigned.host()[0])
      throw new TfnError("FAILED_PRECONDITION", "the variable has not been assigned a value yet.");
    if (known) known.isAssigned = true;
    else dispose(this.run("ReadVariableOp", [resource], { dtype }));
  }

  /** Unlike an export, a search compares its dtypes with the table's, before anything else. */
  private checkTable(table: Tensor, keyType: DType, valueType: DType): void {
    using keys = tensor([], [0], keyType);
    using fallback = tensor([], [0], valueType);
    try {
      dispose(this.run("LookupTableFindV2", [table, keys, fallback]));
    } catch (error) {
      if (!/Conflicting key\/value dtypes|Signature mismatch/.test((error as Error).message))
        return;
      invalid(`the table does not map ${keyType} to ${valueType}.`);
    }
  }
}
