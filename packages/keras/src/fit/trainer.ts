/** One step of training or evaluation, compiled, and the totals that steps add up to. */

import {
  add,
  cast,
  dispose,
  type FreeAxes,
  keep,
  maskOf,
  mul,
  reshape,
  type Tensor,
  TfnError,
  tidy,
  type Variable,
} from "@tfn/core";
import {
  activeBackend,
  atOnce,
  Claim,
  inOneStep,
  mapTensors,
  op,
  surrounded,
  Traces,
  tensorsIn,
  throwIfAborted,
  untracked,
  type Work,
  whenReadable,
  withReadableBackend,
} from "@tfn/core/internal";
import { checkModelCall } from "@tfn/models/internal";
import { differs } from "../layers/differences.ts";
import type { EarlyPart } from "../layers/early.ts";
import type { AddedMetric } from "../layers/kind.ts";
import { freeAxesOf } from "../layers/symbolic-tensor.ts";
import type { Optimizer } from "../train/optimizer.ts";
import { type Columns, countExamples, type Data, type RawBatch } from "./batches.ts";
import { weightsOfClasses } from "./class-weights.ts";
import { optimizerOf } from "./compiled.ts";
import { FrozenWeights } from "./frozen-weights.ts";
import { type Head, headsOf } from "./heads.ts";
import { Inputs, statesOf, writerOf } from "./inputs.ts";
import { LogitsFinder } from "./logits.ts";
import { areLogits, lossValues, type Outcome, product, reduceLoss } from "./losses.ts";
import { addedSums, meanOf } from "./metrics.ts";
import { asLayers } from "./setup.ts";
import { targetsOf } from "./targets.ts";
import type { CompileOptions, Logs, Model } from "./types.ts";

/** What a trace depends on besides the batch. */
export interface Mode {
  readonly training: boolean;
  readonly optimizer: Optimizer;
  /** Which layers and variables are trainable. */
  readonly trainable: string;
  /** Each class's weight. */
  readonly classWeights?: string | undefined;
}

/** A step this short stays on the caller's thread, where handing it over would cost as much again. */
const SHORT_STEP_MS = 4;

/** What the loss leaves behind for the metrics, which need no gradient. */
export interface Measure extends Outcome {
  readonly mask: Tensor | undefined;
}

/** What a model's layers add to its loss and its metrics. */
type Added = { readonly losses: Tensor[]; readonly metrics: AddedMetric[] };

/** The last two are the results of the layers that have run before the step, and their key. */
type Arguments = [data: Data, mode: Mode, early: readonly Tensor[], learned: string | undefined];

export class Trainer implements Disposable {
  readonly inputs: Inputs;
  protected readonly model: Model;
  protected readonly heads: readonly Head[];
  private readonly outputNames: readonly string[];
  /** The outputs whose own losses are logged. */
  private readonly itemized: readonly Head[];
  private readonly addedMetricNames: readonly string[];
  /** For training, and for evaluation. */
  private readonly lastSteps = new Map<boolean, { size: number; ms: number }>();
  /** Undefined if the steps run op by op. */
  protected compiled: Traces<Arguments, Tensor[]> | undefined;
  protected readonly early: EarlyPart | undefined;

  constructor(model: Model, options: CompileOptions) {
    this.model = model;
    this.inputs = new Inputs(model, options.signature);
    const { outputs } = model.signatures[this.inputs.signature];
    this.outputNames = Object.keys(outputs);
    this.heads = headsOf(model, outputs, options);
    const withLoss = this.heads.filter(({ loss }) => loss);
    const rivals = differs(writerOf(model), "logsLoneOutputLoss") ? this.outputNames : withLoss;
    this.itemized = rivals.length > 1 ? withLoss : [];
    this.addedMetricNames = asLayers(model)?.addedMetricNames ?? [];
    const early = asLayers(model)?.earlyPart;
    this.early = early?.results.length ? early : undefined;
    // A step of the user's calls the whole model, so it cannot start from the early part's results.
    const canCompile =
      !this.early || (this.early.isPreprocessing && !options.trainStep && !options.testStep);
    if (options.runEagerly || !canCompile) return;
    const [{ labelAxes }, frozen] = [this, new FrozenWeights()];
    this.compiled = new Traces(
      (...[data, mode, values]: Arguments) => this.compute(data, mode, values),
      {
        name: "step",
        onTrace: () => frozen.survey(model),
        // On a GPU the weights cannot be read at once.
        constantWeights: (variable) => variable.storage.isReadable && frozen.isConstant(variable),
        freeAxes: [
          [this.inputs.freeAxes, labelAxes, labelAxes],
          null,
          early?.results.map(freeAxesOf),
        ],
      },
    );
  }

  get headCount(): number {
    return this.heads.length;
  }

  protected get hasLoss(): boolean {
    return this.heads.some(({ loss }) => loss) || Boolean(asLayers(this.model)?.addsLoss);
  }

  /** The constructor reads it. */
  protected get labelAxes(): FreeAxes {
    return this.heads.map(({ info }) => freeAxesOf(info));
  }

  /** Checks a batch, or a whole data set. Use inside `tidy`. */
  convert([x, y, weights]: RawBatch): Data {
    const targets = targetsOf(this.model, this.outputNames, this.heads, y, weights);
    return [this.inputs.columnsOf(x), ...targets];
  }

  modeFor(training: boolean, classWeights?: string): Mode {
    const parts = [...(asLayers(this.model)?.family() ?? []), ...this.model.variables];
    const trainable = training ? parts.map((part) => Number(part.trainable)).join("") : "";
    return { trainable, classWeights, training, optimizer: optimizerOf(this.model) as Optimizer };
  }

  /** Gives the loss, each output's loss, and then each metric's sums. */
  async step(data: Data, mode: Mode, signal: AbortSignal | undefined): Promise<Float32Array[]> {
    throwIfAborted(signal);
    const size = data[0].reduce((total, column) => total + (column?.size ?? 0), 0);
    const last = this.lastSteps.get(mode.training);
    // A step on the caller's thread cannot wait for what it has to read.
    const isShort =
      last !== undefined &&
      !activeBackend().beside &&
      last.ms * Math.max(size / last.size, 1) < SHORT_STEP_MS;
    const start = performance.now();
    const results = await this.run(data, mode, isShort, signal);
    this.lastSteps.set(mode.training, { size, ms: performance.now() - start });
    try {
      // With the count of steps, a callback can ask a schedule for the learning rate.
      if (activeBackend().beside) await whenReadable([...results, mode.optimizer.iterations]);
      return results.map((result) => result.host<Float32Array>());
    } finally {
      dispose(results);
    }
  }

  /** Its number of examples. Keras 2 weighs all batches alike if a model has only its own loss. */
  batchWeight(data: Data): number {
    const isBySize = this.heads.some(({ loss }) => loss) || writerOf(this.model) === "keras3";
    return isBySize ? countExamples(data) : 1;
  }

  /** It takes the sums of the steps' results, with the losses times `batchWeight`, and the sum of those. */
  logsOf([losses, ...sums]: readonly Float64Array[], weight: number, _training: boolean): Logs {
    const names = ["loss", ...this.itemized.map(({ logName }) => `${logName}_loss`)];
    const logs: unknown[][] = names.map((name, at) => [name, losses[at] / weight]);
    const metrics = this.heads.flatMap((head) => head.metrics);
    logs.push(...metrics.map(({ label, metric }, at) => [label, metric.result(sums[at])]));
    logs.push(
      ...this.addedMetricNames.map((name, at) => [name, meanOf(sums[metrics.length + at])]),
    );
    return Object.fromEntries(logs);
  }

  [Symbol.dispose](): void {
    this.compiled?.dispose();
  }

  private async run(
    data: Data,
    mode: Mode,
    isShort: boolean,
    signal: AbortSignal | undefined,
  ): Promise<Tensor[]> {
    const { compiled, early } = this;
    const fetching = compiled && early && whenReadable(tensorsIn(data[0]));
    if (fetching) await fetching;
    const values = compiled ? untracked(() => this.runEarly(data[0], mode.training)) : [];
    try {
      const args: Arguments = [data, mode, values, asLayers(this.model)?.earlyPart.learnedKey];
      const tracing = compiled?.prepare(args, signal);
      if (tracing) {
        // The step has begun, so nothing else may assign what it will.
        using _claim = new Claim(mode.training ? this.prepareToTrain() : []);
        await tracing;
      } else if (compiled && isShort) return compiled.runSync(args);
      if (compiled) return await compiled.run(args, signal);
    } catch (error) {
      // Only a trace shows whether the data decide a shape that a gradient needs.
      if ((asLayers(this.model) && !early) || (error as TfnError).code !== "TRACING") throw error;
      compiled?.dispose();
      this.compiled = undefined;
    } finally {
      dispose(values);
    }
    // Op by op anything may be read, so it runs where that needs no waiting.
    if (activeBackend().beside) {
      const { model } = this;
      await whenReadable(
        tensorsIn([data, model.variables, statesOf(model), mode.optimizer.variables]),
      );
    }
    return withReadableBackend(() => tidy(() => atOnce(this.compute(data, mode))));
  }

  private runEarly(x: Columns, training: boolean): Tensor[] {
    const { early } = this;
    if (!early) return [];
    const symbols = asLayers(this.model)?.wiring?.inputs ?? [];
    return tidy(() => {
      const named = this.inputs.byName(x);
      const typed = this.inputs.names.map((name) => named[name]);
      return early.run(
        new Map(symbols.map((symbol, at) => [symbol, typed[at]])),
        early.results,
        training,
      );
    });
  }

  private *forward(
    x: Columns,
    values: readonly Tensor[],
    training: boolean,
    added: Added,
  ): Work<Tensor[]> {
    const { model, heads, inputs } = this;
    const [layers, { signature }, named] = [asLayers(model), inputs, inputs.byName(x)];
    const outputs = heads.map(({ name }) => name);
    if (!layers) {
      const results = model.apply(named, { signature, outputs });
      return outputs.map((name) => results[name]);
    }
    using _checked = checkModelCall(model.signatures, named);
    // Unlike `apply`, this leaves the masks on the outputs.
    const ordered = inputs.names.map((name) => named[name]);
    const early = new Map(values.map((value, at) => [this.early?.results[at], value]));
    const results = yield* layers.invokeInSteps(ordered, { training, early, ...added });
    const penalty = layers.weightPenalty();
    if (penalty) added.losses.push(penalty);
    return outputs.map((name) => results[this.outputNames.indexOf(name)]);
  }

  protected *compute(
    [x, y, given]: Data,
    { training, optimizer, classWeights }: Mode,
    early: readonly Tensor[] = [],
  ): Work<Tensor[]> {
    const { heads } = this;
    const labels = y as Tensor[];
    const weights = heads.map(({ loss }, at) =>
      classWeights
        ? product(given[at], weightsOfClasses(classWeights, labels[at], loss))
        : given[at],
    );
    // These outlive the scope in which the gradient is taken.
    const kept: Tensor[] = [];
    const hold = <Value>(value: Value): Value =>
      mapTensors(value, (tensor) => kept[kept.push(keep(tensor.share())) - 1]) as Value;
    const measures: Measure[] = [];
    const itemized: Tensor[] = [];
    const addedMetrics: AddedMetric[] = [];
    const added: Added = { losses: [], metrics: [] };
    const forward = this.forward(x, early, training, added);
    const isItemized = (head: Head): boolean => this.itemized.includes(head);
    function* totalLoss(): Work<Tensor> {
      using finder = new LogitsFinder();
      const outputs = yield* surrounded((step) => finder.watch(step), forward);
      addedMetrics.push(...hold(added.metrics));
      const parts = heads.flatMap((head, at) => {
        const [{ loss, weight }, p] = [head, outputs[at]];
        const measure = { y: labels[at], p, source: finder.behind(p), mask: maskOf(p) };
        measures.push(hold(measure));
        if (!loss) return [];
        const weighting = { sampleWeight: weights[at], mask: measure.mask };
        const reduced = reduceLoss(loss, lossValues(loss, measure), labels[at], weighting);
        if (isItemized(head)) itemized.push(hold(reduced));
        return [weight === 1 ? reduced : mul(reduced, weight)];
      });
      return [...parts, ...added.losses].reduce((total, next) =>
        add(total, cast(next, total.dtype)),
      );
    }
    try {
      const total = yield* training ? this.descend(optimizer, totalLoss()) : totalLoss();
      yield;
      const losses = [total, ...itemized].map((loss) => cast(loss, "float32"));
      return [
        op("Pack", [losses]),
        ...this.sumsOf(measures, weights),
        ...this.addedMetricNames.map((name) => addedSums(name, addedMetrics)),
      ];
    } finally {
      dispose(kept);
    }
  }

  /** Each metric's sums for a batch. */
  protected sumsOf(measures: readonly Measure[], weights: Columns): Tensor[] {
    const writer = writerOf(this.model);
    return this.heads.flatMap(({ loss, metrics }, at) =>
      metrics.map(({ metric, isWeighted }) => {
        const measure = measures[at];
        const sums = metric.measure({
          ...measure,
          weights: product(measure.mask, isWeighted ? weights[at] : undefined),
          isLogits: loss !== undefined && areLogits(loss, measure),
          writer,
        });
        return reshape(cast(sums, "float32"), [-1]);
      }),
    );
  }

  /** For a large model this is the slow part of `prepareToTrain`. */
  *buildOptimizer(): Work<void> {
    const optimizer = optimizerOf(this.model) as Optimizer;
    for (const variable of this.model.variables) {
      if (variable.trainable && !optimizer.slotsOf(variable))
        yield* inOneStep(() => optimizer.build([variable]));
    }
  }

  /** The variables that a step may change, with the optimizer's state made. */
  prepareToTrain(): Variable[] {
    const { model } = this;
    const trainable = model.variables.filter((variable) => variable.trainable);
    if (trainable.length === 0) {
      const cause =
        model.variables.length > 0
          ? "all its variables are frozen"
          : "it has no variables. A frozen or TF.js graph holds only constants";
      throw new TfnError("NO_GRADIENT", `The model cannot be trained: ${cause}.`);
    }
    const optimizer = (optimizerOf(model) as Optimizer).build(trainable);
    const statistics = (asLayers(model)?.family() ?? [])
      .flatMap(({ ownWeights }) => ownWeights)
      .flatMap(({ isLearned, variable }) => (isLearned ? [] : [variable]));
    return [...trainable, ...statistics, ...optimizer.stepState, ...statesOf(model)];
  }

  protected *descend(optimizer: Optimizer, loss: Work<Tensor>): Work<Tensor> {
    const { model } = this;
    const value = yield* optimizer.minimizeInSteps(loss, [...model.variables]);
    asLayers(model)?.applyConstraints();
    return value;
  }
}
