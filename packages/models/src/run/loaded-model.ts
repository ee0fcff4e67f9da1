/** What every graph model has in common, whoever runs it: checks, ordering and lifetime. */

import type { Tensor, Variable } from "@tfn/core";
import { checkOptions, live, safetyNet, throwIfAborted } from "@tfn/core/internal";
import {
  APPLY_OPTIONS,
  blameResizing,
  checkModelCall,
  disposedModel,
  type ModelCall,
  nameOutputs,
  RUN_OPTIONS,
} from "../model/inputs.ts";
import type {
  ApplyOptions,
  ModelFormat,
  ModelInputs,
  ModelOutputs,
  RunnableModel,
  RunOptions,
  RunResults,
  Signatures,
  TensorInfo,
} from "../model/model.ts";

/** A run that is ready to start. */
export interface PreparedRun {
  /** What it holds, to be disposed once it has settled. */
  readonly held: Disposable | undefined;
  /** Whether it uses state that runs change, and so must wait for the runs before it. */
  readonly isOrdered: boolean;
  /** The call's inputs may be disposed once this returns. */
  start(options: RunOptions): Promise<Tensor[]>;
}

export interface Engine {
  readonly variables: readonly Variable[];
  /** It gives a promise only if it has to wait for weights to be read. */
  prepare(call: ModelCall): PreparedRun | Promise<PreparedRun>;
  apply(call: ModelCall): Tensor[];
  dispose(): void;
}

export interface ModelInterface {
  readonly format: ModelFormat;
  readonly signatures: Signatures;
  /** For a graph whose every tensor may be fed or fetched by name. */
  readonly tensorNamed?: ((name: string) => TensorInfo | undefined) | undefined;
  /** For a format whose shapes are only those with which the model was converted. */
  readonly resizesInputs?: boolean;
}

/** Frees something when the last of its holders lets go. It starts with one. */
export class Shared {
  private holders = 1;
  private readonly free: () => void;

  constructor(free: () => void) {
    this.free = free;
  }

  hold(): Disposable {
    this.holders++;
    return this;
  }

  dispose(): void {
    if (--this.holders === 0) this.free();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

const abandoned = safetyNet<Shared>((life) => {
  live.models--;
  life.dispose();
});

// Not a closure in the constructor, which would keep the model itself from being collected.
const lifeOf = (engine: Engine): Shared => new Shared(() => engine.dispose());

/** Resolves when `turn` does, or as soon as the signal aborts. */
async function waitFor(turn: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  const { promise, resolve } = deferred();
  signal?.addEventListener("abort", resolve);
  await Promise.race([turn, promise]);
  signal?.removeEventListener("abort", resolve);
}

function deferred(): { promise: Promise<void>; resolve: () => void } {
  let resolve = (): void => {};
  const promise = new Promise<void>((settle) => {
    resolve = () => settle();
  });
  return { promise, resolve };
}

export class LoadedModel implements RunnableModel {
  readonly format: ModelFormat;
  readonly signatures: Signatures;
  readonly variables: readonly Variable[];
  readonly #tensorNamed: ModelInterface["tensorNamed"];
  readonly #resizesInputs: boolean | undefined;
  readonly #life: Shared;
  #engine: Engine | undefined;
  /** Resolves when every ordered run so far has settled. */
  #queue: Promise<unknown> = Promise.resolve();

  /** Takes over `engine`. */
  constructor({ format, signatures, tensorNamed, resizesInputs }: ModelInterface, engine: Engine) {
    this.format = format;
    this.signatures = signatures;
    this.variables = engine.variables;
    this.#tensorNamed = tensorNamed;
    this.#resizesInputs = resizesInputs;
    this.#engine = engine;
    this.#life = lifeOf(engine);
    live.models++;
    abandoned.register(this, this.#life, this);
  }

  async run(inputs?: ModelInputs, options: RunOptions = {}): Promise<RunResults> {
    const { signal } = checkOptions("run", options, RUN_OPTIONS);
    if (!this.#engine) throw disposedModel();
    throwIfAborted(signal);
    const call = this.#check(inputs, options);
    // Not `using`, whose compiled form costs more than a small model's arithmetic.
    this.#life.hold();
    let run: PreparedRun | undefined;
    try {
      const prepared = this.#engine.prepare(call);
      run = prepared instanceof Promise ? await prepared : prepared;
      if (run.isOrdered) return nameOutputs(call.outputs, await this.#inTurn(run, options));
      const results = run.start(options);
      // Tensors that outlive an await are registered with the collector, at a price.
      call[Symbol.dispose]();
      return nameOutputs(call.outputs, await results);
    } catch (error) {
      throw blameResizing(error, this.signatures, call);
    } finally {
      run?.held?.[Symbol.dispose]();
      call[Symbol.dispose]();
      this.#life.dispose();
    }
  }

  apply(inputs?: ModelInputs, options: ApplyOptions = {}): ModelOutputs {
    if (!this.#engine) throw disposedModel();
    using call = this.#check(inputs, checkOptions("apply", options, APPLY_OPTIONS));
    try {
      return nameOutputs(call.outputs, this.#engine.apply(call));
    } catch (error) {
      throw blameResizing(error, this.signatures, call);
    }
  }

  dispose(): void {
    if (!this.#engine) return;
    this.#engine = undefined;
    abandoned.unregister(this);
    live.models--;
    this.#life.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  async #inTurn(run: PreparedRun, options: RunOptions): Promise<Tensor[]> {
    const { signal } = options;
    const turn = this.#queue;
    const done = deferred();
    this.#queue = turn.then(() => done.promise);
    try {
      await waitFor(turn, signal);
      throwIfAborted(signal);
      return await run.start(options);
    } finally {
      done.resolve();
    }
  }

  #check(inputs: ModelInputs | undefined, options: ApplyOptions): ModelCall {
    const tensorNamed = this.#tensorNamed;
    const allowMissing = Boolean(tensorNamed ?? options.outputs);
    const rules = { tensorNamed, allowMissing, resizesInputs: this.#resizesInputs };
    return checkModelCall(this.signatures, inputs, options, rules);
  }
}
