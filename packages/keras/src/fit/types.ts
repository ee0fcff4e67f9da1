import type { Tensor, TensorLike, Unstated } from "@tfn/core";
import type { RunnableModel } from "@tfn/models/internal";
import type { Optimizer } from "../train/optimizer.ts";

/** One value, or one for each of a model's inputs or outputs: in order, or by name. */
export type Examples = TensorLike | readonly Tensor[] | Readonly<Record<string, TensorLike>>;

/** `xs` and `ys` are TF.js's names. */
export type Batch =
  | { readonly x: Examples; readonly y?: Examples; readonly sampleWeight?: Examples }
  | { readonly xs: Examples; readonly ys?: Examples }
  | readonly [x: Examples, y: Examples, sampleWeight?: Examples];

type Sequence<Item> = Iterable<Item> | AsyncIterable<Item>;

/** A function is called anew for each pass. The batches' tensors are borrowed. */
export type Batches<Item = Batch> =
  Sequence<Item> | (() => Sequence<Item> | Promise<Sequence<Item>>);

/** Gives each example's loss. It may give one for the whole batch if nothing is weighted or masked. */
export type LossFunction = (labels: Tensor, predictions: Tensor) => Tensor;

/** A name from `tfn.losses`, in Keras's spelling or ours; that name with options; or a function. */
export type Loss =
  string | { readonly name: string; readonly [option: string]: unknown } | LossFunction;

/** A figure that is worked out from sums over the batches. */
export interface Metric {
  readonly name: string;
  /** One batch's sums, as a vector. `weights` belong to the labels' leading axes. */
  measure(labels: Tensor, predictions: Tensor, weights: Tensor | undefined): Tensor;
  /** The figure, from the total of what `measure` gave. */
  result(sums: Float64Array): number;
}

/** A function's values are averaged. */
export type MetricLike = Loss | Metric;

type ByOutput<T> = Readonly<Record<string, T>>;

/** One batch, for a step of your own. Several inputs or labels come by name, as `Step<{ a: Tensor }>` says. */
export interface StepBatch<X = Tensor, Y = Tensor> {
  readonly x: X;
  /** Undefined if the data have no labels. */
  readonly y: Y;
  readonly sampleWeight: Tensor | undefined;
}

/** It is traced, as by `jit`. The means of the tensors that it returns are logged under their names. */
export type Step<X = Tensor, Y = Tensor> = {
  /** As a method, so that a step may declare the batch that it expects. */
  step(
    batch: StepBatch<X, Y>,
    context: { readonly model: Model; readonly optimizer: Optimizer },
  ): Readonly<Record<string, Tensor>>;
}["step"];

/** How a model is to be trained and measured. */
export interface CompileOptions {
  /** An optimizer, which stays yours to dispose, or the name of one. "rmsprop" by default. */
  readonly optimizer?: Optimizer | string | undefined;
  /** One for all outputs, or one for each. An output that has none is not trained. A model whose layers add a loss, or that has a `trainStep`, needs none at all. */
  readonly loss?: Loss | readonly (Loss | null)[] | ByOutput<Loss | null> | undefined;
  /** What each output's loss is multiplied by in the total. */
  readonly lossWeights?: readonly number[] | ByOutput<number> | undefined;
  /** One list for all outputs that have a loss, a list for each output, or lists by name. */
  readonly metrics?:
    | readonly MetricLike[]
    | readonly (readonly MetricLike[])[]
    | ByOutput<MetricLike | readonly MetricLike[]>
    | undefined;
  /** Metrics that heed sample and class weights too, and not only masks. */
  readonly weightedMetrics?: CompileOptions["metrics"];
  /** Runs op by op, so that a loss or layer can read its tensors. */
  readonly runEagerly?: boolean | undefined;
  /** Of an imported graph that has several. */
  readonly signature?: string | undefined;
  /** Takes the place of `fit`'s step, and so has to update the weights. */
  readonly trainStep?: Step<Unstated, Unstated> | undefined;
  /** Takes the place of the step of `evaluate` and of validation. */
  readonly testStep?: Step<Unstated, Unstated> | undefined;
}

/** Where a `tfn.data` pipeline stands, for a checkpoint. */
export interface Resumable {
  /** @internal */
  position: readonly number[];
  /** @internal Whether its next pass goes on from a restored position. */
  readonly isResuming: boolean;
}

/** How `predict` goes through its data. */
export interface PredictOptions {
  /** For tensors. 32 unless said otherwise, or the size that the model's input fixes. */
  readonly batchSize?: number | undefined;
  /** The most batches to take. */
  readonly steps?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly signature?: string | undefined;
  /** Accepted for Keras's and TF.js's sake. Only `fit` shows progress. */
  readonly verbose?: boolean | number | undefined;
}

/** How `evaluate` goes through its data. */
export interface EvaluateOptions extends Omit<PredictOptions, "signature"> {
  /** A weight for each example's loss. */
  readonly sampleWeight?: Examples | undefined;
}

/**
 * "loss" and the metrics. Those of validation start with "val_". Each is a number, but for an
 * `f1Score` of several classes with no `average`: to read that, take them as `Logs<number[]>`.
 */
export type Logs<Figure extends number | number[] = number> = Record<string, Figure>;

/** The training run that a callback is part of. */
export interface FitRun {
  readonly model: Model;
  readonly optimizer: Optimizer;
  readonly epochs: number;
  readonly validates: boolean;
  /** Batches in an epoch, once that is known. */
  readonly steps: number | undefined;
  /** @internal */
  readonly dataset: Resumable | undefined;
  /** @internal JSON. Setting it, before the first epoch, resumes from there. */
  progress: unknown;
}

/** Each may be async. Epochs and batches count from 0. */
export interface Callback {
  /** Called before the first epoch. */
  onTrainBegin?(logs: Logs, run: FitRun): unknown;
  /** Called before an epoch's first batch. */
  onEpochBegin?(epoch: number, logs: Logs, run: FitRun): unknown;
  /** Called before each training step. */
  onBatchBegin?(batch: number, logs: Logs, run: FitRun): unknown;
  /** `logs` covers the epoch so far. Its "batchLoss" is this batch's own. */
  onBatchEnd?(batch: number, logs: Logs, run: FitRun): unknown;
  /** Called after an epoch and its validation. */
  onEpochEnd?(epoch: number, logs: Logs, run: FitRun): unknown;
  /** Called after the last epoch, unless `fit` throws. */
  onTrainEnd?(logs: Logs, run: FitRun): unknown;
  /** Called last, however `fit` ends. */
  onTrainExit?(): unknown;
  /** @internal Called once all callbacks have heard of a batch, or of an epoch. */
  onStepDone?(run: FitRun, isEpochEnd: boolean): unknown;
  /** @internal What a backup keeps of it. */
  readonly memory?: { saved: readonly (number | null)[] };
}

/** How long `fit` trains, on what, and who is told. */
export interface FitOptions extends Omit<EvaluateOptions, "steps"> {
  /** The epoch at which to stop, counting `initialEpoch`. 1 unless said otherwise. */
  readonly epochs?: number | undefined;
  /** The epoch to resume at. */
  readonly initialEpoch?: number | undefined;
  /** The next epoch goes on where this one stopped. */
  readonly stepsPerEpoch?: number | undefined;
  /** For tensors. True unless said otherwise. */
  readonly shuffle?: boolean | undefined;
  /** The fraction of the tensors, from their end, that is held out. */
  readonly validationSplit?: number | undefined;
  readonly validationData?: Batch | Batches | undefined;
  readonly validationSteps?: number | undefined;
  readonly validationBatchSize?: number | undefined;
  /** Validates after every so many epochs. */
  readonly validationFreq?: number | undefined;
  /** By class number. A class that is left out weighs 1. */
  readonly classWeight?: Readonly<Record<number, number>> | undefined;
  readonly callbacks?: Callback | readonly Callback[] | undefined;
  /** Shows progress. By default, only on a terminal. */
  readonly verbose?: boolean | number | undefined;
  /** A loss that is NaN or infinite undoes its step and throws. True unless said otherwise. */
  readonly stopOnNaN?: boolean | undefined;
}

/** What `fit` gives: the epochs' numbers, and each figure's value in each of them. */
export interface History {
  readonly epoch: number[];
  readonly history: Record<string, number[]>;
}

/** What every model has for training. The code behind it loads on first use. */
export interface Trainable {
  /** Present once `compile` has been given one, or training has made the one that it named. */
  optimizer: Optimizer | undefined;
  /** Set it, in a callback, to end `fit` after the present batch. */
  stopTraining: boolean;
  /** Says how to train. Outputs' names and shapes are checked by the first `fit` or `evaluate`. */
  compile(options: CompileOptions): void;
  /** Trains on examples and their labels, in batches. Call `compile` first. */
  fit(x: Examples, y: Examples | null, options?: FitOptions): Promise<History>;
  /** Trains on batches, such as a generator's. */
  fit(batches: Batches, options?: FitOptions): Promise<History>;
  /** Takes one step on all of these examples, and gives its loss and metrics. */
  trainOnBatch(
    x: Examples,
    y: Examples | null,
    options?: Pick<FitOptions, "sampleWeight" | "classWeight" | "stopOnNaN" | "signal">,
  ): Promise<Logs>;
  /** Gives the loss and the metrics on examples and their labels. */
  evaluate<Figure extends number | number[] = number>(
    x: Examples,
    y: Examples | null,
    options?: EvaluateOptions,
  ): Promise<Logs<Figure>>;
  /** Gives the loss and the metrics on batches. */
  evaluate<Figure extends number | number[] = number>(
    batches: Batches,
    options?: EvaluateOptions,
  ): Promise<Logs<Figure>>;
  /** Runs the model batch by batch. Gives a tensor, or tensors by name if it has several outputs. */
  predict<Result extends Tensor | Record<string, Tensor> = Tensor>(
    x: Examples | Batches<Examples | Batch>,
    options?: PredictOptions,
  ): Promise<Result>;
}

/** A loaded model, of any format. */
export interface Model extends RunnableModel, Trainable {}
