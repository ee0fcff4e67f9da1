/** The one door that every op goes through, whether it is run, traced or taped. */
import type { Gradient } from "./autodiff/gradient.ts";
import { activeBackend, type Backend, type PreparedOp } from "./backend.ts";
import { checkCall } from "./call.ts";
import { blame } from "./errors.ts";
import type { HostTensor } from "./host-tensor.ts";
import { attrsKey, dataKey } from "./keys.ts";
import type { Attrs } from "./registry/op-def.ts";
import { RULES } from "./rules/index.ts";
import { valueInputsOf } from "./rules/rule.ts";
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

/** A trie over op, attributes, input specs and shape-deciding values. Its keys already exist, so
 * a repeated call builds no string. */
class CacheNode {
  private children: Map<string, CacheNode> | undefined = undefined;
  private lastKey: string | undefined = undefined;
  private lastChild: CacheNode | undefined = undefined;
  valueInputs: readonly number[] | undefined = undefined;
  prepared: PreparedOp | undefined = undefined;

  child(key: string): CacheNode {
    if (key === this.lastKey) return this.lastChild as CacheNode;
    this.children ??= new Map();
    let child = this.children.get(key);
    if (!child) {
      child = new CacheNode();
      this.children.set(key, child);
      cachedNodes++;
    }
    this.lastKey = key;
    this.lastChild = child;
    return child;
  }
}

const MAX_CACHED_NODES = 16384;
let cache = new CacheNode();
let cachedNodes = 0;
let cachedBackend: Backend | undefined;
let preparedOps: PreparedOp[] = [];

/** Forgets every prepared op, and frees the tables that they hold. */
export function clearOpCache(): void {
  for (const prepared of preparedOps) prepared.dispose?.();
  preparedOps = [];
  cache = new CacheNode();
  cachedNodes = 0;
}

function prepare(op: string, inputs: readonly Tensor[], attrs: Attrs): PreparedOp {
  const backend = activeBackend();
  if (backend !== cachedBackend || cachedNodes > MAX_CACHED_NODES) {
    clearOpCache();
    cachedBackend = backend;
  }
  let node = cache.child(op).child(attrs === NO_ATTRS ? "" : attrsKey(attrs));
  for (let index = 0; index < inputs.length; index++) node = node.child(inputs[index].spec.key);
  if (node.prepared) return node.prepared;

  const bySpecs = node;
  if (bySpecs.valueInputs) node = byValues(bySpecs, bySpecs.valueInputs, inputs);
  if (node.prepared) return node.prepared;

  const specs = inputs.map(({ spec }) => spec);
  const call = checkCall(op, specs, attrs, (index) => inputs[index].host());
  bySpecs.valueInputs ??= valueInputsOf(RULES.get(op), call.attrs, inputs.length);
  node = byValues(bySpecs, bySpecs.valueInputs, inputs);
  node.prepared = backend.prepare(call);
  preparedOps.push(node.prepared);
  return node.prepared;
}

function byValues(
  start: CacheNode,
  valueInputs: readonly number[],
  inputs: readonly Tensor[],
): CacheNode {
  let node = start;
  for (const index of valueInputs) node = node.child(dataKey(inputs[index].host()));
  return node;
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
