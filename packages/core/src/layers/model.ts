import { invalid, throwIfAborted } from "../errors.ts";
import { type Jitted, jit } from "../jit.ts";
import { dispose, tidy } from "../lifetime.ts";
import { live } from "../memory.ts";
import {
  checkModelCall,
  disposedModel,
  listNames,
  missingInput,
  nameOutputs,
} from "../model/inputs.ts";
import {
  type ApplyOptions,
  DEFAULT_SIGNATURE,
  type Model,
  type ModelFormat,
  type ModelInputs,
  type ModelOutputs,
  type RunOptions,
  type Signatures,
} from "../model/model.ts";
import { isPlainObject } from "../nesting.ts";
import { compatibleShapes, formatShape, type Shape, sameShape } from "../shape.ts";
import type { Tensor } from "../tensor.ts";
import type { Variable } from "../variable.ts";
import { input } from "./input.ts";
import { type CallOptions, type Forward, Layer, type LayerKind } from "./layer.ts";
import { withMask } from "./mask.ts";
import { cast } from "./math.ts";
import { connect, evaluate, type Network, nodesBetween } from "./network.ts";
import { summarize } from "./summary.ts";
import { type CallArgs, type LayerNode, SymbolicTensor, type Typed } from "./symbolic-tensor.ts";

/** One tensor, several in order, or several by name. */
export type Ports =
  SymbolicTensor | readonly SymbolicTensor[] | Readonly<Record<string, SymbolicTensor>>;

type Values = ReadonlyMap<SymbolicTensor, Tensor>;

const listOf = (ports: Ports): SymbolicTensor[] =>
  isPlainObject(ports)
    ? (Object.values(ports) as SymbolicTensor[])
    : [ports as SymbolicTensor].flat();

/** Names outputs after their layers. A layer's further outputs get "_1", "_2" and so on. */
function namesOf(symbols: readonly SymbolicTensor[]): string[] {
  const taken = new Set<string>();
  return symbols.map(({ layer }) => {
    let name = layer.name;
    for (let index = 1; taken.has(name); index++) name = `${layer.name}_${index}`;
    taken.add(name);
    return name;
  });
}

const kindOf = (className: string, module: string): LayerKind<unknown> => ({
  className,
  module,
  casts: "nothing",
  inputs: "list",
  build: (layer, shapes) => (layer as LayersModel).buildForward(shapes),
});

/** Layers wired together. It is itself a layer, so models nest. */
export class LayersModel extends Layer<unknown, ModelOutputs> implements Model {
  format: ModelFormat = "keras";
  /** @internal The inputs and outputs as they were given. Absent in a sequential model. */
  ports: { readonly inputs: Ports; readonly outputs: Ports } | undefined;
  /** @internal Absent until a sequential model knows its input. */
  wiring: Network | undefined;
  private readonly members = new Set<Layer>();
  private compiled: Jitted<[number[], Tensor[], string[]], Tensor[]> | undefined;
  private isCounted = true;

  /** @internal */
  constructor(kind: LayerKind<unknown>, name: string | undefined) {
    super(kind, {}, { name });
    live.models++;
  }

  /** In Keras's order, without the inputs. */
  get layers(): Layer[] {
    return [...this.members];
  }

  get inputs(): readonly SymbolicTensor[] {
    return this.network.inputs;
  }

  get outputs(): readonly SymbolicTensor[] {
    return this.network.outputs;
  }

  get variables(): Variable[] {
    return this.weights;
  }

  get signatures(): Signatures {
    const describe = (symbols: readonly SymbolicTensor[]) =>
      Object.fromEntries(
        namesOf(symbols).map((name, at) => [
          name,
          { dtype: symbols[at].dtype, shape: symbols[at].shape },
        ]),
      );
    return {
      [DEFAULT_SIGNATURE]: { inputs: describe(this.inputs), outputs: describe(this.outputs) },
    };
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

  async run(inputs?: ModelInputs, options: RunOptions = {}): Promise<ModelOutputs> {
    throwIfAborted(options.signal);
    using call = this.prepare(inputs, options);
    const { nodes } = this.network;
    // What cannot be compiled runs first, and the rest of the model starts from its results.
    const early = nodesBetween([...call.known.keys()], call.wanted)
      .filter(({ layer }) => layer.family().some(({ kind }) => kind.runsEagerly))
      .flatMap(({ outputs }) => outputs);
    const earlyValues = tidy(() => this.compute(call.known, early));
    const symbols = (): SymbolicTensor[] => [
      ...this.inputs,
      ...nodes.flatMap(({ outputs }) => outputs),
    ];
    this.compiled ??= jit(
      (starts, values, names) => {
        const all = symbols();
        return this.compute(
          new Map(starts.map((at, index) => [all[at], values[index]])),
          this.outputsNamed(names),
        );
      },
      // A state that each run assigns would make each run trace again.
      { constantWeights: this.family().every(({ states }) => states.length === 0) },
    );
    const all = early.length > 0 ? symbols() : this.inputs;
    const starts = [...call.known.keys(), ...early].map((symbol) => all.indexOf(symbol));
    try {
      const results = this.compiled.run(
        [starts, [...call.known.values(), ...earlyValues], call.names],
        options,
      );
      return nameOutputs(call.names, await results);
    } finally {
      dispose(earlyValues);
    }
  }

  /** Given symbolic tensors, joins another model. Given values, runs op by op; outputs come by name. */
  override apply<Result extends SymbolicTensor | readonly SymbolicTensor[] = SymbolicTensor>(
    inputs: SymbolicTensor | readonly SymbolicTensor[],
    options?: CallOptions<SymbolicTensor>,
  ): Result;
  override apply(
    inputs?: ModelInputs | readonly Tensor[],
    options?: ApplyOptions & CallOptions,
  ): ModelOutputs;
  override apply(inputs: unknown, options: ApplyOptions & CallOptions<never> = {}): unknown {
    if ([inputs].flat()[0] instanceof SymbolicTensor)
      return super.apply(inputs as SymbolicTensor, options);
    using call = this.prepare(inputs as ModelInputs, options);
    const body = () =>
      [this.compute(call.known, call.wanted).map((y) => y.share()), options.losses] as const;
    return nameOutputs(
      call.names,
      this.handingDown(options, () => tidy(body)[0]),
    );
  }

  /** @internal */
  buildForward(_shapes: readonly Shape[]): Forward {
    return (given, { masks }) => {
      const { inputs, outputs } = this.network;
      if (given.length !== inputs.length)
        invalid(`takes ${inputs.length} inputs, but got ${given.length}.`);
      const values = inputs.map(({ dtype, shape, layer }, index) => {
        const x = given[index];
        if (x.rank !== shape.length || !compatibleShapes(x.shape.slice(1), shape.slice(1))) {
          invalid(`input "${layer.name}" must have shape ${formatShape(shape)}.`);
        }
        return withMask(cast(x, dtype), masks[index]);
      });
      return this.compute(new Map(inputs.map((symbol, index) => [symbol, values[index]])), outputs);
    };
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
    // A .keras file does not count keras.ops nodes among a model's layers.
    this.members.add(
      this.addListed(layer.kind.inputs === "operands" ? "operations" : "layers", layer),
    );
  }

  /** @internal */
  override adopt(parent: Layer): void {
    super.adopt(parent);
    this.uncount();
  }

  override dispose(): void {
    super.dispose();
    if (!this.isDisposed) return;
    this.forgetCompiled();
    this.uncount();
  }

  protected forgetCompiled(): void {
    this.compiled?.dispose();
    this.compiled = undefined;
  }

  /** Runs op by op. The results may be the caller's own tensors. */
  private compute(known: Values, outputs: readonly SymbolicTensor[]): Tensor[] {
    const { unmasked } = this.network;
    const run = (node: LayerNode, inputs: Tensor[], args: CallArgs): Tensor[] => {
      const stripped = unmasked?.get(node);
      const seen = inputs.map((x, at) => (stripped?.includes(node.inputs[at]) ? x.share() : x));
      return node.layer.invoke(seen, args);
    };
    return evaluate(known, outputs, run, dispose);
  }

  private uncount(): void {
    if (this.isCounted) live.models--;
    this.isCounted = false;
  }

  private outputsNamed(names: readonly string[]): SymbolicTensor[] {
    const all = namesOf(this.outputs);
    return names.map((name) => this.outputs[all.indexOf(name)]);
  }

  private prepare(inputs: ModelInputs | undefined, options: ApplyOptions) {
    const { signatures } = this;
    const call = checkModelCall(signatures, inputs, options, { allowMissing: true });
    const wanted = this.outputsNamed(call.outputs);
    const known = new Map<SymbolicTensor, Tensor>();
    const names = namesOf(this.inputs);
    this.inputs.forEach((symbol, at) => {
      const value = call.inputs.get(names[at]);
      if (value) known.set(symbol, value);
    });
    if (known.size < names.length) {
      const needed = new Set([
        ...wanted,
        ...nodesBetween(this.inputs, wanted).flatMap(({ sources }) => sources),
      ]);
      const missing = this.inputs.findIndex((symbol) => needed.has(symbol) && !known.has(symbol));
      if (missing >= 0) {
        call[Symbol.dispose]();
        missingInput(names[missing], this.inputs[missing]);
      }
    }
    return { ...call, known, wanted, names: [...call.outputs] };
  }
}

/** Layers in a row. */
export class Sequential extends LayersModel {
  private readonly row: Layer[] = [];

  /** Appends a layer or, first of all, an input. */
  add(item: Layer | SymbolicTensor): this {
    if (this.isDisposed) throw disposedModel();
    if (item instanceof SymbolicTensor) {
      if (this.wiring || this.row.length > 0)
        invalid("An input must come first in a sequential model.");
      this.start(item);
      return this;
    }
    if (!(item instanceof Layer)) invalid("A sequential model is made of layers from tfn.layers.");
    if (!this.wiring && this.row.length === 0) {
      const { inputShape } = item.common;
      const [inner] = (item instanceof LayersModel && item.wiring?.inputs) || [];
      const shape = inputShape ?? inner?.shape.slice(1);
      if (shape) this.start(input({ shape, dtype: inner?.dtype, name: `${item.name}_input` }));
    }
    if (this.wiring) this.extend(item);
    this.row.push(item);
    this.addMember(item);
    return this;
  }

  /** @internal Wires the layers so far to their input. */
  start(symbol: SymbolicTensor): void {
    this.wiring = connect([symbol], [symbol]);
    try {
      for (const layer of this.row) this.extend(layer);
    } catch (error) {
      this.wiring = undefined;
      throw error;
    }
  }

  /** @internal */
  override invoke(given: readonly Tensor[], options?: CallOptions): Tensor[] {
    this.startLike(given[0]);
    return super.invoke(given, options);
  }

  /** @internal */
  override outputTypes(given: readonly SymbolicTensor[]): Typed[] {
    this.startLike(given[0]);
    return super.outputTypes(given);
  }

  /** @internal */
  override buildForward(shapes: readonly Shape[]): Forward {
    this.startLike({ dtype: "float32", shape: shapes[0] });
    return super.buildForward(shapes);
  }

  private startLike(first: Typed | undefined): void {
    if (!this.wiring && first?.shape)
      this.start(input({ dtype: first.dtype, shape: first.shape.slice(1) }));
  }

  private extend(layer: Layer): void {
    const { inputs, outputs, nodes, layers } = this.network;
    if (layers.some((other) => other.name === layer.name && other !== layer)) {
      invalid(`Two layers are named "${layer.name}". Names must be unique within a model.`);
    }
    const results = [layer.apply(outputs)].flat();
    const listed = layers.includes(layer) ? layers : [...layers, layer];
    this.wiring = { inputs, outputs: results, nodes: [...nodes, results[0].node], layers: listed };
    this.forgetCompiled();
  }
}

export interface ModelOptions {
  readonly inputs: Ports;
  readonly outputs: Ports;
  readonly name?: string | undefined;
}

/** `order` lists the layers as a file does. */
export function functionalModel(
  { inputs, outputs, name }: ModelOptions,
  order?: readonly Layer[],
): LayersModel {
  const [from, to] = [inputs, outputs].map(listOf);
  if (to.length === 0 || ![...from, ...to].every((port) => port instanceof SymbolicTensor)) {
    invalid(
      "A model's inputs and outputs must be symbolic tensors, from tfn.input and layer.apply.",
    );
  }
  const wiring = connect(from, to);
  const made = new LayersModel(kindOf("Functional", "keras.src.models.functional"), name);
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
export const model = (options: ModelOptions): LayersModel => functionalModel(options);

type Row = readonly (Layer | SymbolicTensor)[];

/**
 * Makes a model of layers in a row, and owns them. The first item may be an input.
 *
 * @example
 * using model = tfn.sequential([tfn.input({ shape: [4] }), tfn.layers.dense({ units: 2 })]);
 */
export function sequential(
  given: Row | { readonly layers?: Row; readonly name?: string } = [],
): Sequential {
  const { layers = [], name = undefined } = isPlainObject(given) ? given : { layers: given };
  const made = new Sequential(kindOf("Sequential", "keras"), name as string | undefined);
  try {
    for (const item of layers as Row) made.add(item);
  } catch (error) {
    made.dispose();
    throw error;
  }
  return made;
}
