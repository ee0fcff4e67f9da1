import {
  add,
  type DType,
  div,
  type Shape,
  sum,
  Tensor,
  type TensorLike,
  TfnError,
  tensor,
  tidy,
  type Variable,
} from "@tfn/core";
import {
  atOnce,
  checkAssignable,
  checkOptions,
  exampleOf,
  formatShape,
  invalid,
  isFloat,
  isObject,
  type Surround,
  sameShape,
  surrounded,
  tidyInSteps,
  unsupported,
  unwatched,
  type Work,
} from "@tfn/core/internal";
import { type AdaptBatches, adaptAtOnce, adaptToBatches, isAdaptBatches } from "./adapting.ts";
import { checkArguments } from "./arguments.ts";
import { type Difference, differs, type Lineage, rowOf, type Writer } from "./differences.ts";
import { enclosing, handingDown } from "./enclosing.ts";
import type { CallOptions, CommonOptions, Forward, LayerKind } from "./kind.ts";
import { masksSeenBy, passMasks } from "./mask-rules.ts";
import { inDtype } from "./math.ts";
import { numbered, stemOf } from "./naming.ts";
import { constrain, penalize, type Regularizer } from "./regularizers.ts";
import {
  type CallArgs,
  inferOutputs,
  LayerNode,
  type Run,
  replaceSymbols,
  SymbolicTensor,
  type Typed,
} from "./symbolic-tensor.ts";
import { createWeight, WEIGHT_OPTIONS, type Weight, type WeightOptions } from "./weights.ts";

type Many<T> = T | readonly T[];

const nameCounts = new Map<string, number>();

/** A function of its inputs and its weights. Make one with `tfn.layers`. */
export class Layer<Config = unknown, Applied = unknown> implements Disposable {
  /** @internal */
  readonly kind: LayerKind<unknown>;
  /** The options, with defaults filled in. */
  readonly config: Config;
  readonly name: string;
  readonly dtype: DType;
  /** @internal */
  readonly common: CommonOptions;
  activityRegularizer: Regularizer | undefined;
  /** @internal In the order of creation. */
  readonly ownWeights: Weight[] = [];
  /** @internal By their paths in a .keras file. */
  readonly children = new Map<string, Layer>();
  /** @internal Kept between calls, but neither trained nor saved. */
  readonly states: Variable[] = [];
  /** @internal The counters of its random streams, which a checkpoint must keep. */
  readonly seedStates: Variable[] = [];
  /** @internal Freed with the layer. */
  readonly resources: Disposable[] = [];
  /** @internal The shapes that it was built for. */
  inputShapes: readonly Shape[] | undefined;
  /** @internal What its variables' names start with. */
  path: string;
  /** @internal Whose rules it follows. */
  writer: Writer = "keras3";
  /** @internal The weights that it makes now will be assigned, so they need no initialisers. */
  awaitsValues = false;
  /** @internal Its writer's release, or whose portable rules it follows, if not its writer's. */
  lineage: Lineage | undefined;
  /** @internal The differences from Keras 3 that have borne on its results. */
  readonly departures = new Set<Difference>();
  /** @internal Its file's half-precision policy, such as "mixed_float16". It still computes in float32. */
  halfPolicy: string | undefined;
  /** @internal Its file's dtype, if that is no float. */
  integerDtype: DType | undefined;
  /** @internal The name under which its Python class was registered, such as "Custom>Gain". */
  registeredName: string | undefined;
  /** @internal Another name for an input. */
  alias: string | undefined;
  /** @internal Read from a quantised file, in which it rounds its input to 8 bits. */
  roundsInput = false;
  /** @internal Its computation has called `addLoss`. */
  hasAddedLoss = false;
  private readonly listCounts = new Map<string, number>();
  private forward: Forward | undefined;
  private isTrainable: boolean;
  private owners = 0;
  private isFreed = false;

  /** @internal */
  constructor(kind: LayerKind<Config>, config: Config, common: CommonOptions) {
    this.kind = kind as LayerKind<unknown>;
    this.config = config;
    this.common = common;
    this.name = this.path = common.name ?? numbered(stemOf(kind.className), nameCounts);
    if (typeof this.name !== "string")
      invalid(`A layer's name is a string, but got ${JSON.stringify(this.name)}.`);
    this.dtype = common.dtype ?? "float32";
    this.isTrainable = common.trainable ?? true;
    this.activityRegularizer = common.activityRegularizer ?? undefined;
  }

  /** Keras's name for this kind of layer, such as "Dense". */
  get className(): string {
    return this.kind.className;
  }

  /** Whether training updates its weights. */
  get trainable(): boolean {
    return this.isTrainable;
  }

  /** Freezes or unfreezes this layer, and every layer inside it. */
  set trainable(trainable: boolean) {
    for (const layer of this.family()) {
      layer.isTrainable = trainable;
      for (const weight of layer.ownWeights)
        weight.variable.trainable = trainable && weight.isLearned;
    }
  }

  /** @internal Sets this layer's flag alone, as a file has it. */
  freezeShallowly(): void {
    this.isTrainable = false;
  }

  /** In Keras's order. They belong to the layer. */
  get weights(): Variable[] {
    return this.allWeights().map(({ variable }) => variable);
  }

  /** The weights that training updates. */
  get trainableWeights(): Variable[] {
    return this.weights.filter(({ trainable }) => trainable);
  }

  /** Frozen weights, and statistics such as a moving mean. */
  get nonTrainableWeights(): Variable[] {
    return this.weights.filter(({ trainable }) => !trainable);
  }

  /** The number of elements in all the weights. */
  countParams(): number {
    return this.weights.reduce((total, { size }) => total + size, 0);
  }

  /** The weights' present values, which belong to the caller. */
  getWeights(): Tensor[] {
    return this.weights.map((weight) => weight.read());
  }

  /** Assigns every weight, or on an error none. */
  setWeights(values: readonly TensorLike[]): void {
    const { weights } = this;
    this.explaining(() =>
      tidy(() => {
        if (values.length !== weights.length) {
          invalid(`has ${weights.length} weights, but got ${values.length} values.`);
        }
        const tensors = weights.map(({ name, dtype, shape }, index) => {
          const given = values[index];
          const value = given instanceof Tensor ? given : tensor(given, null, dtype);
          if (value.dtype === dtype && sameShape(value.shape, shape)) return value.share();
          const got = `${value.dtype} ${formatShape(value.shape)}`;
          return invalid(`${name} is ${dtype} ${formatShape(shape)}, but got ${got}.`);
        });
        checkAssignable(weights);
        weights.forEach((weight, index) => void weight.assign(tensors[index]));
      }),
    );
  }

  /** The sum of the regularisers' penalties on the trainable weights, or undefined if none has one. */
  weightPenalty(): Tensor | undefined {
    const counted = this.family().flatMap((layer) =>
      layer
        .sortedWeights()
        .filter(({ variable }) => variable.trainable || layer.differs("penalizesFrozenWeights")),
    );
    return tidy(() => {
      const penalties = [...new Set(counted)].flatMap(({ regularizer, variable }) =>
        regularizer ? [penalize(regularizer, variable)] : [],
      );
      return penalties.length > 0 ? penalties.reduce((sum, next) => add(sum, next)) : undefined;
    });
  }

  /** Projects the trainable weights onto their constraints. Call it after each update. */
  applyConstraints(): void {
    for (const { constraint, variable } of this.allWeights()) {
      if (constraint && variable.trainable)
        tidy(() => variable.assign(constrain(constraint, variable)));
    }
  }

  /** Zeroes the states of stateful recurrent layers. */
  resetStates(): void {
    const states = this.family().flatMap((layer) => layer.states);
    checkAssignable(states);
    for (const state of states) {
      tidy(() => state.assign(tensor(new Float32Array(state.size), state.shape, state.dtype)));
    }
  }

  /** Sets a preprocessing layer's statistics or vocabulary from batches, such as a `tfn.data` pipeline's. */
  adapt(batches: AdaptBatches): Promise<void>;
  /** The same, at once, from one batch. */
  adapt(data: TensorLike): void;
  adapt(data: TensorLike | AdaptBatches): Promise<void> | undefined {
    const adapter = this.explaining(
      () => this.kind.adapt?.(this) ?? invalid("has nothing to adapt."),
    );
    if (isAdaptBatches(data)) return adaptToBatches(adapter, data, (body) => this.explaining(body));
    return void this.explaining(() => adaptAtOnce(adapter, data));
  }

  /** A lookup's or a text vectorizer's tokens, by their numbers. Integers are numbers, or bigints beyond 2^53. */
  getVocabulary<Token extends string | number | bigint = string>(
    options: { readonly includeSpecialTokens?: boolean } = {},
  ): Token[] {
    const { includeSpecialTokens = true } = checkOptions("getVocabulary", options, {
      includeSpecialTokens: true,
    });
    return this.explaining(
      () => this.kind.tokens?.(this.config, includeSpecialTokens) ?? invalid("has no vocabulary."),
    ) as Token[];
  }

  /**
   * Freezes the kernel of a built dense, convolution or embedding layer, and adds two factors of this
   * rank to train in its place. On a model or another holder of layers, it does so for all such inside.
   */
  enableLora(rank: number, options: { readonly loraAlpha?: number } = {}): void {
    const { loraAlpha = null } = checkOptions("enableLora", options, { loraAlpha: true });
    this.explaining(() => {
      if (!Number.isInteger(rank) || rank < 1)
        invalid(`the rank must be a whole number above 0, not ${rank}.`);
      const starts = this.family().flatMap(
        (layer) => layer.explaining(() => layer.kind.lora?.(layer, rank, loraAlpha)) ?? [],
      );
      if (starts.length === 0) invalid("has no dense, convolution or embedding layer for LoRA.");
      for (const start of starts) start();
    });
  }

  /** For a layer's `build`. */
  addWeight(name: string, shape: Shape, options: WeightOptions = {}): Variable {
    checkOptions("addWeight", options, WEIGHT_OPTIONS);
    if (this.integerDtype && !options.dtype && !differs(this.writer, "ignoresIntegerDtype"))
      unsupported(`has the dtype ${this.integerDtype}, but its weight ${name} must be a float.`);
    const weight = createWeight(
      this.path,
      name,
      shape,
      { dtype: this.dtype, ...options },
      this.awaitsValues,
    );
    weight.variable.trainable &&= this.trainable;
    this.ownWeights.push(weight);
    return weight.variable;
  }

  /**
   * For a layer's `build`: makes `child` a part of this layer, which will free it. `attribute` is
   * the one that holds it in the Python class, since a .keras file stores its weights under that.
   */
  addLayer<Child extends Layer>(attribute: string, child: Child): Child {
    if (this.children.get(attribute) === child) return child;
    this.children.set(attribute, child);
    child.adopt(this);
    if (!this.trainable) child.trainable = false;
    return child;
  }

  /** Like `addLayer`, for a Python attribute that holds a list. A file names its items by class. */
  addListed<Child extends Layer>(attribute: string, child: Child): Child {
    return this.addLayer(
      numbered(`${attribute}/${stemOf(child.className)}`, this.listCounts),
      child,
    );
  }

  /** Makes the weights, unless it has them already. The first call does this by itself. */
  build(inputShapes: readonly Shape[]): Forward {
    return this.explaining(() => {
      if (this.isFreed) throw new TfnError("DISPOSED", "was used after it had been disposed.");
      if (inputShapes.length === 0) invalid("needs an input.");
      const [least, most] = this.kind.ranks ?? [0, Infinity];
      const [shape] = inputShapes;
      if (shape.length < least || shape.length > most) {
        const wanted = least === most ? least : `${least} or more`;
        invalid(`needs an input of rank ${wanted}, with the batch, but got ${formatShape(shape)}.`);
      }
      if (!this.forward) {
        try {
          this.forward = this.kind.build(this, inputShapes);
        } catch (error) {
          for (const { variable } of this.ownWeights.splice(0)) variable.dispose();
          throw error;
        }
        this.inputShapes = inputShapes;
      }
      return this.forward;
    });
  }

  /** Computes at once, or inside `jit` or `grad`. Gives an array if there are several outputs. */
  call<Result extends Many<Tensor> = Tensor>(inputs: Many<Tensor>, options?: CallOptions): Result {
    checkArguments(this.kind, options);
    return single(this.invoke([inputs].flat(), options)) as Result;
  }

  /** Connects the layer to symbolic tensors, for `tfn.model`. Given tensors, it is `call`. */
  apply<Result extends Many<SymbolicTensor> = SymbolicTensor>(
    inputs: Many<SymbolicTensor>,
    options?: CallOptions<SymbolicTensor>,
  ): Result;
  apply(inputs: Many<Tensor>, options?: CallOptions): Applied;
  apply(inputs: unknown, options: CallArgs = {}): unknown {
    const list = [inputs].flat();
    if (!list.every((input) => input instanceof SymbolicTensor)) {
      return this.call(list as Tensor[], options);
    }
    checkArguments(this.kind, options);
    return single(
      new LayerNode(this, list, options, this.outputTypes(list, options)).outputs.slice(),
    );
  }

  /** @internal */
  invoke(given: readonly Tensor[], options?: CallOptions): Tensor[] {
    return unwatched(() => atOnce(this.invokeInSteps(given, options)));
  }

  /** @internal A model pauses between its layers. */
  *invokeInSteps(given: readonly Tensor[], options: CallOptions = {}): Work<Tensor[]> {
    if (!given.every((input) => input instanceof Tensor)) {
      this.explaining(() => invalid("takes tensors, or symbolic tensors, and nothing else."));
    }
    const forward = this.build(given.map(({ shape }) => shape.map(exampleOf)));
    const outer = enclosing();
    const {
      isMaskPositional,
      trainingByDefault,
      training = outer.training ?? trainingByDefault,
      losses = outer.losses,
      metrics = outer.metrics,
      ...args
    } = options;
    const masks = masksSeenBy(this, given, args.mask);
    const context = { training: training ?? false, masks, args, addLoss: this.addLoss };
    const inputs = (): Tensor[] => given.map((x) => this.castInput(x));
    const conclude = (results: Tensor | Tensor[]): [Tensor[], ...unknown[]] => {
      const outputs = passMasks(this, [results].flat(), given[0], masks[0], isMaskPositional);
      losses?.push(...this.activityPenalties(outputs));
      return [outputs, losses, metrics];
    };
    const surround: Surround = (body) =>
      handingDown({ training, losses, metrics }, () => this.explaining(body, given));
    const { inSteps } = forward;
    if (!inSteps) {
      const [outputs] = surround(() => tidy(() => conclude(forward(inputs(), context))));
      yield;
      return outputs;
    }
    const layerByLayer = function* () {
      return conclude(yield* inSteps(inputs(), context));
    };
    return (yield* surrounded(surround, tidyInSteps(layerByLayer())))[0];
  }

  /**
   * @internal Whether it departs from Keras 3 in this way. Ask only where the answer changes the
   * result, since after a yes the layer cannot be saved as .keras.
   */
  differs(difference: Difference): boolean {
    const { writer, lineage = writer } = this;
    if (rowOf(difference).isPortable) return differs(lineage, difference);
    const answer = differs(lineage.startsWith(writer) ? lineage : writer, difference);
    // Keras 3 reads its own older files by its present rules, so a copy is no worse for it.
    if (answer && writer !== "keras3") this.departures.add(difference);
    return answer;
  }

  /** @internal */
  outputTypes(inputs: readonly SymbolicTensor[], args: CallArgs): Typed[] {
    this.build(inputs.map(({ shape }) => shape));
    const run: Run = (valueFor) =>
      this.invoke(inputs.map(valueFor), {
        ...replaceSymbols(args, valueFor),
        training: false,
        losses: [],
      });
    return this.explaining(() => inferOutputs(inputs, args, run));
  }

  /** @internal This layer and all inside it, each once. */
  family(): Layer[] {
    const found = new Set<Layer>();
    const visit = (layer: Layer): void => {
      if (found.has(layer)) return;
      found.add(layer);
      for (const child of layer.children.values()) visit(child);
    };
    visit(this);
    return [...found];
  }

  /** @internal */
  sortedWeights(): Weight[] {
    return this.ownWeights.toSorted((a, b) => Number(b.isLearned) - Number(a.isLearned));
  }

  /** Whether its weights have been freed. */
  get isDisposed(): boolean {
    return this.isFreed;
  }

  /** Frees the weights. A layer that is part of models goes with the last of them instead. */
  dispose(): void {
    if (this.isFreed || this.owners > 0) return;
    this.isFreed = true;
    for (const { variable } of this.ownWeights) variable.dispose();
    for (const held of [...this.states, ...this.seedStates, ...this.resources])
      held[Symbol.dispose]();
    for (const child of this.children.values()) {
      child.owners--;
      child.dispose();
    }
  }

  /** Lets `using` free it. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal From now on, new weights in it and in the layers inside it are initialised. */
  stopAwaitingValues(): void {
    for (const layer of this.family()) layer.awaitsValues = false;
  }

  /** @internal */
  adopt(parent: Layer): void {
    if (this.owners++ > 0 || "signatures" in parent) return;
    this.path = `${parent.path}/${this.name}`;
    if (parent.writer !== "keras3") this.writer = parent.writer;
    this.lineage ??= parent.lineage;
    this.awaitsValues ||= parent.awaitsValues;
  }

  private readonly addLoss = (loss: Tensor): void => {
    if (!(loss instanceof Tensor) || !isFloat(loss.dtype))
      invalid("addLoss takes a tensor of floats.");
    this.hasAddedLoss = true;
    enclosing().losses?.push(sum(loss));
  };

  private activityPenalties(outputs: readonly Tensor[]): Tensor[] {
    const { activityRegularizer } = this;
    if (!activityRegularizer) return [];
    // Keras casts a strength to the output's dtype, so ids and counts cost nothing.
    const penalized = outputs.filter(({ dtype }) => isFloat(dtype));
    return penalized.map((y) => {
      const penalty = penalize(activityRegularizer, y);
      return this.differs("sumsActivityOverBatch") ? penalty : div(penalty, y.shape[0] || 1);
    });
  }

  private allWeights(): Weight[] {
    return [...new Set(this.family().flatMap((layer) => layer.sortedWeights()))];
  }

  private castInput(x: Tensor): Tensor {
    const { casts } = this.kind;
    if (casts === "nothing" || isObject(x.dtype)) return x;
    if (this.integerDtype && this.ownWeights.length + this.children.size === 0) {
      const isCast = isFloat(x.dtype) && !this.differs("ignoresIntegerDtype");
      return isCast ? inDtype(x, this.integerDtype) : x;
    }
    return casts && !isFloat(x.dtype) ? x : inDtype(x, this.dtype);
  }

  /** Names the innermost layer in an error. */
  private explaining<T>(body: () => T, inputs?: readonly Tensor[]): T {
    try {
      return body();
    } catch (error) {
      if (!(error instanceof TfnError) || error.code === "CANCELLED") throw error;
      if (error.message.startsWith('Layer "')) throw error;
      const shapes = inputs
        ? `, given ${inputs.map(({ shape }) => formatShape(shape)).join(", ")}`
        : "";
      const message = `Layer "${this.name}" (${this.className})${shapes}: ${error.message}`;
      throw new TfnError(error.code, message, { cause: error });
    }
  }
}

const single = <T>(items: T[]): T | T[] => (items.length === 1 ? items[0] : items);
