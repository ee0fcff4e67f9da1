import { activeBackend, type Backend, type Executable } from "../dispatch/backend.ts";
import { Claim, claimOn } from "../dispatch/claim.ts";
import { activeInterceptor } from "../dispatch/dispatch.ts";
import { checkAssignable, Variable } from "../dispatch/variable.ts";
import { attrsKey, identityKey } from "../registry/keys.ts";
import { BoundedCache } from "../support/bounded-cache.ts";
import { invalid, TfnError } from "../support/errors.ts";
import { checkOptions } from "../support/options.ts";
import { dispose, safetyNet, tidy, untracked } from "../tensor/lifetime.ts";
import { maskOf, withMask } from "../tensor/mask.ts";
import { isPlainObject, mapTensors } from "../tensor/nesting.ts";
import { Tensor, whenReadable } from "../tensor/tensor.ts";
import { compileWithLateConstants } from "../trace/late-constants.ts";
import { type Traced, trace } from "../trace/tracer.ts";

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
  /**
   * Like a call, but leaves the caller's thread free where the host allows. Runs that assign a
   * variable take turns, and until they end nothing else may assign it.
   */
  run(args: Args, options?: { readonly signal?: AbortSignal | undefined }): Promise<Result>;
  /** How many times the function has been traced. */
  readonly traceCount: number;
  /** Frees the compiled code. A later call traces again. */
  dispose(): void;
}

const isVariable = (tensor: Tensor): tensor is Variable => tensor instanceof Variable;

/** A layer's output may carry a mask, which goes into and out of a trace as a tensor of its own. */
function partsOf(tensor: Tensor): Tensor[] {
  const mask = maskOf(tensor);
  return mask ? [tensor, mask] : [tensor];
}

/** Puts together what `partsOf` took apart, from the next of `parts`, and takes those over. */
function joinLike(tensor: Tensor, parts: Iterator<Tensor>): Tensor {
  if (!maskOf(tensor)) return parts.next().value;
  using value = parts.next().value;
  using mask = parts.next().value;
  return withMask(value, mask);
}

/** One trace, compiled. */
class Compiled {
  private readonly backend: Backend = activeBackend();
  private readonly traced: Traced;
  private readonly executable: Executable;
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
      const parts = parameters.values();
      const stand = (arg: Tensor): Tensor => (isVariable(arg) ? arg : joinLike(arg, parts));
      const returned = fn(...(mapTensors(args, stand) as never));
      if (returned instanceof Promise) {
        returned.catch(() => {});
        throw new TfnError(
          "TRACING",
          "jit needs a synchronous function, but this one returned a promise.",
        );
      }
      const results: Tensor[] = [];
      this.template = mapTensors(returned, (result) => {
        results.push(...partsOf(result));
        return result;
      });
      return results;
    };
    this.traced = trace(inputs, body, { name: fn.name || "jit", freezeVariables });
    try {
      this.executable = freezeVariables
        ? compileWithLateConstants(this.backend, this.traced)
        : this.backend.compile(this.traced.graph);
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

  /** Whether it has compiled in a value that a run under way is about to replace, and would store what follows from that. */
  get wouldWriteStale(): boolean {
    const { writes, frozen } = this.traced;
    return writes.length > 0 && claimOn([...frozen.keys()]) !== undefined;
  }

  runSync(inputs: Tensor[]): unknown {
    checkAssignable(this.traced.writes);
    return this.unpack(this.executable.runSync(this.withCaptures(inputs)));
  }

  /** Waits for the runs that assign its variables, or it would start from their old values. */
  async run(inputs: Tensor[], signal: AbortSignal | undefined): Promise<unknown> {
    const { captures, writes } = this.traced;
    const used = [...captures.filter(isVariable), ...writes];
    const earlier = new Set(used.flatMap(({ claim }) => claim ?? []));
    // The rest are read now, so that what is assigned after this call does not reach it.
    const isReadLater = (input: Tensor): boolean =>
      isVariable(input) && (input.claim !== undefined || input.isRandomStream);
    // The inner scope frees the first few if a later one has been disposed.
    const held = untracked(() =>
      tidy(() =>
        this.withCaptures(inputs).map((input) => (isReadLater(input) ? input : input.share())),
      ),
    );
    using claim = new Claim(writes);
    this.holders++;
    try {
      if (earlier.size > 0) await Promise.all(earlier);
      const streams = writes.filter(({ isRandomStream }) => isRandomStream);
      while (streams.some(({ storage }) => !storage.isReadable)) await whenReadable(streams);
      held.forEach((input, at) => {
        if (isVariable(input)) held[at] = untracked(() => input.share());
      });
      for (const stream of streams) claim.divert(stream);
      const outputs = await this.executable.run(held, signal);
      if (this.backend.beside && streams.length > 0) await this.fetchStreams(outputs);
      return this.unpack(outputs, claim);
    } finally {
      dispose(held.filter((input) => !isVariable(input)));
      this.dispose();
    }
  }

  dispose(): void {
    if (--this.holders > 0) return;
    this.executable.dispose();
    this.traced.dispose();
  }

  private withCaptures(inputs: Tensor[]): Tensor[] {
    return this.traced.captures.length > 0 ? inputs.concat(this.traced.captures) : inputs;
  }

  /** Eager draws and `getRandomState` count on the host, so the streams' new states come back with a run. */
  private async fetchStreams(outputs: Tensor[]): Promise<void> {
    const { writes } = this.traced;
    try {
      await whenReadable(
        outputs.slice(-writes.length).filter((_, at) => writes[at].isRandomStream),
      );
    } catch (error) {
      dispose(outputs);
      throw error;
    }
  }

  /** Assigns the variables that the function wrote, and shapes the rest as it returned them. */
  private unpack(outputs: Tensor[], claim?: Claim): unknown {
    const { writes } = this.traced;
    const values = outputs.splice(outputs.length - writes.length);
    try {
      writes.forEach((variable, index) => {
        if (claim) claim.assign(variable, values[index]);
        else variable.store(values[index]);
      });
    } catch (error) {
      for (const output of outputs) output.dispose();
      throw error;
    } finally {
      for (const value of values) value.dispose();
    }
    const parts = outputs.values();
    return mapTensors(this.template, (result) => joinLike(result, parts));
  }
}

/** What a trace depends on: tensors' dtypes and shapes, and everything else by value or identity. */
function signatureOf(value: unknown, inputs: Tensor[]): string {
  if (value instanceof Tensor && !(value instanceof Variable)) {
    inputs.push(value);
    const mask = maskOf(value);
    return mask ? `${value.spec.key} masked by ${signatureOf(mask, inputs)}` : value.spec.key;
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
  options: JitOptions = {},
): Jitted<Args, Result> {
  if (typeof fn !== "function") invalid("jit takes a function, such as (x) => tfn.add(x, 1).");
  checkOptions("jit", options, { maxTraces: true, onTrace: true, constantWeights: true });
  const { maxTraces = 32, onTrace, constantWeights = false } = options;
  if (!(maxTraces >= 1)) invalid(`maxTraces must be at least 1, but is ${maxTraces}.`);
  const traces = new BoundedCache<Compiled>(maxTraces);

  function compiledFor(args: Args, inputs: Tensor[], freezes = constantWeights): Compiled {
    const signature = signatureOf(args, inputs) + (freezes === constantWeights ? "" : " unfrozen");
    const cached = traces.get(signature);
    if (cached?.isCurrent) return cached;
    onTrace?.(signature);
    jitted.traceCount++;
    return traces.set(signature, new Compiled(fn, args, inputs, freezes));
  }

  function call(...args: Args): Result {
    // An enclosing trace or tape has to see the ops themselves.
    if (activeInterceptor())
      return tidy(
        () => mapTensors(fn(...args), (result) => withMask(result, maskOf(result))) as Result,
      );
    const inputs: Tensor[] = [];
    return compiledFor(args, inputs).runSync(inputs) as Result;
  }

  async function run(
    args: Args,
    options: { readonly signal?: AbortSignal | undefined } = {},
  ): Promise<Result> {
    const { signal } = checkOptions("run", options, { signal: true });
    const inputs: Tensor[] = [];
    const usual = compiledFor(args, inputs);
    const compiled = usual.wouldWriteStale ? compiledFor(args, [], false) : usual;
    return compiled.run(inputs, signal) as Promise<Result>;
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
