/** The compiled traces of one function, and the choice among them for a call. */
import type { Usage } from "../dispatch/backend.ts";
import type { Variable } from "../dispatch/variable.ts";
import type { ValueType } from "../registry/graph.ts";
import { BoundedCache } from "../support/bounded-cache.ts";
import { atOnce, inSlices, type Work } from "../support/breathing.ts";
import { throwIfAborted } from "../support/errors.ts";
import { dispose, safetyNet, untracked } from "../tensor/lifetime.ts";
import { formatShape } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { FreeSizes } from "../trace/free-sizes.ts";
import { signatureOf, withStandIns } from "../trace/signature.ts";
import { type Snapshot, type Traced, traceInSteps } from "../trace/tracer.ts";
import { Compiled, resultsOf } from "./compiled.ts";
import { type FreeAxes, freedomIn } from "./free-axes.ts";

export interface TracesOptions {
  readonly name: string;
  readonly maxTraces?: number | undefined;
  readonly onTrace?: ((signature: string) => void) | undefined;
  readonly constantWeights?: boolean | ((variable: Variable) => boolean) | undefined;
  readonly freeAxes?: FreeAxes | undefined;
}

/** How many traces with free sizes may differ only in their conditions. Each new size tries them all. */
const MOST_VARIANTS = 6;
/** First the axes are independent, and then equal ones are one. After that they are taken as fixed. */
const FREE_ATTEMPTS = 2;
/** How many exact signatures remember their trace. */
const MOST_REMEMBERED = 4096;

/** One call's arguments. */
interface Request<Args> {
  readonly args: Args;
  readonly inputs: Tensor[];
  readonly signature: string;
  readonly freezes: boolean;
  /** What the variables held at the call, if it may have waited since. */
  readonly snapshot?: Snapshot | undefined;
  readonly usage: Usage | undefined;
}

/** A call, with its free sizes taken out. */
interface Pattern {
  readonly signature: string;
  readonly freedom: readonly boolean[][];
  readonly values: readonly number[];
}

interface Entry {
  readonly key: string;
  readonly compiled: Compiled;
  readonly sizes: FreeSizes | undefined;
  /** Tells it from an earlier one of its key. */
  readonly serial: number;
  dispose(): void;
}

const abandoned = safetyNet<BoundedCache<Entry>>((entries) => entries.clear());

export class Traces<Args extends unknown[], Result> {
  private readonly body: (...args: Args) => Work<Result>;
  private readonly options: TracesOptions;
  private readonly entries: BoundedCache<Entry>;
  private readonly remembered = new Map<string, Pick<Entry, "key" | "serial">>();
  /** By pattern, the traces with free sizes that came to nothing. */
  private readonly failures = new Map<string, number>();
  private serial = 0;
  private clearings = 0;
  /** Settles when the traces that are being made in slices, or wait for their turn, have ended. */
  making: Promise<unknown> | undefined;

  constructor(body: (...args: Args) => Work<Result>, options: TracesOptions) {
    this.body = body;
    this.options = options;
    this.entries = new BoundedCache(options.maxTraces ?? 32);
    abandoned.register(this, this.entries);
  }

  runSync(args: Args): Result {
    const request = this.requestFor(args);
    return this.compiledFor(request).runSync(request.inputs) as Result;
  }

  /** It traces within the call. */
  run(args: Args, signal: AbortSignal | undefined, usage?: Usage): Promise<Result> {
    const request = this.requestFor(args, usage);
    return this.start(this.compiledFor(request), request, signal);
  }

  /** Makes sure of a trace for `args`, in slices. Undefined if there is one. */
  prepare(args: Args, signal: AbortSignal | undefined, usage?: Usage): Promise<void> | undefined {
    const request = this.requestFor(args, usage);
    return this.find(request) ? undefined : this.whenCompiled(request, signal, () => {});
  }

  /** `run` for constant weights, but it traces in slices. It sees `weights` as they are now, and borrows `args` to its end. */
  async runPaced(
    args: Args,
    signal: AbortSignal | undefined,
    weights: () => readonly Variable[],
    usage?: Usage,
  ): Promise<Result> {
    const request = this.requestFor(args, usage);
    const compiled = this.find(request);
    if (compiled) return this.start(compiled, request, signal);
    const snapshot = untracked(
      () => new Map([...new Set(weights())].map((weight) => [weight, weight.read()])),
    );
    try {
      const later = { ...request, snapshot };
      return await this.whenCompiled(later, signal, (made) => this.start(made, later, signal));
    } finally {
      dispose(snapshot);
    }
  }

  /** Frees the compiled code. A later call traces again. */
  dispose(): void {
    this.clearings++;
    this.entries.clear();
    this.remembered.clear();
    this.failures.clear();
  }

  private requestFor(
    args: Args,
    usage?: Usage,
    freezes = Boolean(this.options.constantWeights),
  ): Request<Args> {
    const inputs: Tensor[] = [];
    const signature = signatureOf(args, (input) => inputs[inputs.push(input) - 1].spec.key);
    return { args, inputs, signature: signature + this.suffixFor(freezes), freezes, usage };
  }

  private suffixFor(freezes: boolean): string {
    return this.options.constantWeights && !freezes ? " unfrozen" : "";
  }

  private patternOf({ args, freezes }: Request<Args>): Pattern | undefined {
    if (!this.options.freeAxes) return undefined;
    const freedom = freedomIn(args, this.options.freeAxes);
    const values: number[] = [];
    let index = 0;
    const signature = signatureOf(args, ({ dtype, shape }) => {
      const isFree = freedom[index++];
      const open = shape.map((size, axis) => {
        // Sizes of 0 and 1 change what shapes mean.
        isFree[axis] &&= size > 1;
        if (isFree[axis]) values.push(size);
        return isFree[axis] ? -1 : size;
      });
      return dtype + formatShape(open);
    });
    if (values.length === 0) return undefined;
    return { signature: signature + this.suffixFor(freezes), freedom, values };
  }

  private compiledFor(request: Request<Args>): Compiled {
    return this.find(request) ?? atOnce(this.make(request));
  }

  private start(
    usual: Compiled,
    { args, inputs, usage }: Request<Args>,
    signal: AbortSignal | undefined,
  ): Promise<Result> {
    const compiled = usual.wouldWriteStale
      ? this.compiledFor(this.requestFor(args, usage, false))
      : usual;
    return compiled.run(inputs, signal, usage) as Promise<Result>;
  }

  /** Calls that arrive together wait for the first one's trace, which may serve them too. */
  private async whenCompiled<T>(
    request: Request<Args>,
    signal: AbortSignal | undefined,
    use: (compiled: Compiled) => T,
  ): Promise<Awaited<T>> {
    const { clearings } = this;
    const earlier = this.making;
    let release!: () => void;
    const own = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.making = own;
    let result: T;
    try {
      await earlier;
      throwIfAborted(signal);
      result = use(this.find(request) ?? (await inSlices(this.make(request), signal)));
    } finally {
      if (this.making === own) this.making = undefined;
      release();
      if (this.clearings !== clearings) this.entries.clear();
    }
    return await result;
  }

  private find(request: Request<Args>): Compiled | undefined {
    const { signature, snapshot } = request;
    const current = (key: string): Entry | undefined => {
      const entry = this.entries.get(key);
      return entry?.compiled.isCurrent(snapshot) ? entry : undefined;
    };
    const known = this.remembered.get(signature);
    const entry = current(known?.key ?? signature);
    if (entry && (!known || known.serial === entry.serial)) return entry.compiled;
    const pattern = this.patternOf(request);
    for (let variant = 0; pattern && variant < MOST_VARIANTS; variant++) {
      const entry = current(`${pattern.signature}#${variant}`);
      if (entry?.sizes?.verdictAt(pattern.values) === "holds") return this.remember(request, entry);
    }
    return undefined;
  }

  private remember({ signature }: Request<Args>, { key, serial, compiled }: Entry): Compiled {
    if (this.remembered.size >= MOST_REMEMBERED) this.remembered.clear();
    if (key === signature) this.remembered.delete(signature);
    else this.remembered.set(signature, { key, serial });
    return compiled;
  }

  private *make(request: Request<Args>): Work<Compiled> {
    const pattern = this.patternOf(request);
    const failures = (pattern && this.failures.get(pattern.signature)) ?? 0;
    const key = pattern && failures < FREE_ATTEMPTS && this.vacancyFor(pattern, request);
    if (!key) return yield* this.add(request.signature, request);
    try {
      return yield* this.add(key, request, pattern, new FreeSizes(failures > 0));
    } catch (error) {
      if ((error as { code?: unknown } | undefined)?.code === "CANCELLED") throw error;
    }
    // If this throws too, the free sizes were not to blame.
    const compiled = yield* this.add(request.signature, request);
    if (this.failures.size >= MOST_REMEMBERED) this.failures.clear();
    this.failures.set(pattern.signature, failures + 1);
    return compiled;
  }

  private vacancyFor({ signature }: Pattern, { snapshot }: Request<Args>): string | undefined {
    const keys = Array.from({ length: MOST_VARIANTS }, (_, variant) => `${signature}#${variant}`);
    return keys.find((key) => !this.entries.get(key)?.compiled.isCurrent(snapshot));
  }

  private *add(
    key: string,
    request: Request<Args>,
    pattern?: Pattern,
    sizes?: FreeSizes,
  ): Work<Compiled> {
    const { args, inputs, freezes, snapshot, usage } = request;
    const start = usage ? performance.now() : 0;
    this.options.onTrace?.((pattern ?? request).signature);
    const types = inputs.map(({ dtype, shape }, index): ValueType => {
      const sized = (size: number, axis: number): number =>
        sizes && pattern?.freedom[index][axis] ? sizes.add(size) : size;
      return { dtype, shape: shape.map(sized) };
    });
    const { body } = this;
    let returned: unknown;
    function* flatBody(parameters: Tensor[]): Work<Tensor[]> {
      const [template, results] = resultsOf(yield* body(...withStandIns(args, parameters)));
      returned = template;
      return results;
    }
    const { name, constantWeights = false } = this.options;
    const options = { name, freezeVariables: freezes && constantWeights, snapshot };
    const traced: Traced = yield* sizes?.trace(types, flatBody, options) ??
      traceInSteps(types, flatBody, options);
    try {
      if (sizes && sizes.verdictAt(sizes.examples) !== "holds")
        throw new Error("The function does something else on plain numbers.");
      yield;
      const compiled = new Compiled(traced, returned, freezes && constantWeights === true);
      if (usage) usage.planningMs += performance.now() - start;
      const entry = {
        key,
        compiled,
        sizes,
        serial: this.serial++,
        dispose: compiled.dispose.bind(compiled),
      };
      return this.remember(request, this.entries.set(key, entry));
    } catch (error) {
      traced.dispose();
      throw error;
    }
  }
}
