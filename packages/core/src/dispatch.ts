/** The one door that every op goes through, whether it is run, traced or taped. */
import type { Gradient } from "./autodiff/gradient.ts";
import { activeBackend, type Backend, type PreparedOp } from "./backend.ts";
import { checkCall } from "./call.ts";
import { blame } from "./errors.ts";
import type { HostTensor } from "./host-tensor.ts";
import { KeyTrie } from "./key-trie.ts";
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

/** What an op, its attributes and its input specs lead to. */
interface Signature {
  /** The inputs whose elements decide a shape. */
  readonly valueInputs: readonly number[];
  readonly byValues: KeyTrie<PreparedOp>;
}

const MAX_PREPARED_OPS = 8192;
const MAX_CACHED_NODES = 65536;
let cache = new KeyTrie<Signature>();
let cachedBackend: Backend | undefined;
let preparedOps: PreparedOp[] = [];

/** Forgets every prepared op, and frees the tables that they hold. */
export function clearOpCache(): void {
  for (const prepared of preparedOps) prepared.dispose?.();
  preparedOps = [];
  cache = new KeyTrie();
}

function prepare(op: string, inputs: readonly Tensor[], attrs: Attrs): PreparedOp {
  const backend = activeBackend();
  const isFull = preparedOps.length > MAX_PREPARED_OPS || cache.census.nodes > MAX_CACHED_NODES;
  if (backend !== cachedBackend || isFull) {
    clearOpCache();
    cachedBackend = backend;
  }
  let node = cache.child(op).byAttrs(attrs);
  for (let index = 0; index < inputs.length; index++) node = node.child(inputs[index].spec.key);
  return (node.entry && byValues(node.entry, inputs).entry) || prepareAnew(op, inputs, attrs, node);
}

function prepareAnew(
  op: string,
  inputs: readonly Tensor[],
  attrs: Attrs,
  node: KeyTrie<Signature>,
): PreparedOp {
  const specs = inputs.map(({ spec }) => spec);
  const call = checkCall(op, specs, attrs, (index) => inputs[index].host());
  node.entry ??= {
    valueInputs: valueInputsOf(RULES.get(op), call.attrs, inputs.length),
    byValues: new KeyTrie(node.census),
  };
  const prepared = activeBackend().prepare(call);
  byValues(node.entry, inputs).entry = prepared;
  preparedOps.push(prepared);
  return prepared;
}

function byValues(signature: Signature, inputs: readonly Tensor[]): KeyTrie<PreparedOp> {
  const { valueInputs } = signature;
  let node = signature.byValues;
  for (let index = 0; index < valueInputs.length; index++)
    node = node.byData(inputs[valueInputs[index]].host());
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
