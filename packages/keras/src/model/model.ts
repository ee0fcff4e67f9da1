import { cast, type Shape, type Tensor, type Variable, withMask } from "@tfn/core";
import {
  atOnce,
  checkOptions,
  compatibleShapes,
  formatShape,
  invalid,
  isPlainObject,
  live,
  sameShape,
  unwatched,
} from "@tfn/core/internal";
import {
  APPLY_OPTIONS,
  type ApplyOptions,
  disposedModel,
  listNames,
  type ModelFormat,
  type ModelInputs,
  type ModelOutputs,
  type ModelSource,
  RUN_OPTIONS,
  type RunOptions,
  type RunResults,
  type Signatures,
} from "@tfn/models/internal";
import * as training from "../fit/methods.ts";
import { canTrain } from "../fit/setup.ts";
import type { Model } from "../fit/types.ts";
import { computeWithAdded, type Values } from "../layers/compute.ts";
import type { EarlyPart } from "../layers/early.ts";
import { handingDown } from "../layers/enclosing.ts";
import { input } from "../layers/input.ts";
import type { CallOptions, Forward, LayerKind } from "../layers/kind.ts";
import { Layer } from "../layers/layer.ts";
import { connect, evaluate, type Network } from "../layers/network.ts";
import type { Schema } from "../layers/options.ts";
import { alignWith, listPorts, PortNames, type Ports } from "../layers/ports.ts";
import { Runner, type Side } from "../layers/runner.ts";
import { SymbolicTensor, type Typed } from "../layers/symbolic-tensor.ts";
import { type LoadedWeights, type LoadWeightsOptions, loadWeights } from "./load-weights.ts";
import { summarize } from "./summary.ts";

const APPLY_OR_CALL_OPTIONS: Schema = {
  ...APPLY_OPTIONS,
  training: true,
  losses: true,
  metrics: true,
};

/** Looks only at the first item, since a model's values may be large arrays. */
function isSymbolic(inputs: unknown): boolean {
  if (Array.isArray(inputs)) return isSymbolic(inputs[0]);
  return isPlainObject(inputs)
    ? isSymbolic(Object.values(inputs)[0])
    : inputs instanceof SymbolicTensor;
}

export const modelKind = (className: string, module: string): LayerKind<unknown> => ({
  className,
  module,
  casts: "nothing",
  inputs: "list",
  build: (layer, shapes) => (layer as LayersModel).buildForward(shapes),
});

export const FUNCTIONAL = modelKind("Functional", "keras.src.models.functional");

/** A .keras file does not count keras.ops nodes among a model's layers. */
export const listHolding = ({ kind }: Layer): string =>
  kind.inputs === "operands" ? "operations" : "layers";

/** Layers wired together. It is itself a layer, so models nest. */
export class LayersModel extends Layer<unknown, ModelOutputs> implements Model {
  format: ModelFormat = "keras";
  /** @internal The inputs and outputs as they were given. Absent in a sequential model. */
  ports: { readonly inputs: Ports; readonly outputs: Ports } | undefined;
  /** @internal Absent until a sequential model knows its input. */
  wiring: Network | undefined;
  stopTraining = false;
  readonly compile = training.compile;
  readonly fit = training.fit;
  readonly trainOnBatch = training.trainOnBatch;
  readonly evaluate = training.evaluate;
  readonly predict = training.predict;
  private readonly members = new Set<Layer>();
  private ownOptimizer: Model["optimizer"];
  private cachedRunner: Runner | undefined;
  private isCounted = true;

  /** @internal */
  constructor(kind: LayerKind<unknown>, name: string | undefined) {
    super(kind, {}, { name });
    live.models++;
  }

  /** As `Trainable.optimizer`. Asking for that of a .keras file restores it, if tfn can train as the file says. */
  get optimizer(): Model["optimizer"] {
    canTrain(this);
    return this.ownOptimizer;
  }

  /** `compile` sets it. */
  set optimizer(optimizer: Model["optimizer"]) {
    this.ownOptimizer = optimizer;
  }

  /** In Keras's order, without the inputs. */
  get layers(): Layer[] {
    return [...this.members];
  }

  /** The symbolic inputs, from which to make another model. */
  get inputs(): readonly SymbolicTensor[] {
    return this.network.inputs;
  }

  /** The symbolic outputs. */
  get outputs(): readonly SymbolicTensor[] {
    return this.network.outputs;
  }

  get variables(): Variable[] {
    return this.weights;
  }

  /** The one signature, "serving_default". Inputs and outputs go by their keys, or their layers' names. */
  get signatures(): Signatures {
    return this.runner.signatures;
  }

  /** @internal */
  get network(): Network {
    if (this.isDisposed) throw disposedModel();
    return (
      this.wiring ??
      invalid(
        `Model "${this.name}" does not know its input yet. Start it with tfn.input({ shape }), or call it once.`,
      )
    );
  }

  /** @internal Whether it has a loss of its own, from a layer or from Keras 2's `add_loss`. */
  get addsLoss(): boolean {
    return this.family().some(({ kind, hasAddedLoss }) => hasAddedLoss || kind.adds === "loss");
  }

  /** @internal The metrics from Keras 2's `add_metric`. */
  get addedMetricNames(): string[] {
    const adding = this.family().filter(({ kind }) => kind.adds === "metric");
    return [...new Set(adding.map(({ config }) => (config as { metricName: string }).metricName))];
  }

  /** @internal The name that the signature lists, for any name of an input or an output. */
  portName(side: Side, name: string): string {
    return this.runner.names[side].listed(name);
  }

  /** The layer of that name. It throws if there is none. */
  getLayer(name: string): Layer {
    return (
      this.layers.find((layer) => layer.name === name) ??
      invalid(
        `The model has no layer ${JSON.stringify(name)}. Its layers: ${listNames(this.layers.map((layer) => layer.name))}.`,
      )
    );
  }

  /** What a layer gives in this model, from which to make another: a feature extractor, say. */
  outputOf(name: string): SymbolicTensor {
    const layer = this.getLayer(name);
    return this.network.nodes.findLast((node) => node.layer === layer)
      ?.outputs[0] as SymbolicTensor;
  }

  /** A table of the layers, their output shapes and their numbers of weights. */
  summary(): string {
    return summarize(this);
  }

  /** Takes the weights in a .weights.h5, .h5, .keras or TF.js file: all, or on an error none. */
  loadWeights(from: ModelSource, options?: LoadWeightsOptions): Promise<LoadedWeights> {
    return loadWeights(this, from, options);
  }

  async run<const Name extends string = string>(
    inputs?: ModelInputs,
    options: RunOptions<Name> = {},
  ): Promise<RunResults<Name>> {
    checkOptions("run", options, RUN_OPTIONS);
    return this.runner.run(inputs, options);
  }

  /** @internal `run`, as Keras's `predict` has it: with a `training` that says false. */
  async infer(
    inputs: ModelInputs,
    options: RunOptions,
    isInTraining: boolean,
  ): Promise<RunResults> {
    return this.runner.run(inputs, options, { training: false, isInTraining });
  }

  /** @internal */
  get earlyPart(): EarlyPart {
    return this.runner.early;
  }

  /** @internal Gives outputs their other names too, which are not enumerable. */
  withAliases(outputs: ModelOutputs): ModelOutputs {
    return this.runner.names.outputs.withAliases(outputs);
  }

  /** Given symbolic tensors, joins another model. Given values, runs op by op; outputs come by name. */
  override apply<Result extends SymbolicTensor | readonly SymbolicTensor[] = SymbolicTensor>(
    inputs: Ports,
    options?: CallOptions<SymbolicTensor>,
  ): Result;
  override apply(
    inputs?: ModelInputs | readonly Tensor[],
    options?: ApplyOptions & CallOptions,
  ): ModelOutputs;
  override apply(inputs: unknown, options: ApplyOptions & CallOptions<never> = {}): unknown {
    if (!isSymbolic(inputs)) {
      checkOptions("apply", options as Schema, APPLY_OR_CALL_OPTIONS);
      return handingDown(options, () =>
        unwatched(() => this.runner.apply(inputs as ModelInputs, options)),
      );
    }
    const aligned = (given: unknown) => alignWith(this.ports?.inputs ?? [], given) as never[];
    const mask = options?.mask;
    return super.apply(aligned(inputs), mask ? { ...options, mask: aligned(mask) } : options);
  }

  /** @internal */
  buildForward(_shapes: readonly Shape[]): Forward {
    const inSteps: Forward["inSteps"] = (given, { masks, args }) => {
      const { inputs, outputs } = this.network;
      if (given.length !== inputs.length)
        invalid(`takes ${inputs.length} inputs, but got ${given.length}.`);
      const known = new Map(args.early as Values | undefined);
      inputs.forEach((symbol, index) => {
        const [{ dtype, shape, layer }, x] = [symbol, given[index]];
        if (x.rank !== shape.length || !compatibleShapes(x.shape.slice(1), shape.slice(1))) {
          invalid(`input "${layer.name}" must have shape ${formatShape(shape)}.`);
        }
        known.set(symbol, withMask(cast(x, dtype), masks[index]));
      });
      return computeWithAdded(this.network, known, outputs);
    };
    const forward: Forward = (given, context) => atOnce(inSteps(given, context));
    return Object.assign(forward, { inSteps });
  }

  /** @internal Layer by layer, since no one example size suits a whole model. */
  override outputTypes(given: readonly SymbolicTensor[]): Typed[] {
    this.build(given.map(({ shape }) => shape));
    const { inputs, outputs } = this.network;
    const fits = (symbol: SymbolicTensor, at: number): boolean =>
      compatibleShapes(symbol.shape.slice(1), inputs[at].shape.slice(1));
    if (given.length !== inputs.length || !given.every(fits)) {
      invalid(`Model "${this.name}" takes ${inputs.join("; ")}, but got ${given.join("; ")}.`);
    }
    if (given.every(({ shape }, at) => sameShape(shape, inputs[at].shape))) return [...outputs];
    const known = new Map(
      inputs.map((symbol, at) => {
        const [batchSize, ...shape] = given[at].shape.map((size, axis) =>
          size < 0 ? symbol.shape[axis] : size,
        );
        return [symbol, input({ shape, batchSize, dtype: symbol.dtype, name: symbol.layer.name })];
      }),
    );
    return evaluate(known, outputs, ({ layer }, symbols, args) =>
      [layer.apply(symbols, args)].flat(),
    );
  }

  /** @internal */
  addMember(layer: Layer): void {
    if (this.members.has(layer) || layer.className === "InputLayer") return;
    this.members.add(this.addListed(listHolding(layer), layer));
  }

  /** @internal */
  override adopt(parent: Layer): void {
    super.adopt(parent);
    this.uncount();
  }

  override dispose(): void {
    const again = (): void => this.dispose();
    if (this.cachedRunner?.busy?.then(again, again)) return;
    super.dispose();
    if (!this.isDisposed) return;
    training.forgetTraining(this);
    this.forgetRunner();
    this.uncount();
  }

  protected forgetRunner(): void {
    training.forgetSteps(this);
    this.cachedRunner?.dispose();
    this.cachedRunner = undefined;
  }

  private get runner(): Runner {
    if (this.cachedRunner) return this.cachedRunner;
    // A state that each run assigns would make each run trace again.
    const changesState = (layer: Layer): boolean =>
      layer.states.length > 0 ||
      (layer instanceof LayersModel &&
        (layer.wiring?.nodes ?? []).some(({ args }) => args.training || args.trainingByDefault));
    const { inputs, outputs } = this.ports ?? this.network;
    const names = { inputs: new PortNames(inputs), outputs: new PortNames(outputs) };
    this.cachedRunner = new Runner(this.network, names, this.family().some(changesState));
    return this.cachedRunner;
  }

  private uncount(): void {
    if (this.isCounted) live.models--;
    this.isCounted = false;
  }
}

/** The two ends of a functional model. */
export interface ModelOptions {
  readonly inputs: Ports;
  readonly outputs: Ports;
  readonly name?: string | undefined;
}

/** `order` lists the layers as a file does. `added` are its losses and metrics. */
export function functionalModel(
  { inputs, outputs, name }: ModelOptions,
  order?: readonly Layer[],
  added?: readonly SymbolicTensor[],
): LayersModel {
  const [from, to] = [inputs, outputs].map(listPorts);
  if (to.length === 0) invalid("A model needs an output.");
  const wiring = connect(from, to, added);
  const made = new LayersModel(FUNCTIONAL, name);
  made.ports = { inputs, outputs };
  made.wiring = wiring;
  for (const layer of order ?? wiring.layers) made.addMember(layer);
  return made;
}

/**
 * Makes a model of the layers between `inputs` and `outputs`. The model owns them.
 *
 * @example
 * const x = tfn.input({ shape: [4], name: "x" });
 * using model = tfn.model({ inputs: x, outputs: tfn.layers.dense({ units: 2 }).apply(x) });
 */
export const model = (options: ModelOptions): LayersModel =>
  functionalModel({
    ...checkOptions("model", options, { inputs: true, outputs: true, name: true }),
  });
