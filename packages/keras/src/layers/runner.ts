/** Runs a network's layers on values: op by op, or compiled. */

import {
  cast,
  type DType,
  dispose,
  type Jitted,
  jit,
  maskOf,
  type Tensor,
  tidy,
  withMask,
} from "@tfn/core";
import {
  invalid,
  isPlainObject,
  throwIfAborted,
  untracked,
  whenReadable,
  withReadableBackend,
} from "@tfn/core/internal";
import {
  type ApplyOptions,
  checkModelCall,
  DEFAULT_SIGNATURE,
  type ModelCall,
  type ModelInputs,
  type ModelOutputs,
  missingInput,
  nameOutputs,
  type RunOptions,
  type Signatures,
} from "@tfn/models/internal";
import { enclosing, handingDown } from "./enclosing.ts";
import type { CallOptions } from "./kind.ts";
import { handOn } from "./mask-rules.ts";
import { evaluate, type Network, nodesBetween } from "./network.ts";
import type { PortNames } from "./ports.ts";
import { declaredDtypes } from "./precision.ts";
import type { CallArgs, LayerNode, SymbolicTensor } from "./symbolic-tensor.ts";

export type Side = "inputs" | "outputs";

type Values = ReadonlyMap<SymbolicTensor, Tensor>;

/** The results may be the caller's own tensors. */
function compute(
  { consumers }: Network,
  known: Values,
  outputs: readonly SymbolicTensor[],
): Tensor[] {
  const run = (node: LayerNode, inputs: Tensor[], args: CallArgs): Tensor[] => {
    const seen = inputs.map((x, at) => {
      const consumer = maskOf(x) && consumers?.get(node)?.[at];
      return consumer && !consumer.differs("keepsConsumedMasks") ? x.share() : x;
    });
    return handOn(node.layer, seen, node.layer.invoke(seen, args));
  };
  return evaluate(known, outputs, run, dispose);
}

/** Also runs the added losses and metrics, if a caller collects them and has given every input. */
export function computeWithAdded(
  network: Network,
  known: Values,
  outputs: readonly SymbolicTensor[],
): Tensor[] {
  const { losses, metrics } = enclosing();
  const isWanted = (losses || metrics) && network.inputs.every((symbol) => known.has(symbol));
  const added = (isWanted && network.added) || [];
  return compute(network, known, [...outputs, ...added]).slice(0, outputs.length);
}

/** Where the compiled part starts, with each value and its mask; then the outputs' names, and `training`. */
type Arguments = [
  starts: [index: number, value: Tensor, mask: Tensor | undefined][],
  outputs: readonly string[],
  training: false | undefined,
];

export class Runner {
  readonly signatures: Signatures;
  readonly names: Readonly<Record<Side, PortNames>>;
  private readonly network: Network;
  private readonly inputs: ReadonlyMap<string, SymbolicTensor>;
  private readonly outputs: ReadonlyMap<string, SymbolicTensor>;
  /** The nodes that cannot be compiled. They run first, and the rest start from their results. */
  private readonly eagerNodes: ReadonlySet<LayerNode>;
  private readonly starts: readonly SymbolicTensor[];
  private readonly compiled: Jitted<Arguments, Tensor[]>;
  private readonly isStateful: boolean;
  private readonly dtypeOf: (symbol: SymbolicTensor) => DType;
  /** The last run in flight of a stateful model, which still needs its variables. */
  pending: Promise<unknown> | undefined;

  constructor(network: Network, names: Runner["names"], isStateful: boolean) {
    this.network = network;
    this.isStateful = isStateful;
    this.names = names;
    this.inputs = names.inputs.symbols;
    this.outputs = names.outputs.symbols;
    this.dtypeOf = declaredDtypes(network);
    const describe = (named: ReadonlyMap<string, SymbolicTensor>) =>
      Object.fromEntries(
        [...named].map(([name, symbol]) => [
          name,
          { dtype: this.dtypeOf(symbol), shape: symbol.shape },
        ]),
      );
    this.signatures = {
      [DEFAULT_SIGNATURE]: { inputs: describe(this.inputs), outputs: describe(this.outputs) },
    };
    const eager = network.nodes.filter(({ layer }) =>
      layer.family().some(({ kind }) => kind.runsEagerly),
    );
    this.eagerNodes = new Set(eager);
    this.starts = [...network.inputs, ...eager.flatMap(({ outputs }) => outputs)];
    const model = (...[starts, wanted, training]: Arguments): Tensor[] => {
      const known = new Map(
        starts.map(([at, value, mask]) => [this.starts[at], withMask(value, mask)]),
      );
      return handingDown({ training }, () => this.results(known, wanted).map((y) => y.share()));
    };
    this.compiled = jit(model, { constantWeights: !isStateful });
  }

  apply(inputs: ModelInputs | undefined, options: ApplyOptions & CallOptions<never>): ModelOutputs {
    using call = this.check(inputs, options);
    const [results] = tidy(
      () =>
        [
          this.results(this.valuesOf(call), call.outputs).map((y) => y.share()),
          options.losses,
          options.metrics,
        ] as const,
    );
    return this.byName(call, results, options);
  }

  async run(
    inputs: ModelInputs | undefined,
    options: RunOptions,
    training?: false,
  ): Promise<ModelOutputs> {
    throwIfAborted(options.signal);
    using call = this.check(inputs, options);
    const fetching = this.eagerNodes.size > 0 && whenReadable([...call.inputs.values()]);
    if (fetching) await fetching;
    const start = (): Promise<Tensor[]> => this.start(call, options, training);
    if (!this.isStateful) return this.byName(call, await start(), options);
    // Each run starts from the state that the one before it leaves.
    const results = this.pending?.then(start, start) ?? start();
    this.pending = results;
    try {
      return this.byName(call, await results, options);
    } finally {
      if (this.pending === results) this.pending = undefined;
    }
  }

  dispose(): void {
    this.compiled.dispose();
  }

  private start(
    call: ModelCall,
    options: RunOptions,
    training: false | undefined,
  ): Promise<Tensor[]> {
    const known = this.valuesOf(call);
    const needed =
      this.eagerNodes.size > 0 ? nodesBetween([...known.keys()], this.named(call.outputs)) : [];
    const early = needed
      .filter((node) => this.eagerNodes.has(node))
      .flatMap(({ outputs }) => outputs);
    const computeEarly = (): Tensor[] => tidy(() => compute(this.network, known, early));
    const values = early.length > 0 ? untracked(() => withReadableBackend(computeEarly)) : [];
    early.forEach((symbol, index) => void known.set(symbol, values[index]));
    try {
      const starts = [...known].map(([symbol, x]): Arguments[0][0] => [
        this.starts.indexOf(symbol),
        x,
        maskOf(x),
      ]);
      return this.compiled.run([starts, call.outputs, training], { signal: options.signal });
    } finally {
      dispose(values);
    }
  }

  /** Casts only where a half-precision model differs from what it computes in. */
  private results(given: Values, names: readonly string[]): Tensor[] {
    const convert = (symbol: SymbolicTensor, x: Tensor, dtype: DType): Tensor =>
      this.dtypeOf(symbol) === symbol.dtype ? x : withMask(cast(x, dtype), maskOf(x));
    const known = new Map([...given].map(([at, x]) => [at, convert(at, x, at.dtype)]));
    const wanted = this.named(names);
    return computeWithAdded(this.network, known, wanted).map((y, port) =>
      convert(wanted[port], y, this.dtypeOf(wanted[port])),
    );
  }

  private byName(call: ModelCall, results: Tensor[], { outputs }: ApplyOptions): ModelOutputs {
    return this.names.outputs.withAliases(nameOutputs(call.outputs, results), outputs);
  }

  private withListedNames(given: ModelInputs | undefined): ModelInputs | undefined {
    const { inputs } = this.names;
    if (inputs.aliases.size === 0 || !isPlainObject(given)) return given;
    const entries = Object.entries(given).map(([name, value]) => [inputs.listed(name), value]);
    const renamed = Object.fromEntries(entries);
    if (Object.keys(renamed).length < entries.length)
      invalid("An input was given twice, by its key and by its layer's name.");
    return renamed;
  }

  private named(names: readonly string[]): SymbolicTensor[] {
    return names.map((name) => this.outputs.get(name) as SymbolicTensor);
  }

  private valuesOf({ inputs }: ModelCall): Map<SymbolicTensor, Tensor> {
    return new Map(
      [...inputs].map(([name, value]) => [this.inputs.get(name) as SymbolicTensor, value]),
    );
  }

  /** A half-precision input takes a float32 tensor too. */
  private signaturesFor(given: ModelInputs | undefined): Signatures {
    let { signatures } = this;
    for (const [name, { layer, shape }] of this.inputs) {
      const value = layer.halfPolicy && (isPlainObject(given) ? given[name] : given);
      if ((value as Tensor | undefined)?.dtype !== "float32") continue;
      const { inputs, outputs } = signatures[DEFAULT_SIGNATURE];
      const widened = { ...inputs, [name]: { dtype: "float32", shape } } as const;
      signatures = { [DEFAULT_SIGNATURE]: { inputs: widened, outputs } };
    }
    return signatures;
  }

  /** An input may be left out if the chosen outputs do not need it. */
  private check(given: ModelInputs | undefined, { signature, outputs }: ApplyOptions): ModelCall {
    const inputs = this.withListedNames(given);
    const listed = Array.isArray(outputs)
      ? outputs.map((name) => this.names.outputs.listed(name))
      : outputs;
    const options = { signature, outputs: listed };
    const call = checkModelCall(this.signaturesFor(inputs), inputs, options, {
      allowMissing: true,
    });
    if (call.inputs.size === this.inputs.size) return call;
    const wanted = this.named(call.outputs);
    const needed = new Set([
      ...wanted,
      ...nodesBetween(this.network.inputs, wanted).flatMap(({ sources }) => sources),
    ]);
    const missing = [...this.inputs].find(
      ([name, symbol]) => needed.has(symbol) && !call.inputs.has(name),
    );
    if (!missing) return call;
    call[Symbol.dispose]();
    return missingInput(...missing);
  }
}
