import { activeInterceptor } from "../dispatch/dispatch.ts";
import { inOneStep } from "../support/breathing.ts";
import { invalid, TfnError } from "../support/errors.ts";
import { checkOptions } from "../support/options.ts";
import { tidy } from "../tensor/lifetime.ts";
import { maskOf, withMask } from "../tensor/mask.ts";
import { mapTensors } from "../tensor/nesting.ts";
import { callUserCode } from "../trace/free-sizes.ts";
import { checkFreeAxes, type FreeAxes } from "./free-axes.ts";
import { Traces } from "./traces.ts";

export type { FreeAxes };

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
  /**
   * The axes whose sizes may change with no new trace: `[0, 1]` for those of every tensor argument,
   * "all", or one of these for each argument, as in `[[0, 1], null, { cache: [2] }]`.
   */
  readonly freeAxes?: FreeAxes | undefined;
}

/**
 * A compiled function. It is traced once for each set of dtypes and fixed sizes that it meets.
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

function checkSynchronous<Result>(returned: Result): Result {
  if (!(returned instanceof Promise)) return returned;
  returned.catch(() => {});
  throw new TfnError(
    "TRACING",
    "jit needs a synchronous function, but this one returned a promise.",
  );
}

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
  checkOptions("jit", options, {
    maxTraces: true,
    onTrace: true,
    constantWeights: true,
    freeAxes: true,
  });
  const { maxTraces = 32, onTrace, freeAxes } = options;
  if (!(maxTraces >= 1)) invalid(`maxTraces must be at least 1, but is ${maxTraces}.`);
  checkFreeAxes(freeAxes);
  const traces = new Traces(
    (...args: Args) => inOneStep(() => checkSynchronous(callUserCode(fn, ...args))),
    {
      ...options,
      name: fn.name || "jit",
      onTrace(signature) {
        onTrace?.(signature);
        jitted.traceCount++;
      },
    },
  );

  function call(...args: Args): Result {
    // An enclosing trace or tape has to see the ops themselves.
    if (activeInterceptor())
      return tidy(
        () => mapTensors(fn(...args), (result) => withMask(result, maskOf(result))) as Result,
      );
    return traces.runSync(args);
  }

  async function run(
    args: Args,
    options: { readonly signal?: AbortSignal | undefined } = {},
  ): Promise<Result> {
    return traces.run(args, checkOptions("run", options, { signal: true }).signal);
  }

  const clear = (): void => traces.dispose();
  const jitted = Object.assign(call, {
    run,
    traceCount: 0,
    dispose: clear,
    [Symbol.dispose]: clear,
  });
  return jitted;
}
