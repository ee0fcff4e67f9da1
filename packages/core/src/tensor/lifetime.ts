/** Who frees a tensor that its owner does not: the enclosing `tidy`, or else the collector. */
import { surrounded, type Work } from "../support/breathing.ts";
import { invalid } from "../support/errors.ts";
import { live, liveConstants } from "./memory.ts";
import type { Storage } from "./storage.ts";
import type { Tensor } from "./tensor.ts";

// Early Node 20 and Safari lack the symbol. Compilers that lower `using` look for this one.
(Symbol as { dispose: symbol }).dispose ??= Symbol.for("Symbol.dispose");

const REGISTERED = -2;

/** For a backend whose memory the collector cannot see, and which must tell it what is held. */
export interface MemoryReporter {
  afterTask(heldBytes: number): void;
  afterCollection(heldBytes: number): void;
}

let reporter: MemoryReporter | undefined;
const heldBytes = (): number => live.bytes + liveConstants.bytes;

export function setMemoryReporter(given: MemoryReporter): void {
  reporter = given;
}

/** Frees what an object held once the collector has taken it. */
export const safetyNet = <Held>(free: (held: Held) => void): FinalizationRegistry<Held> =>
  new FinalizationRegistry<Held>((held) => {
    free(held);
    reporter?.afterCollection(heldBytes());
  });

const collector = safetyNet<Storage>((storage) => {
  live.tensors--;
  storage.release();
});

// Registering costs more than a small op, and finalizers cannot run before the stack empties
// anyway. So a tensor waits here, and is registered only if it outlives the current task.
const young: Tensor[] = [];
let flushQueued = false;

function registerYoung(): void {
  flushQueued = false;
  for (const tensor of young.splice(0)) {
    tensor.watchIndex = REGISTERED;
    collector.register(tensor, tensor.storage, tensor);
  }
  reporter?.afterTask(heldBytes());
}

export function watch(tensor: Tensor): void {
  tensor.watchIndex = young.push(tensor) - 1;
  if (flushQueued) return;
  flushQueued = true;
  void Promise.resolve().then(registerYoung);
}

export function unwatch(tensor: Tensor): void {
  if (tensor.watchIndex === REGISTERED) {
    collector.unregister(tensor);
    return;
  }
  const last = young.pop() as Tensor;
  if (last === tensor) return;
  young[tensor.watchIndex] = last;
  last.watchIndex = tensor.watchIndex;
}

let scope: Tensor[] | undefined;
const kept = new WeakSet<Tensor>();

export function track(tensor: Tensor): void {
  scope?.push(tensor);
}

/**
 * Exempts a tensor from every enclosing `tidy`.
 *
 * @example
 * let saved;
 * tfn.tidy(() => { saved = tfn.keep(tfn.tensor([1, 2])); });
 * saved.dispose();
 */
export function keep<T extends Tensor>(tensor: T): T {
  // The usual case, a tensor that has only just been made, needs no mark.
  if (scope && scope.at(-1) === tensor) scope.pop();
  else if (scope) kept.add(tensor);
  return tensor;
}

function withScope<T>(inner: Tensor[] | undefined, body: () => T): T {
  const outer = scope;
  scope = inner;
  try {
    return body();
  } finally {
    scope = outer;
  }
}

/** Runs `body` outside every `tidy`, for code that manages its tensors itself. */
export const untracked = <T>(body: () => T): T => withScope(undefined, body);

const isTensor = (value: unknown): value is Tensor =>
  (value as Tensor | undefined)?.watchIndex !== undefined;

/** The tensors in any nesting of arrays, maps, sets and objects. */
function tensorsIn(value: unknown): Set<Tensor> {
  // What ops and their implementations return.
  if (Array.isArray(value) && value.every(isTensor)) return new Set(value);
  const found = new Set<Tensor>();
  const containers = new Set<unknown>([value]);
  for (const item of containers) {
    if (typeof item !== "object" || item === null || ArrayBuffer.isView(item)) continue;
    if (isTensor(item)) found.add(item);
    else {
      const children =
        item instanceof Map || item instanceof Set ? item.values() : Object.values(item);
      for (const child of children) if (typeof child === "object") containers.add(child);
    }
  }
  return found;
}

/**
 * Runs `body`, then disposes the tensors made in it, except those that it returns. Variables stay.
 * `body` must be synchronous: in async code, declare tensors with `using`.
 *
 * @example
 * const y = tfn.tidy(() => tfn.add(tfn.mul(2, 3), 1));
 */
export function tidy<T>(body: () => T): T {
  if (typeof body !== "function") invalid("tidy takes a function, such as () => tfn.add(x, 1).");
  const outer = scope;
  const made: Tensor[] = [];
  let results: Set<Tensor> | undefined;
  scope = made;
  try {
    const result = body();
    if (result instanceof Promise) {
      // The body will go on to fail on its disposed tensors; this error is the one to report.
      result.catch(() => {});
      invalid("tidy cannot follow a promise. In async code, declare tensors with `using`.");
    }
    results = tensorsIn(result);
    return result;
  } finally {
    scope = outer;
    sweep(made, results);
  }
}

/** `tidy`, for work that may pause. */
export function* tidyInSteps<T>(steps: Work<T>): Work<T> {
  const made: Tensor[] = [];
  let results: Set<Tensor> | undefined;
  try {
    const result = yield* surrounded((body) => withScope(made, body), steps);
    results = tensorsIn(result);
    return result;
  } finally {
    sweep(made, results);
  }
}

function sweep(made: readonly Tensor[], results: ReadonlySet<Tensor> | undefined): void {
  for (const tensor of made) {
    if (tensor.isDisposed || kept.has(tensor)) continue;
    if (results?.has(tensor)) track(tensor);
    else tensor.dispose();
  }
}

/**
 * Disposes every tensor in any nesting of arrays and objects.
 *
 * @example
 * tfn.dispose({ a: tfn.tensor(1), rest: [tfn.tensor(2)] });
 */
export function dispose(container: unknown): void {
  for (const tensor of tensorsIn(container)) tensor.dispose();
}
