/** The one door that every op goes through, whether it is run, traced or taped. */
import type { Gradient } from "./autodiff/gradient.ts";
import { activeBackend, type Backend, type PreparedOp } from "./backend.ts";
import { checkCall } from "./call.ts";
import { CallCache } from "./call-cache.ts";
import { blame } from "./errors.ts";
import type { HostData, HostTensor } from "./host-tensor.ts";
import type { Attrs } from "./registry/op-def.ts";
import type { Call } from "./rules/rule.ts";
import { fromHost, type Tensor } from "./tensor.ts";
import type { Variable } from "./variable.ts";

/** The tracer and the gradient tape. While `apply` runs, the interceptor is still the active one. */
export interface Interceptor {
  /** `attrs` is as the caller gave it: `checkCall` completes it. */
  apply(op: string, inputs: readonly Tensor[], attrs: Attrs): Tensor[];
  /** A variable is being read. This and the next two are only for tapes. */
  notice?(variable: Variable): void;
  /** Whether a gradient may have to pass through this tensor. */
  follows?(tensor: Tensor): boolean;
  recordCustom?(gradient: Gradient, inputs: readonly Tensor[], output: Tensor): void;
}

let interceptor: Interceptor | undefined;

export const activeInterceptor = (): Interceptor | undefined => interceptor;

/** An interceptor hands an op on by running it with the one that was active before it. */
export function withInterceptor<T>(inner: Interceptor | undefined, body: () => T): T {
  const outer = interceptor;
  interceptor = inner;
  try {
    return body();
  } finally {
    interceptor = outer;
  }
}

const MAX_PREPARED_OPS = 8192;
const MAX_CACHED_NODES = 65536;
let cachedBackend: Backend | undefined;
let preparedOps: PreparedOp[] = [];

function prepareAnew(call: Call): PreparedOp {
  const prepared = activeBackend().prepare(call);
  preparedOps.push(prepared);
  return prepared;
}

const elementsOf = (input: Tensor): HostData => input.host();
let cache = new CallCache(elementsOf, prepareAnew);

/** Forgets every prepared op, and frees the tables that they hold. */
export function clearOpCache(): void {
  for (const prepared of preparedOps) prepared.dispose?.();
  preparedOps = [];
  cache = new CallCache(elementsOf, prepareAnew);
}

function prepare(op: string, inputs: readonly Tensor[], attrs: Attrs): PreparedOp {
  const backend = activeBackend();
  const isFull = preparedOps.length > MAX_PREPARED_OPS || cache.nodes > MAX_CACHED_NODES;
  if (backend !== cachedBackend || isFull) {
    clearOpCache();
    cachedBackend = backend;
  }
  return cache.get(op, inputs, attrs);
}

export const NO_ATTRS: Attrs = Object.freeze({});

/**
 * Runs an op on flat inputs. An op with several list inputs needs their lengths in `attrs`.
 * The inputs are borrowed, and the results are new tensors that belong to the caller.
 */
export function applyOp(op: string, inputs: readonly Tensor[], attrs: Attrs = NO_ATTRS): Tensor[] {
  if (op === "Const") return [constant(attrs)];
  if (interceptor) return interceptor.apply(op, inputs, attrs);
  try {
    return prepare(op, inputs, attrs).run(inputs);
  } catch (error) {
    throw blame(op, error);
  }
}

function constant(attrs: Attrs): Tensor {
  const { value } = checkCall("Const", [], attrs, () => undefined).attrs;
  return fromHost(value as HostTensor);
}
