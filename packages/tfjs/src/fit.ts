/**
 * Compiles the training step of a tf.layers model. A trace runs the step's JavaScript only once, so
 * this is done only for a model made wholly of TF.js's own parts, whose every effect is known.
 */
import * as tf from "@tensorflow/tfjs";
import { BoundedCache } from "@tfn/core/internal";
import { type Compiled, canCompile, compile } from "./compile.ts";
import { ints, run, scalar, scoped } from "./kernels/kernel.ts";
import { toTfjs } from "./store.ts";
import { canTrace } from "./traceable.ts";

type Step = (data: tf.Tensor[]) => tf.Scalar[];

/** The fields of TF.js's objects that its types hide. */
interface Layer extends tf.layers.Layer {
  readonly layers?: Layer[];
  readonly layer?: Layer;
  readonly rate: number;
  readonly seed?: number;
  getNoiseShape(input: tf.Tensor): number[] | undefined;
}
interface Trainable {
  readonly optimizer: tf.Optimizer & { incrementIterations(): void; iterations_: number };
  readonly layers: Layer[];
  readonly weights: tf.LayerVariable[];
  readonly loss: unknown;
  readonly metrics: unknown;
  readonly lossFunctions: unknown;
  makeTrainFunction(): Step;
  dispose(): unknown;
}

const DROPOUTS = ["Dropout", "SpatialDropout1D"];
/** Steps that run op by op before a compilation. It doubles each time, to bound what they cost. */
const FIRST_PATIENCE = 2;
const MOST_STEPS_KEPT = 4;

const allLayers = (layers: Layer[]): Layer[] =>
  layers.flatMap((layer) => [
    layer,
    ...allLayers(layer.layers ?? (layer.layer ? [layer.layer] : [])),
  ]);

function variablesOf({ weights, optimizer }: Trainable): tf.Variable[] {
  const slots = Object.values(optimizer)
    .flat()
    .map((field) => (field instanceof tf.Tensor ? field : field?.variable));
  const all = [...weights.map((weight) => weight.read()), ...slots];
  return [...new Set(all.filter((value) => value instanceof tf.Variable))];
}

/** TF.js draws a mask in JavaScript, which a trace would keep for ever. This one is an op. */
function dropOut(this: Layer, inputs: tf.Tensor | tf.Tensor[], { training = false } = {}) {
  const [x] = [inputs].flat();
  if (!training || !(this.rate > 0 && this.rate < 1)) return x;
  const mask = scoped(() => {
    const noise = run("RandomUniform", [ints(this.getNoiseShape(x) ?? x.shape)], {
      dtype: "float32",
    });
    const isKept = run("GreaterEqual", [noise, scalar(this.rate)]);
    return run("SelectV2", [isKept, scalar(1 / (1 - this.rate)), scalar(0)]);
  });
  return tf.mul(x, toTfjs(mask));
}

/**
 * The step as a pure function: variables and data in; their new values and the figures out.
 * `isGiven` is false for the sample weights that the data leaves null.
 */
function compileStep(
  model: Trainable,
  step: Step,
  variables: tf.Variable[],
  isGiven: boolean[],
): Step & Compiled {
  let written: tf.Variable[] = [];
  const compiled = compile((inputs) => {
    const { optimizer } = model;
    const { iterations } = optimizer;
    const dropouts = allLayers(model.layers).filter(
      (layer) => DROPOUTS.includes(layer.getClassName()) && layer.seed == null,
    );
    const before = variables.map((variable) => variable.clone());
    try {
      for (const layer of dropouts) layer.call = dropOut;
      variables.forEach((variable, index) => void variable.assign(inputs[index]));
      let next = variables.length;
      const kept = step(isGiven.map((given) => (given ? inputs[next++] : (null as never))));
      written = variables.filter(({ dataId }, index) => dataId !== inputs[index].dataId);
      const results = [...written, ...kept].map((result) => result.clone());
      tf.dispose(kept);
      return results;
    } finally {
      variables.forEach((variable, index) => void variable.assign(before[index]));
      for (const layer of dropouts) Reflect.deleteProperty(layer, "call");
      optimizer.iterations_ = iterations;
    }
  });
  const replay = (data: readonly tf.Tensor[]): tf.Scalar[] => {
    const results = compiled([...variables, ...data.filter(Boolean)]);
    for (const [index, variable] of written.entries()) {
      variable.assign(results[index]);
      results[index].dispose();
    }
    model.optimizer.incrementIterations();
    return results.slice(written.length) as tf.Scalar[];
  };
  return Object.assign(replay, compiled);
}

/** The compiled steps of a model, for one call of its `compile`. */
class Trainer {
  private readonly model: Trainable;
  private readonly lossFunctions: unknown;
  private readonly optimizer: unknown;
  private readonly steps = new BoundedCache<{ runs: number; replay?: Step; dispose(): void }>(
    MOST_STEPS_KEPT,
  );
  private patience = FIRST_PATIENCE;
  private hasFailed = false;

  constructor(model: Trainable) {
    this.model = model;
    this.lossFunctions = model.lossFunctions;
    this.optimizer = model.optimizer;
  }

  get isCurrent(): boolean {
    return (
      this.lossFunctions === this.model.lossFunctions && this.optimizer === this.model.optimizer
    );
  }

  run(step: Step, data: tf.Tensor[], layers: Layer[]): tf.Scalar[] {
    const { model, steps } = this;
    if (this.hasFailed || !this.isCurrent || !canCompile()) return step(data);
    const variables = variablesOf(model);
    // All that a callback may change between steps, and that a trace would hold as constants.
    const key = JSON.stringify([
      model.optimizer.getConfig(),
      Reflect.get(model.optimizer, "c")?.id,
      layers.map(({ rate }) => rate),
      variables.map(({ id, trainable }) => (trainable ? id : -id)),
      data.map((input) => input && [input.dtype, input.shape]),
    ]);
    const entry = steps.get(key) ?? steps.set(key, { runs: 0, dispose() {} });
    if (entry.replay) return entry.replay(data);
    if (entry.runs++ < this.patience) return step(data);
    this.patience *= 2;
    const replay = compileStep(model, step, variables, data.map(Boolean));
    try {
      const results = replay(data);
      Object.assign(entry, { replay, dispose: replay.dispose });
      return results;
    } catch {
      // No variable has changed. If the data is at fault, TF.js will now say so.
      replay.dispose();
      const results = step(data);
      this.hasFailed = true;
      return results;
    }
  }

  dispose(): void {
    this.steps.clear();
  }
}

const trainers = new WeakMap<Trainable, Trainer>();

export function compileTraining(): void {
  const prototype = tf.LayersModel.prototype as unknown as Trainable;
  const { makeTrainFunction, dispose } = prototype;

  prototype.makeTrainFunction = function (this: Trainable): Step {
    const step = makeTrainFunction.call(this);
    if (!canTrace([this.layers, this.optimizer], [this.loss, this.metrics])) return step;
    if (!trainers.get(this)?.isCurrent) {
      trainers.get(this)?.dispose();
      trainers.set(this, new Trainer(this));
    }
    const [trainer, layers] = [trainers.get(this) as Trainer, allLayers(this.layers)];
    return (data) => trainer.run(step, data, layers);
  };

  prototype.dispose = function (this: Trainable): unknown {
    trainers.get(this)?.dispose();
    return dispose.call(this);
  };
}
