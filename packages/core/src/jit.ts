import { activeBackend, type Backend, type Executable } from "./backend.ts";
import { BoundedCache } from "./bounded-cache.ts";
import { activeInterceptor } from "./dispatch.ts";
import { invalid, TfnError } from "./errors.ts";
import { type Traced, trace } from "./graph/tracer.ts";
import { attrsKey, identityKey } from "./keys.ts";
import { dispose, safetyNet, tidy, untracked } from "./lifetime.ts";
import { isPlainObject, mapTensors } from "./nesting.ts";
import { Tensor } from "./tensor.ts";
import { Variable } from "./variable.ts";

/** How `jit` traces a function, and what it keeps. */
export interface JitOptions {
  /** How many compiled traces to keep, the most recently used. 32 unless said otherwise. */
  readonly maxTraces?: number;
  /** Called before each trace, to find out why a function is traced more often than expected. */
  readonly onTrace?: (signature: string) => void;
  /**
   * Compiles the variables' values in, so that weights are folded and packed ahead of time, and
   * traces again after one is assigned. For inference, where they seldom change.
   */
  readonly constantWeights?: boolean;
}

/**
 * A compiled function. It is traced once for each set of dtypes and shapes that it is called with.
 */
export interface Jitted<Args extends unknown[], Result> extends Disposable {
  /** Runs it on the caller's thread. */
  (...args: Args): Result;
  /** Like a call, but leaves the caller's thread free where the host allows. Runs that assign a variable take turns. */
  run(args: Args, options?: { readonly signal?: AbortSignal | undefined }): Promise<Result>;
  /** How many times the function has been traced. */
  readonly traceCount: number;
  /** Frees the compiled code. A later call traces again. */
  dispose(): void;
}

/** For each variable, the last asynchronous run that assigns it, until that has settled. */
const writers = new WeakMap<Tensor, Promise<unknown>>();

/** One trace, compiled. */
class Compiled {
  private readonly backend: Backend = activeBackend();
  private readonly traced: Traced;
  readonly executable: Executable;
  /** What the function returned, with the tensors to be replaced. */
  private template: unknown;
  /** The cache, and each run in flight. */
  private holders = 1;

  constructor(
    fn: (...args: never) => unknown,
    args: unknown[],
    inputs: Tensor[],
    freezeVariables: boolean,
  ) {
    const body = (parameters: Tensor[]): Tensor[] => {
      let next = 0;
      const stand = (arg: Tensor): Tensor => (arg instanceof Variable ? arg : parameters[next++]);
      const returned = fn(...(mapTensors(args, stand) as never));
      if (returned instanceof Promise) {
        returned.catch(() => {});
        throw new TfnError(
          "TRACING",
          "jit needs a synchronous function, but this one returned a promise.",
        );
      }
      const results: Tensor[] = [];
      this.template = mapTensors(returned, (result) => results[results.push(result) - 1]);
      return results;
    };
    this.traced = trace(inputs, body, { name: fn.name || "jit", freezeVariables });
    try {
      this.executable = this.backend.compile(this.traced.graph);
    } catch (error) {
      this.traced.dispose();
      throw error;
    }
  }

  get isCurrent(): boolean {
    for (const [variable, storage] of this.traced.frozen)
      if (variable.storage !== storage) return false;
    return this.backend === activeBackend();
  }

  withCaptures(inputs: Tensor[]): Tensor[] {
    return this.traced.captures.length > 0 ? inputs.concat(this.traced.captures) : inputs;
  }

  /** Assigns the variables that the function wrote, and shapes the rest as it returned them. */
  unpack(outputs: Tensor[]): unknown {
    const { writes } = this.traced;
    const values = outputs.splice(outputs.length - writes.length);
    try {
      writes.forEach((variable, index) => void variable.assign(values[index]));
    } catch (error) {
      for (const output of outputs) output.dispose();
      throw error;
    } finally {
      for (const value of values) value.dispose();
    }
    let next = 0;
    return mapTensors(this.template, () => outputs[next++]);
  }

  /** Waits for the runs that assign its variables, or it would start from their old values. */
  run(inputs: Tensor[], signal: AbortSignal | undefined): Promise<unknown> {
    const { captures, writes } = this.traced;
    const earlier = new Set([...captures, ...writes].flatMap((used) => writers.get(used) ?? []));
    // The inner scope frees the first few if a later one has been disposed.
    const held = untracked(() => tidy(() => inputs.map((input) => input.share())));
    const start = async (): Promise<unknown> =>
      this.unpack(await this.executable.run(this.withCaptures(held), signal));
    this.holders++;
    const result = (earlier.size > 0 ? Promise.allSettled(earlier).then(start) : start()).finally(
      () => {
        for (const variable of writes)
          if (writers.get(variable) === result) writers.delete(variable);
        dispose(held);
        this.dispose();
      },
    );
    for (const variable of writes) writers.set(variable, result);
    return result;
  }

  dispose(): void {
    if (--this.holders > 0) return;
    this.executable.dispose();
    this.traced.dispose();
  }
}

/** What a trace depends on: tensors' dtypes and shapes, and everything else by value or identity. */
function signatureOf(value: unknown, inputs: Tensor[]): string {
  if (value instanceof Tensor && !(value instanceof Variable)) {
    inputs.push(value);
    return value.spec.key;
  }
  if (Array.isArray(value)) {
    return `(${value.map((item) => signatureOf(item, inputs)).join(", ")})`;
  }
  if (value instanceof Map) {
    const keyOf = (key: unknown): string =>
      key instanceof Tensor ? identityKey(key) : signatureOf(key, []);
    return `Map{${Array.from(value, ([key, item]) => `${keyOf(key)}: ${signatureOf(item, inputs)}`)}}`;
  }
  if (isPlainObject(value)) {
    return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${signatureOf(item, inputs)}`)}}`;
  }
  // Its contents could change between calls, and the trace would go on using the old ones.
  if (ArrayBuffer.isView(value))
    invalid("jit takes tensors, not typed arrays: wrap the array with `tensor`.");
  if (Object(value) === value) return identityKey(value as object);
  return attrsKey({ [typeof value]: value as number });
}

const abandoned = safetyNet<BoundedCache<Compiled>>((traces) => traces.clear());

/**
 * Compiles a function of tensors. It is traced once for each combination of its tensor arguments'
 * dtypes and shapes and its other arguments' values. Variables are read and assigned on every
 * call; any other tensor that the function closes over becomes a constant.
 *
 * @example
 * const swish = tfn.jit((x) => tfn.mul(x, tfn.sigmoid(x)));
 * swish(tfn.tensor([-1, 0, 1]));
 */
export function jit<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  { maxTraces = 32, onTrace, constantWeights = false }: JitOptions = {},
): Jitted<Args, Result> {
  if (typeof fn !== "function") invalid("jit takes a function, such as (x) => tfn.add(x, 1).");
  if (!(maxTraces >= 1)) invalid(`maxTraces must be at least 1, but is ${maxTraces}.`);
  const traces = new BoundedCache<Compiled>(maxTraces);

  function compiledFor(args: Args, inputs: Tensor[]): Compiled {
    const signature = signatureOf(args, inputs);
    const cached = traces.get(signature);
    if (cached?.isCurrent) return cached;
    onTrace?.(signature);
    jitted.traceCount++;
    return traces.set(signature, new Compiled(fn, args, inputs, constantWeights));
  }

  function call(...args: Args): Result {
    // An enclosing trace or tape has to see the ops themselves.
    if (activeInterceptor())
      return tidy(() => mapTensors(fn(...args), (result) => result.share()) as Result);
    const inputs: Tensor[] = [];
    const compiled = compiledFor(args, inputs);
    return compiled.unpack(compiled.executable.runSync(compiled.withCaptures(inputs))) as Result;
  }

  async function run(
    args: Args,
    { signal }: { readonly signal?: AbortSignal | undefined } = {},
  ): Promise<Result> {
    const inputs: Tensor[] = [];
    return compiledFor(args, inputs).run(inputs, signal) as Promise<Result>;
  }

  const clear = (): void => traces.clear();
  const jitted = Object.assign(call, {
    run,
    traceCount: 0,
    dispose: clear,
    [Symbol.dispose]: clear,
  });
  abandoned.register(jitted, traces);
  return jitted;
}
