/** What `fit`, `evaluate` and `predict` share. */

import { dispose, Tensor, TfnError, tensor, tidy } from "@tfn/core";
import {
  breatheIfDue,
  checkOptions,
  claimOn,
  invalid,
  type OptionNames,
  throwIfAborted,
} from "@tfn/core/internal";
import {
  countExamples,
  type Data,
  type Feed,
  isBatches,
  iterableFeed,
  partsOf,
  type RawBatch,
  sliceFeed,
} from "./batches.ts";
import { statesOf } from "./inputs.ts";
import { OwnStepTrainer } from "./own-steps.ts";
import { asLayers, setupOf, setups } from "./setup.ts";
import { Trainer } from "./trainer.ts";
import type { Logs, Model } from "./types.ts";

export const DEFAULT_BATCH = 32;

/** Refuses misspelt options, and counts that are not whole numbers. */
export function optionsOf<Options extends object>(
  method: string,
  given: unknown,
  known: OptionNames<Options>,
): Options {
  const options = checkOptions(method, (given ?? {}) as Options, known);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || !/(size|steps|epochs?|freq)$/i.test(name)) continue;
    const least = /^(epochs|initialEpoch)$/.test(name) ? 0 : 1;
    if (!Number.isInteger(value) || value < least)
      invalid(`${name} must be a whole number of at least ${least}, but is ${value}.`);
  }
  return options;
}

/** A sequential model that has no input yet takes its shape from the data. */
export function buildFrom(model: Model, x: unknown): void {
  const layers = asLayers(model);
  if (!layers || layers.wiring || layers.isDisposed) return;
  using example = x instanceof Tensor ? x.share() : tensor(x as number[]);
  layers.build([[-1, ...example.shape.slice(1)]]);
}

/** One call of `fit` or `evaluate`. It holds the tensors that were made for it. */
export class Session implements Disposable {
  private readonly model: Model;
  private readonly setup;
  private readonly signal: AbortSignal | undefined;
  private readonly held: Data[] = [];

  constructor(model: Model, signal: AbortSignal | undefined) {
    throwIfAborted(signal);
    if (asLayers(model)?.isDisposed) void model.signatures;
    this.model = model;
    this.signal = signal;
    this.setup = setupOf(model) ?? notCompiled();
  }

  get trainer(): Trainer {
    const { setup, model } = this;
    if (setups.get(model) !== setup) notCompiled();
    const { options } = setup;
    setup.trainer ??= new (options.trainStep || options.testStep ? OwnStepTrainer : Trainer)(
      model,
      options,
    );
    return setup.trainer;
  }

  /** For tensors, which are checked at once. */
  hold(raw: RawBatch): [data: Data, examples: number] {
    const data = tidy(() => this.convert(raw));
    this.held.push(data);
    return [data, countExamples(data) || invalid("There are no examples.")];
  }

  batchSize(given: number | undefined): number {
    return given ?? this.trainer.inputs.fixedBatch ?? DEFAULT_BATCH;
  }

  feed(raw: RawBatch, batchSize: number | undefined): Feed {
    if (isBatches(raw[0]))
      return iterableFeed(
        raw[0],
        (item) => this.convert(partsOf(item)),
        (item) => partsOf(item)[1],
      );
    const [data, examples] = this.hold(raw);
    return sliceFeed(data, [0, examples], this.batchSize(batchSize));
  }

  async evaluate(feed: Feed, steps: number | undefined): Promise<Logs> {
    const totals = new Totals();
    const states = statesOf(this.model);
    for await (const data of feed.pass()) {
      while (claimOn(states)) await claimOn(states);
      const { trainer } = this;
      const results = await trainer.step(data, trainer.modeFor(false), this.signal);
      totals.add(results, trainer.batchWeight(data));
      if (totals.steps === steps) break;
      await breatheIfDue();
    }
    if (totals.steps === 0) ranDry();
    return totals.logs(this.trainer, false);
  }

  [Symbol.dispose](): void {
    dispose(this.held);
  }

  private convert(raw: RawBatch): Data {
    buildFrom(this.model, raw[0]);
    return this.trainer.convert(raw);
  }
}

export function notCompiled(): never {
  const message =
    "The model is not compiled, or was disposed or compiled again meanwhile. Call compile first.";
  throw new TfnError("FAILED_PRECONDITION", message);
}

export const ranDry = (): never =>
  invalid(
    "The iterable gave no batches. A generator can be read only once: pass the generator function, which is called for each pass.",
  );

export class Totals {
  steps = 0;
  private weight = 0;
  private sums: Float64Array[] = [];

  /** What a backup keeps. */
  get saved(): number[][] {
    return [[this.steps, this.weight], ...this.sums.map((part) => [...part])];
  }

  set saved([[steps, weight], ...sums]: number[][]) {
    [this.steps, this.weight] = [steps, weight];
    this.sums = sums.map((part) => Float64Array.from(part));
  }

  add(results: readonly Float32Array[], weight: number): void {
    this.steps++;
    this.weight += weight;
    results.forEach((values, part) => {
      this.sums[part] ??= new Float64Array(values.length);
      const scale = part === 0 ? weight : 1;
      for (let at = 0; at < values.length; at++) this.sums[part][at] += scale * values[at];
    });
  }

  logs(trainer: Trainer, training: boolean): Logs {
    return trainer.logsOf(this.sums, this.weight, training);
  }
}

/** Sorts out the two forms of the arguments: x, y and options, or batches and options. */
export function splitArguments(
  args: readonly unknown[],
): [x: unknown, y: unknown, options: unknown] {
  return isBatches(args[0])
    ? [args[0], undefined, args[1] ?? args[2]]
    : [args[0], args[1], args[2]];
}

export function refuseForBatches(x: unknown, options: object, names: string): void {
  const used = names.split(" ").find((name) => Reflect.get(options, name));
  if (used && isBatches(x)) invalid(`${used} is for tensors. An iterable makes its own batches.`);
}
