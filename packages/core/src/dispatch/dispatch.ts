/** The one door that every op goes through, whether it is run, traced or taped. */

import type { Attrs } from "../registry/op-def.ts";
import { checkCall } from "../rules/call.ts";
import { CallCache } from "../rules/call-cache.ts";
import { blame } from "../support/errors.ts";
import type { HostData, HostTensor } from "../tensor/host-tensor.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";
import { activeBackend, type Backend, type PreparedOp } from "./backend.ts";
import type { Variable } from "./variable.ts";

/** The tracer and the gradient tape. While `apply` runs, the interceptor is still the active one. */
export interface Interceptor {
  /** `attrs` is as the caller gave it: `checkCall` completes it. */
  apply(op: string, inputs: readonly Tensor[], attrs: Attrs): Tensor[];
  /** A variable is being read. This and the next two are only for tapes. */
  notice?(variable: Variable): void;
  /** Whether a gradient may have to pass through this tensor. */
  follows?(tensor: Tensor): boolean;
  /** Only autodiff knows what a gradient is. */
  recordCustom?(gradient: object, inputs: readonly Tensor[], output: Tensor): void;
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

/** An interceptor that sees only the ops, and leaves the rest to `outer`. */
export const passingOn = (
  outer: Interceptor | undefined,
  apply: Interceptor["apply"],
): Interceptor =>
  ({
    apply,
    notice: outer?.notice?.bind(outer),
    follows: outer?.follows?.bind(outer),
    recordCustom: outer?.recordCustom?.bind(outer),
  }) as Interceptor;

const MAX_PREPARED_OPS = 8192;
const MAX_CACHED_NODES = 65536;

const elementsOf = (input: Tensor): HostData => input.host();

/** The ops that one backend has prepared. */
class OpCache {
  readonly backend: Backend;
  readonly calls: CallCache<PreparedOp>;
  private readonly prepared: PreparedOp[] = [];

  constructor(backend: Backend) {
    this.backend = backend;
    this.calls = new CallCache(elementsOf, (call) => {
      const prepared = backend.prepare(call);
      this.prepared.push(prepared);
      return prepared;
    });
  }

  get isFull(): boolean {
    return this.prepared.length > MAX_PREPARED_OPS || this.calls.nodes > MAX_CACHED_NODES;
  }

  dispose(): void {
    for (const prepared of this.prepared) prepared.dispose?.();
  }
}

let cache: OpCache | undefined;
/** A backend and the one beside it take turns, so both keep their ops. */
let partnerCache: OpCache | undefined;

/** Forgets every prepared op, and frees the tables that they hold. */
export function clearOpCache(): void {
  cache?.dispose();
  partnerCache?.dispose();
  cache = partnerCache = undefined;
}

function switchCache(backend: Backend): OpCache {
  const other = cache?.backend;
  const isPartner = other !== undefined && (other.beside === backend || backend.beside === other);
  if (!isPartner) clearOpCache();
  [cache, partnerCache] = [partnerCache, cache];
  if (cache?.backend === backend && !cache.isFull) return cache;
  cache?.dispose();
  cache = new OpCache(backend);
  return cache;
}

function prepare(op: string, inputs: readonly Tensor[], attrs: Attrs): PreparedOp {
  const backend = activeBackend();
  const own = cache?.backend === backend && !cache.isFull ? cache : switchCache(backend);
  return own.calls.get(op, inputs, attrs);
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
