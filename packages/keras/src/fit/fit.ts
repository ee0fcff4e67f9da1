import { TfnError, type Variable } from "@tfn/core";
import {
  breatheIfDue,
  checkType,
  claimOn,
  inSlices,
  invalid,
  isFloat,
  nearestName,
  type OptionNames,
  refuseName,
  whenReadable,
} from "@tfn/core/internal";
import { Cursor, type Data, type Feed, isBatches, partsOf, sliceFeed } from "./batches.ts";
import { classTable } from "./class-weights.ts";
import { optimizerOf } from "./compiled.ts";
import { progressFor } from "./progress.ts";
import {
  notCompiled,
  optionsOf,
  ranDry,
  refuseForBatches,
  Session,
  splitArguments,
  Totals,
} from "./session.ts";
import type { Mode } from "./trainer.ts";
import type { Callback, FitOptions, FitRun, History, Logs, Model, Resumable } from "./types.ts";

const FIT_OPTIONS: OptionNames<FitOptions> = {
  epochs: true,
  initialEpoch: true,
  batchSize: true,
  stepsPerEpoch: true,
  shuffle: true,
  sampleWeight: true,
  classWeight: true,
  validationSplit: true,
  validationData: true,
  validationSteps: true,
  validationBatchSize: true,
  validationFreq: true,
  callbacks: true,
  verbose: true,
  stopOnNaN: true,
  signal: true,
};

const HOOKS = [
  "onTrainBegin",
  "onEpochBegin",
  "onBatchBegin",
  "onBatchEnd",
  "onEpochEnd",
  "onTrainEnd",
  "onTrainExit",
];

/** A callback may keep whatever else it likes, but a misspelt hook would never be called. */
function checkCallback(callback: unknown): void {
  if (typeof callback !== "object" || callback === null)
    invalid("A callback is an object with methods such as onEpochEnd.");
  const isStray = (name: string): boolean =>
    /^on[A-Z_]/.test(name) &&
    typeof Reflect.get(callback, name) === "function" &&
    !HOOKS.includes(name) &&
    name !== "onStepDone";
  // A class may have helpers of its own, so only a method that resembles a hook counts.
  const methods = Object.getOwnPropertyNames(Object.getPrototypeOf(callback) ?? {});
  const suspects = methods.filter((name) => nearestName(name, HOOKS));
  const stray = [...Object.keys(callback), ...suspects].find(isStray);
  if (stray) refuseName("callback method", stray, HOOKS);
}

function feedsFor(session: Session, x: unknown, y: unknown, options: FitOptions): [Feed, Feed?] {
  const { validationData, validationSplit = 0, sampleWeight, shuffle = true } = options;
  refuseForBatches(x, options, "batchSize sampleWeight validationSplit");
  checkType("shuffle", shuffle ?? false, "boolean");
  if (!(validationSplit >= 0 && validationSplit < 1))
    invalid(`validationSplit must be at least 0 and below 1, but is ${validationSplit}.`);
  const validationBatch = options.validationBatchSize ?? options.batchSize;
  const validation =
    validationData &&
    session.feed(
      isBatches(validationData) ? [validationData] : partsOf(validationData),
      validationBatch,
    );
  if (isBatches(x)) return [session.feed([x], undefined), validation];
  const [data, examples] = session.hold([x, y, sampleWeight]);
  const isSplit = validationSplit > 0 && !validation;
  const end = isSplit ? Math.floor(examples * (1 - validationSplit)) : examples;
  if (isSplit && (end === 0 || end === examples))
    invalid(`${examples} examples are too few for a validationSplit of ${validationSplit}.`);
  return [
    sliceFeed(data, [0, end], session.batchSize(options.batchSize), shuffle),
    isSplit ? sliceFeed(data, [end, examples], session.batchSize(validationBatch)) : validation,
  ];
}

const inTraining = new WeakSet<Model>();

/** Where a run stands: all that a backup needs beside the model and the data. */
interface Progress {
  readonly epoch: number;
  readonly totals: Totals["saved"];
  readonly memories: readonly (readonly (number | null)[])[];
}

class Fit implements FitRun {
  readonly model: Model;
  readonly epochs: number;
  readonly validates: boolean;
  steps: number | undefined;
  dataset: Resumable | undefined;
  private epoch: number;
  /** Of the present epoch. */
  private totals = new Totals();
  private restored: Progress | undefined;
  private readonly session: Session;
  private readonly options: FitOptions;
  private readonly callbacks: readonly Callback[];
  private readonly classWeights: string | undefined;
  private stepsTaken = 0;

  constructor(model: Model, session: Session, options: FitOptions, callbacks: readonly Callback[]) {
    this.model = model;
    this.session = session;
    this.options = options;
    this.callbacks = callbacks;
    this.epoch = options.initialEpoch ?? 0;
    this.epochs = options.epochs ?? 1;
    this.validates = Boolean(options.validationData || options.validationSplit);
    this.classWeights = classTable(options.classWeight);
  }

  get optimizer(): FitRun["optimizer"] {
    return optimizerOf(this.model) ?? notCompiled();
  }

  get progress(): Progress {
    const memories = this.callbacks.flatMap(({ memory }) => (memory ? [memory.saved] : []));
    return { epoch: this.epoch, totals: this.totals.saved, memories };
  }

  set progress(progress: Progress) {
    this.restored = progress;
  }

  async run(training: Feed, validation: Feed | undefined): Promise<History> {
    const { model, session, options } = this;
    const { validationFreq = 1, stepsPerEpoch } = options;
    const [epochs, history] = [[] as number[], new Map<string, number[]>()];
    const cursor = new Cursor(training);
    let logs: Logs = {};
    this.steps = options.stepsPerEpoch ?? training.steps;
    model.stopTraining = false;
    try {
      await this.tell((to) => to.onTrainBegin?.(logs, this));
      if (this.restored) this.resume(this.restored);
      while (this.epoch < this.epochs && !model.stopTraining) {
        const { epoch, totals } = this;
        // An epoch that is resumed has begun already, and its learning rate has been set.
        if (totals.steps === 0) await this.tell((to) => to.onEpochBegin?.(epoch, {}, this));
        const isResuming = Boolean(this.dataset?.isResuming);
        await this.runEpoch(
          epoch,
          cursor.take(stepsPerEpoch && stepsPerEpoch - totals.steps, isResuming),
        );
        if (totals.steps === 0 && !isResuming) ranDry();
        logs = totals.steps > 0 ? totals.logs(session.trainer, true) : {};
        if (validation && (epoch + 1) % validationFreq === 0) {
          const measured = await session.evaluate(validation, options.validationSteps);
          for (const [name, value] of Object.entries(measured)) logs[`val_${name}`] = value;
        }
        await this.tell((to) => to.onEpochEnd?.(epoch, logs, this));
        epochs.push(epoch);
        for (const [name, value] of Object.entries(logs))
          if (!history.get(name)?.push(value)) history.set(name, [value]);
        [this.epoch, this.totals] = [epoch + 1, new Totals()];
        await this.tell((to) => to.onStepDone?.(this, true));
      }
      await this.tell((to) => to.onTrainEnd?.(logs, this));
      return { epoch: epochs, history: Object.fromEntries(history) };
    } finally {
      await cursor.close();
      await this.tell((to) => to.onTrainExit?.());
    }
  }

  /** After every callback has begun, since beginning clears their memories. */
  private resume({ epoch, totals, memories }: Progress): void {
    this.epoch = epoch;
    this.totals.saved = totals;
    const own = this.callbacks.flatMap(({ memory }) => memory ?? []);
    if (own.length === memories.length)
      for (const [at, memory] of own.entries()) memory.saved = memories[at];
  }

  private async tell(call: (to: Callback) => unknown): Promise<void> {
    for (const callback of this.callbacks) await call(callback);
  }

  private async runEpoch(epoch: number, batches: AsyncIterable<Data>): Promise<void> {
    const { session, callbacks, classWeights, totals } = this;
    const hearsBatches = callbacks.some(
      (each) => each.onBatchBegin || each.onBatchEnd || each.onStepDone,
    );
    let state: [Mode, Variable[]] | undefined;
    for await (const data of batches) {
      const { trainer } = session;
      const batch = totals.steps;
      if (classWeights && trainer.headCount > 1)
        invalid("classWeight needs a model with one output. Use sampleWeight instead.");
      if (!state) await inSlices(trainer.buildOptimizer());
      if (hearsBatches) await this.tell((to) => to.onBatchBegin?.(batch, {}, this));
      state ??= [trainer.modeFor(true, classWeights), trainer.prepareToTrain()];
      const results = await this.step(data, ...state, `epoch ${epoch + 1}, batch ${batch + 1}`);
      totals.add(results, trainer.batchWeight(data));
      if (hearsBatches) {
        const logs = { ...totals.logs(trainer, true), batchLoss: results[0][0] };
        await this.tell((to) => to.onBatchEnd?.(batch, logs, this));
        await this.tell((to) => to.onStepDone?.(this, false));
      }
      if (this.model.stopTraining) break;
      await breatheIfDue();
    }
    this.steps ??= totals.steps || undefined;
  }

  private async step(
    data: Data,
    mode: Mode,
    variables: readonly Variable[],
    where: string,
  ): Promise<Float32Array[]> {
    const { stopOnNaN = true, signal } = this.options;
    // Another fit or run may share layers with this model.
    while (claimOn(variables)) await claimOn(variables);
    // Values never change in place, so these are only handles.
    const before = stopOnNaN ? variables.map((variable) => variable.read()) : [];
    try {
      const results = await this.session.trainer.step(data, mode, signal);
      const [[loss]] = results;
      this.stepsTaken++;
      if (!stopOnNaN || Number.isFinite(loss)) return results;
      while (claimOn(variables)) await claimOn(variables);
      for (const [index, variable] of variables.entries()) variable.assign(before[index]);
      await whenReadable(before);
      const spoilt = variables.find(
        ({ dtype }, index) =>
          isFloat(dtype) && !(before[index].dataSync() as Float32Array).every(Number.isFinite),
      );
      const advice = spoilt
        ? `${spoilt.name} was not finite before it, so an earlier gradient may not have been`
        : "Look for NaN in the data, lower the learning rate, or clip the gradients";
      throw new TfnError(
        "NOT_FINITE",
        `The loss is ${loss} at step ${this.stepsTaken} (${where}), and that step was undone. ${advice}.`,
      );
    } finally {
      for (const value of before) value.dispose();
    }
  }
}

export async function fit(model: Model, args: readonly unknown[]): Promise<History> {
  const [x, y, given] = splitArguments(args);
  const options = optionsOf<FitOptions>("fit", given, FIT_OPTIONS);
  if (inTraining.has(model))
    throw new TfnError(
      "FAILED_PRECONDITION",
      "The model is being fitted already. Await that first.",
    );
  const callbacks = [options.callbacks ?? []].flat();
  callbacks.forEach(checkCallback);
  inTraining.add(model);
  try {
    using session = new Session(model, options.signal);
    const progress = await progressFor(options.verbose);
    const run = new Fit(model, session, options, progress ? [progress, ...callbacks] : callbacks);
    if ("isResuming" in Object(x)) run.dataset = x as Resumable;
    const [training, validation] = feedsFor(session, x, y, options);
    return await run.run(training, validation);
  } finally {
    inTraining.delete(model);
  }
}
