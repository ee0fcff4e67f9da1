/** What the rest of core needs to know of tracing. graph/tracer.ts does the work. */

import type { ValueId } from "../registry/graph.ts";
import type { Attrs } from "../registry/op-def.ts";
import { checkCall } from "../rules/call.ts";
import type { Call } from "../rules/rule.ts";
import { isFree } from "../sizes/scope.ts";
import { TfnError } from "../support/errors.ts";
import { isInteger } from "../tensor/dtype.ts";
import type { HostData } from "../tensor/host-tensor.ts";
import { type Shape, type Spec, specOf } from "../tensor/shape.ts";
import { Storage } from "../tensor/storage.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { activeInterceptor, withInterceptor } from "./dispatch.ts";
import { asElements, SizeStorage } from "./size-storage.ts";
import type { Variable } from "./variable.ts";

export interface Trace {
  /** Gives `name` to the nodes that `body` records. */
  naming<T>(name: string, body: () => T): T;
  /** The variable's value at this point of the trace. Borrowed. */
  readVariable(variable: Variable): Tensor;
  writeVariable(variable: Variable, value: Tensor): void;
  /** Whether constants and shapes decide a loop, a branch or a list op. */
  canUnfold(op: string, inputs: readonly Tensor[], attrs: Attrs): boolean;
  /** See `withDataSizes`. */
  withDataSizes(tensor: Tensor, shape: Shape): Tensor | undefined;
}

/** What a trace knows of its values. */
export interface TracedValues {
  /** Whether only constants and sizes decide it. */
  isKnown(id: ValueId): boolean;
  /** The elements of a value, if only constants and fixed shapes decide them. */
  evaluate(id: ValueId): HostData | undefined;
  /** The elements of a value that free sizes decide, at the example's sizes, which this pins. */
  pin(id: ValueId): HostData | undefined;
  /** The elements of such a value, as free sizes. */
  sizesOf(id: ValueId, spec: Spec): HostData | undefined;
}

export const untraceable = (): TfnError =>
  new TfnError(
    "TRACING",
    "A traced tensor has no data: it stands for every future call's value. Return it from the " +
      "function given to `jit`, and read or use the result outside.",
  );

/** Constants up to this size are folded at once. Larger ones are left for the backend to compute. */
export const SMALL_CONSTANT_SIZE = 64;
export const isSmall = ({ size }: Spec): boolean =>
  !isFree(size) && size >= 0 && size <= SMALL_CONSTANT_SIZE;

const NO_BYTES: Spec = specOf("uint8", [0]);

/** Stands in for the elements of a value in a graph that is being traced. */
export class SymbolicStorage extends Storage {
  readonly trace: TracedValues;
  readonly value: ValueId;

  constructor(trace: TracedValues, value: ValueId) {
    super(NO_BYTES, undefined);
    this.trace = trace;
    this.value = value;
  }

  override read(): HostData {
    const data = this.trace.evaluate(this.value) ?? this.trace.pin(this.value);
    if (!data) throw untraceable();
    return data.slice();
  }
}

export const isSymbolic = ({ storage }: Tensor): boolean =>
  storage instanceof SymbolicStorage || storage instanceof SizeStorage;

let active: Trace | undefined;

export const activeTrace = (): Trace | undefined => active;

export function withTrace<T>(trace: Trace | undefined, body: () => T): T {
  const outer = active;
  active = trace;
  try {
    return body();
  } finally {
    active = outer;
  }
}

/**
 * `x` with the shape `shape`, and a new free size for each -1 in that. Undefined unless the trace
 * is only for its shapes or for saving: one that is run could not check such a size beforehand.
 */
export const withDataSizes = (x: Tensor, shape: Shape): Tensor | undefined =>
  active?.withDataSizes(x, shape);

/** Whether it is a size or a short list of them: small, and decided by constants and shapes. */
export const followsFromSizes = ({ spec, storage }: Tensor): boolean =>
  isSmall(spec) && (!(storage instanceof SymbolicStorage) || storage.trace.isKnown(storage.value));

/** Runs ops at once, even inside `jit` or `grad`: to initialise a variable, say. */
export const eagerly = <T>(body: () => T): T =>
  active || activeInterceptor()
    ? withTrace(undefined, () => withInterceptor(undefined, body))
    : body();

/** A tensor's elements, unless they depend on a trace's inputs or must be waited for. Borrowed. */
export function knownElements(tensor: Tensor): HostData | undefined {
  // A variable's share is its value at this point of the trace.
  using current = tensor.share();
  return elementsIn(current.storage);
}

/** The same for a storage. */
export function elementsIn(storage: Storage): HostData | undefined {
  if (storage instanceof SymbolicStorage) return storage.trace.evaluate(storage.value);
  return storage.isReadable && !(storage instanceof SizeStorage) ? storage.read() : undefined;
}

/** `knownElements`, or else free sizes: what a rule is given. `numbersOf` reads either. */
export function elementsOrSizes(tensor: Tensor): HostData | undefined {
  using current = tensor.share();
  const { storage, spec } = current;
  // Rules compare fractions with plain arithmetic.
  if (storage instanceof SizeStorage)
    return isInteger(spec.dtype) ? asElements(storage.sizes) : storage.read();
  const known = elementsIn(storage);
  return known || !(storage instanceof SymbolicStorage)
    ? known
    : storage.trace.sizesOf(storage.value, spec);
}

/** `checkCall` for tensors, which may be traced. */
export const checkCallOn = (op: string, inputs: readonly Tensor[], attrs: Attrs): Call =>
  checkCall(
    op,
    inputs.map(({ spec }) => spec),
    attrs,
    (index) => elementsOrSizes(inputs[index]),
  );
