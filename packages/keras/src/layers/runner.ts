/** Runs a network's layers on values: op by op, or compiled. */

import {
  cast,
  type DType,
  dispose,
  maskOf,
  type Tensor,
  tidy,
  type Variable,
  withMask,
} from "@tfn/core";
import {
  atOnce,
  invalid,
  isPlainObject,
  surrounded,
  Traces,
  throwIfAborted,
  untracked,
  type Work,
  whenReadable,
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
  type RunResults,
  type Signatures,
  USAGE,
} from "@tfn/models/internal";
import { computeWithAdded, type Values } from "./compute.ts";
import { EarlyPart } from "./early.ts";
import { handingDown } from "./enclosing.ts";
import type { CallOptions } from "./kind.ts";
import type { Layer } from "./layer.ts";
import { type Network, nodesBetween } from "./network.ts";
import type { PortNames } from "./ports.ts";
import { declaredDtypes } from "./precision.ts";
import { freeAxesOf, type SymbolicTensor } from "./symbolic-tensor.ts";

export type Side = "inputs" | "outputs";

/** The value of each place where the compiled part may start; the outputs' names; and the rest of its key. */
type Arguments = [
  starts: (Tensor | undefined)[],
  outputs: readonly string[],
  training: false | undefined,
  learned: string,
];

interface Manner {
  readonly training?: false;
  /** Its weights may change between any two runs, so they are not compiled in. */
  readonly isInTraining?: boolean;
}

/** A model of fewer layers is traced within the call, which takes a few milliseconds. */
const LEAST_LAYERS_TO_PACE = 24;

export class Runner {
  readonly signatures: Signatures;
  readonly names: Readonly<Record<Side, PortNames>>;
  readonly early: EarlyPart;
  private readonly network: Network;
  private readonly inputs: ReadonlyMap<string, SymbolicTensor>;
  private readonly outputs: ReadonlyMap<string, SymbolicTensor>;
  private readonly starts: readonly SymbolicTensor[];
  private readonly folded: Traces<Arguments, Tensor[]>;
  private readonly unfolded: Traces<Arguments, Tensor[]>;
  private readonly isPaced: boolean;
  private readonly isStateful: boolean;
  private readonly dtypeOf: (symbol: SymbolicTensor) => DType;
  /** The last run in flight of a stateful model, which still needs its variables. */
  private pending: Promise<unknown> | undefined;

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
    this.early = new EarlyPart(network);
    this.starts = [...network.inputs, ...this.early.results];
    this.isPaced = !isStateful && this.family().length >= LEAST_LAYERS_TO_PACE;
    const model = (...[starts, wanted, training]: Arguments): Work<Tensor[]> => {
      const known = new Map(starts.flatMap((x, at) => (x ? [[this.starts[at], x] as const] : [])));
      return surrounded((step) => handingDown({ training }, step), this.results(known, wanted));
    };
    const options = { name: "model", freeAxes: [this.starts.map(freeAxesOf)] };
    this.folded = new Traces(model, { ...options, constantWeights: true });
    this.unfolded = new Traces(model, options);
  }

  /** Settles when the runs that still need the layers themselves have ended. */
  get busy(): Promise<unknown> | undefined {
    return this.pending ?? this.folded.making ?? this.unfolded.making;
  }

  apply(inputs: ModelInputs | undefined, options: ApplyOptions & CallOptions<never>): ModelOutputs {
    using call = this.check(inputs, options);
    const [results] = tidy(
      () =>
        [
          atOnce(this.results(this.valuesOf(call), call.outputs)),
          options.losses,
          options.metrics,
        ] as const,
    );
    return this.byName(call, results, options);
  }

  async run(
    inputs: ModelInputs | undefined,
    options: RunOptions,
    manner: Manner = {},
  ): Promise<RunResults> {
    throwIfAborted(options.signal);
    using call = this.check(inputs, options);
    const fetching = this.early.results.length > 0 && whenReadable([...call.inputs.values()]);
    if (fetching) await fetching;
    const start = (): Promise<Tensor[]> => this.start(call, options, manner);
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
    this.folded.dispose();
    this.unfolded.dispose();
  }

  private async start(
    call: ModelCall,
    { signal, [USAGE]: usage }: RunOptions,
    { training, isInTraining }: Manner,
  ): Promise<Tensor[]> {
    const { early, folded, unfolded, isPaced } = this;
    const known = this.valuesOf(call);
    const wanted = early.neededFor(this.named(call.outputs));
    const values = untracked(() => early.run(known, wanted, training));
    wanted.forEach((symbol, index) => void known.set(symbol, values[index]));
    const starts = this.starts.map((symbol) => known.get(symbol));
    const args: Arguments = [starts, call.outputs, training, early.learnedKey];
    try {
      if (!this.isStateful && !isInTraining) {
        const weights = (): Variable[] => this.family().flatMap(({ weights }) => weights);
        return await (isPaced
          ? folded.runPaced(args, signal, weights, usage)
          : folded.run(args, signal, usage));
      }
      if (isPaced) await unfolded.prepare(args, signal, usage);
      return await unfolded.run(args, signal, usage);
    } finally {
      dispose(values);
    }
  }

  private family(): Layer[] {
    return this.network.layers.flatMap((layer) => layer.family());
  }

  /** Casts only where a half-precision model differs from what it computes in. */
  private *results(given: Values, names: readonly string[]): Work<Tensor[]> {
    const convert = (symbol: SymbolicTensor, x: Tensor, dtype: DType): Tensor =>
      this.dtypeOf(symbol) === symbol.dtype ? x : withMask(cast(x, dtype), maskOf(x));
    const known = new Map([...given].map(([at, x]) => [at, convert(at, x, at.dtype)]));
    const wanted = this.named(names);
    const results = yield* computeWithAdded(this.network, known, wanted);
    return results.map((y, port) => convert(wanted[port], y, this.dtypeOf(wanted[port])).share());
  }

  private byName(call: ModelCall, results: Tensor[], { outputs }: ApplyOptions): RunResults {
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
