/** One step of training or evaluation, compiled, and the totals that steps add up to. */
import { add, mul } from "../api/arithmetic.ts";
import { cast } from "../api/creation.ts";
import { argMax, sum } from "../api/reductions.ts";
import { reshape, squeeze } from "../api/shapes.ts";
import { invalid, TfnError, throwIfAborted } from "../errors.ts";
import { op } from "../execute-op.ts";
import { type Jitted, jit } from "../jit.ts";
import { maskOf } from "../layers/mask.ts";
import { dispose, keep, tidy } from "../lifetime.ts";
import { checkModelCall } from "../model/inputs.ts";
import type { Model } from "../model/model.ts";
import { isPlainObject } from "../nesting.ts";
import type { Tensor } from "../tensor.ts";
import type { Optimizer } from "../train/optimizer.ts";
import { withDefaults } from "../train/options.ts";
import type { Variable } from "../variable.ts";
import { type Columns, columnsOf, type Data, type RawBatch } from "./batches.ts";
import { optimizerOf } from "./compiled.ts";
import { type Head, headsOf } from "./heads.ts";
import { asLayers, Inputs, needsEagerSteps } from "./inputs.ts";
import {
  alongLeadingAxes,
  checkLabels,
  Logits,
  lossValues,
  type ResolvedLoss,
  reduceLoss,
} from "./losses.ts";
import type { CompileOptions, Logs } from "./types.ts";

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

const COMPILE_OPTIONS = {
  optimizer: undefined,
  loss: undefined,
  lossWeights: undefined,
  metrics: undefined,
  weightedMetrics: undefined,
  runEagerly: undefined,
  signature: undefined,
};

function weightsOfClasses(table: readonly number[], y: Tensor, { name }: ResolvedLoss): Tensor {
  const last = y.rank > 1 ? y.shape[y.rank - 1] : undefined;
  const isOneHot = last !== undefined && last > 1 && !name.startsWith("sparse");
  const classes = isOneHot ? argMax(y, -1) : last === 1 ? squeeze(y, -1) : y;
  const whole = cast(classes.dtype.includes("float") ? op("Round", [classes]) : classes, "int32");
  const chosen = op("OneHot", [whole, table.length, 1, 0], { T: "float32" });
  // A class past the table's end chooses nothing, and so weighs 1.
  return add(
    sum(
      mul(
        chosen,
        table.map((weight) => weight - 1),
      ),
      -1,
    ),
    1,
  );
}

function product(a: Tensor | undefined, b: Tensor | undefined): Tensor | undefined {
  const [left, right] = [a, b].map((factor) => factor && cast(factor, "float32"));
  if (!left || !right) return left ?? right;
  return left.rank < right.rank
    ? mul(alongLeadingAxes(left, right), right)
    : mul(left, alongLeadingAxes(right, left));
}

export class Trainer implements Disposable {
  readonly inputs: Inputs;
  protected readonly model: Model;
  protected readonly heads: readonly Head[];
  private readonly outputNames: readonly string[];
  /** For training, and for evaluation. */
  private readonly lastSteps = new Map<boolean, { size: number; ms: number }>();
  private compiled: Jitted<[Data, Mode], Tensor[]> | undefined;

  constructor(model: Model, options: CompileOptions) {
    withDefaults("compile", options, COMPILE_OPTIONS);
    this.model = model;
    this.inputs = new Inputs(model, options.signature);
    const { outputs } = model.signatures[this.inputs.signature];
    this.outputNames = Object.keys(outputs);
    this.heads = headsOf(outputs, options);
    const isEager = options.runEagerly || needsEagerSteps(model);
    this.compiled = isEager ? undefined : jit(this.compute.bind(this));
  }

  get headCount(): number {
    return this.heads.length;
  }

  /** Checks a batch, or a whole data set. Use inside `tidy`. */
  convert([x, y, weights]: RawBatch): Data {
    const names = this.heads.map(({ name }) => name);
    if (y == null) invalid("There are no labels: give y as well as x.");
    // Labels for outputs that have no loss may be given, and are not used.
    const forHeads = (what: string, given: unknown): Columns => {
      const isForAll =
        isPlainObject(given) ||
        (names.length < this.outputNames.length &&
          Array.isArray(given) &&
          given.length === this.outputNames.length &&
          given[0]?.spec);
      if (!isForAll) return columnsOf(what, given, names);
      const all = columnsOf(what, given, this.outputNames);
      return names.map((name) => all[this.outputNames.indexOf(name)]);
    };
    const labels = forHeads("y", y);
    this.heads.forEach(({ name, loss, info }, index) => {
      const owner = names.length > 1 ? `The labels of "${name}"` : "The labels";
      const column = labels[index] ?? invalid(`${owner} are missing.`);
      checkLabels(loss, column, info.shape?.at(-1) ?? -1, owner);
    });
    const isShared = !isPlainObject(weights) && !(Array.isArray(weights) && weights[0]?.spec);
    const shares = isShared
      ? columnsOf("sampleWeight", weights, ["all"]).flatMap((column) => names.map(() => column))
      : forHeads("sampleWeight", weights);
    return [this.inputs.columnsOf(x), labels, shares];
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
    const isShort = last !== undefined && last.ms * Math.max(size / last.size, 1) < SHORT_STEP_MS;
    const start = performance.now();
    const results = await this.run(data, mode, isShort, signal);
    this.lastSteps.set(mode.training, { size, ms: performance.now() - start });
    try {
      return results.map((result) => result.host<Float32Array>());
    } finally {
      dispose(results);
    }
  }

  /** `totals` are the sums of the steps' results, with the losses weighted by their batches' sizes. */
  logsOf([losses, ...sums]: readonly Float64Array[], examples: number): Logs {
    const logs = [["loss", losses[0] / examples]];
    if (this.heads.length > 1)
      logs.push(...this.heads.map(({ name }, at) => [`${name}_loss`, losses[at + 1] / examples]));
    const metrics = this.heads.flatMap((head) => head.metrics);
    logs.push(...metrics.map(({ label, metric }, at) => [label, metric.result(sums[at])]));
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
    try {
      if (this.compiled && isShort) return this.compiled(data, mode);
      if (this.compiled) return await this.compiled.run([data, mode], { signal });
    } catch (error) {
      // Only a trace shows whether an imported graph has shapes that depend on the data.
      if (asLayers(this.model) || (error as TfnError).code !== "TRACING") throw error;
      this.compiled?.dispose();
      this.compiled = undefined;
    }
    return tidy(() => this.compute(data, mode));
  }

  protected forward(x: Columns, training: boolean, penalties: Tensor[]): Tensor[] {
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
    const results = layers.invoke(ordered, { training, losses: penalties });
    const penalty = layers.weightPenalty();
    if (penalty) penalties.push(penalty);
    return outputs.map((name) => results[this.outputNames.indexOf(name)]);
  }

  protected compute([x, y, given]: Data, { training, optimizer, classWeights }: Mode): Tensor[] {
    const { heads } = this;
    const labels = y as Tensor[];
    const weights = heads.map(({ loss }, at) =>
      classWeights
        ? product(given[at], weightsOfClasses(JSON.parse(classWeights), labels[at], loss))
        : given[at],
    );
    // What the loss leaves behind for the metrics, which need no gradient.
    const outcomes: { p: Tensor; mask: Tensor | undefined; loss: Tensor }[] = [];
    const totalLoss = (): Tensor => {
      using logits = new Logits();
      const penalties: Tensor[] = [];
      const outputs = logits.watch(() => this.forward(x, training, penalties));
      const parts = heads.map(({ loss, weight }, at) => {
        const [p, mask] = [outputs[at], maskOf(outputs[at])];
        const values = lossValues(loss, labels[at], p, logits.behind(p, loss));
        const reduced = reduceLoss(loss, values, labels[at], { sampleWeight: weights[at], mask });
        outcomes.push({
          p: keep(p.share()),
          mask: mask && keep(mask.share()),
          loss: keep(reduced.share()),
        });
        return weight === 1 ? reduced : mul(reduced, weight);
      });
      return [...parts, ...penalties].reduce((total, next) => add(total, cast(next, total.dtype)));
    };
    try {
      const total = training ? this.descend(optimizer, totalLoss) : totalLoss();
      const losses = [total, ...(heads.length > 1 ? outcomes.map(({ loss }) => loss) : [])];
      const sums = heads.flatMap(({ metrics }, at) =>
        metrics.map(({ metric, isWeighted }) => {
          const { p, mask } = outcomes[at];
          const shares = product(mask, isWeighted ? weights[at] : undefined);
          return reshape(cast(metric.measure(labels[at], p, shares), "float32"), [-1]);
        }),
      );
      return [op("Pack", [losses.map((loss) => cast(loss, "float32"))]), ...sums];
    } finally {
      dispose(outcomes);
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
    const states =
      asLayers(model)
        ?.family()
        .flatMap((layer) => layer.states) ?? [];
    return [...model.variables, ...optimizer.variables, ...states];
  }

  protected descend(optimizer: Optimizer, loss: () => Tensor): Tensor {
    const { model } = this;
    const value = optimizer.minimize(loss, [...model.variables]);
    asLayers(model)?.applyConstraints();
    return value;
  }
}
