/**
 * Synchronous data-parallel training. Each device finds the gradients of its shard of the batch,
 * and the caller's backend averages them and takes one step of the optimizer.
 */
import { add, mul } from "../api/arithmetic.ts";
import { variableGrads } from "../autodiff/grad.ts";
import { type Backend, type Executable, withBackend } from "../backend.ts";
import { BoundedCache } from "../bounded-cache.ts";
import { isFloat } from "../dtype.ts";
import { TfnError, throwIfAborted, unsupported } from "../errors.ts";
import { op } from "../execute-op.ts";
import { type Traced, trace } from "../graph/tracer.ts";
import { jit } from "../jit.ts";
import { dispose, tidy } from "../lifetime.ts";
import type { Model } from "../model/model.ts";
import { mapTensors } from "../nesting.ts";
import { Storage } from "../storage.ts";
import { fromHost, Tensor } from "../tensor.ts";
import type { Optimizer } from "../train/optimizer.ts";
import type { Variable } from "../variable.ts";
import { countExamples, type Data } from "./batches.ts";
import { asLayers, needsEagerSteps } from "./inputs.ts";
import { setups } from "./methods.ts";
import { notCompiled } from "./session.ts";
import { type Mode, Trainer } from "./trainer.ts";
import type { CompileOptions } from "./types.ts";

/** A batch that does not divide evenly has two sizes of shard, and so does an epoch's last. */
const MAX_PROGRAMS = 8;

/** Gives a step's results, the gradients of `trained`, and the values for `traced.writes`. */
class ShardProgram {
  readonly traced: Traced;
  readonly trained: readonly Variable[];
  private readonly executables = new Map<Backend, Executable>();

  constructor(traced: Traced, trained: readonly Variable[]) {
    this.traced = traced;
    this.trained = trained;
  }

  run(backend: Backend, inputs: Tensor[], signal: AbortSignal | undefined): Promise<Tensor[]> {
    return withBackend(backend, () => {
      const executable = this.executables.get(backend) ?? backend.compile(this.traced.graph);
      this.executables.set(backend, executable);
      return executable.run(inputs, signal);
    });
  }

  dispose(): void {
    for (const executable of this.executables.values()) executable.dispose();
    this.traced.dispose();
  }
}

/** A random stream's state is its seed and the number of draws so far. */
const isRandomState = ({ spec, name }: Variable): boolean =>
  spec.dtype === "int64" && spec.size === 2 && /random|seed/.test(name);

/** Each shard draws from a stream of its own, or all would drop the same units. */
function streamOf(state: Variable, shard: number): Tensor {
  const data = state.host<BigInt64Array>().slice();
  data[0] += BigInt(shard) << 32n;
  return fromHost({ dtype: "int64", shape: [2], data });
}

/** Like Promise.all, but leaves nothing running, and frees the rest if one fails. */
async function allOrNothing<Result>(work: readonly Promise<Result>[]): Promise<Result[]> {
  const outcomes = await Promise.allSettled(work);
  const results = outcomes.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  const failure = outcomes.find((each) => each.status === "rejected");
  if (!failure) return results;
  dispose(results);
  throw failure.reason;
}

async function fetchToHost(tensor: Tensor): Promise<Tensor> {
  const { spec, storage } = tensor;
  const data = await storage.readAsync();
  return new Tensor(spec, new Storage(storage.spec, data));
}

class DataParallelTrainer extends Trainer {
  private readonly backends: readonly Backend[];
  private readonly programs = new BoundedCache<ShardProgram>(MAX_PROGRAMS);
  private readonly update = jit(this.applyShards.bind(this));
  private gradients = new Map<Variable, Tensor>();

  constructor(model: Model, options: CompileOptions, backends: readonly Backend[]) {
    super(model, options);
    this.backends = backends;
    const isStateful = asLayers(model)
      ?.family()
      .some(({ states }) => states.length > 0);
    const obstacle =
      ((options.runEagerly || needsEagerSteps(model)) && "it runs eagerly") ||
      (isStateful && "it carries state from batch to batch") ||
      (this.heads.some(({ loss }) => loss.options.reduction === "sum") && "its loss is a sum");
    if (obstacle) unsupported(`The model's batches cannot be split between devices: ${obstacle}.`);
  }

  override async step(
    data: Data,
    mode: Mode,
    signal: AbortSignal | undefined,
  ): Promise<Float32Array[]> {
    if (!mode.training) return super.step(data, mode, signal);
    throwIfAborted(signal);
    const examples = countExamples(data);
    const count = Math.min(this.backends.length, examples);
    const startOf = (shard: number): number => Math.floor((shard * examples) / count);
    const sizes = Array.from({ length: count }, (_, at) => startOf(at + 1) - startOf(at));
    const shards = await allOrNothing(
      sizes.map((size, at) => this.runShard(at, [startOf(at), size], data, mode, signal)),
    );
    try {
      const [{ trained, traced }] = shards[0];
      const resultCount = traced.resultSpecs.length - trained.length;
      const shares = sizes.map((size) => size / examples);
      const changes = shards.map(([, outputs]) => outputs.slice(resultCount));
      // Nothing has changed until here, so a step that fails leaves the model as it was.
      await this.update.run([mode.optimizer, changes, shares, trained, traced.writes], { signal });
      return shards[0][1].slice(0, resultCount).map((first, part) =>
        // The losses are means, and the metrics' figures are sums.
        first.host<Float32Array>().map((_, at) =>
          shards.reduce((total, [, outputs], shard) => {
            const value = outputs[part].host<Float32Array>()[at];
            return total + value * (part === 0 ? shares[shard] : 1);
          }, 0),
        ),
      );
    } finally {
      for (const [, outputs] of shards) dispose(outputs);
    }
  }

  override [Symbol.dispose](): void {
    super[Symbol.dispose]();
    this.programs.clear();
    this.update.dispose();
  }

  protected override descend(_optimizer: Optimizer, loss: () => Tensor): Tensor {
    const { value, grads } = variableGrads(loss, [...this.model.variables]);
    this.gradients = grads;
    return value;
  }

  private async runShard(
    shard: number,
    [start, size]: readonly [number, number],
    data: Data,
    mode: Mode,
    signal: AbortSignal | undefined,
  ): Promise<[ShardProgram, Tensor[]]> {
    const backend = this.backends[shard];
    const held: Tensor[] = [];
    try {
      const columns: Tensor[] = [];
      const take = (column: Tensor): Tensor => {
        const [, ...rest] = column.shape;
        const begin = [start, ...rest.map(() => 0)];
        return columns[columns.push(op("Slice", [column, begin, [size, ...rest]])) - 1];
      };
      let program!: ShardProgram;
      const [running] = tidy(() => {
        program = this.programFor(mapTensors(data, take) as Data, columns, mode);
        const { captures, writes } = program.traced;
        const streams = new Set<Tensor>(writes.filter(isRandomState));
        const state = captures.map((each) =>
          streams.has(each) ? streamOf(each as Variable, shard) : each,
        );
        return [program.run(backend, [...columns, ...state], signal)];
      });
      held.push(...(await running));
      return [program, await allOrNothing(held.map(fetchToHost))];
    } catch (cause) {
      if (!(cause instanceof TfnError) || cause.code === "CANCELLED") throw cause;
      throw new TfnError(cause.code, `On ${backend.info.device}: ${cause.message}`, { cause });
    } finally {
      dispose(held);
    }
  }

  private programFor(data: Data, columns: readonly Tensor[], mode: Mode): ShardProgram {
    const key = JSON.stringify([
      mode.trainable,
      mode.classWeights,
      mapTensors(data, ({ spec }) => spec.key),
    ]);
    const cached = this.programs.get(key);
    if (cached) return cached;
    const traced = trace(columns, (parameters) => {
      const results = this.compute(mapTensors(data, () => parameters.shift()!) as Data, mode);
      return [...results, ...this.gradients.values()];
    });
    return this.programs.set(key, new ShardProgram(traced, [...this.gradients.keys()]));
  }

  private applyShards(
    optimizer: Optimizer,
    changes: Tensor[][],
    shares: number[],
    trained: readonly Variable[],
    written: readonly Variable[],
  ): void {
    // Moving averages are averaged like gradients. A counter is the first shard's.
    const merged = changes[0].map((first, at) =>
      isFloat(first.dtype)
        ? changes.map((each, shard) => mul(each[at], shares[shard])).reduce((a, b) => add(a, b))
        : first,
    );
    for (const [at, variable] of written.entries()) variable.assign(merged[trained.length + at]);
    optimizer.applyGradients(trained.map((variable, at) => [variable, merged[at]] as const));
    asLayers(this.model)?.applyConstraints();
  }
}

/** While `fit` runs, the model's training steps are spread over `backends`. */
export async function withDataParallel<Result>(
  model: Model,
  backends: readonly Backend[],
  fit: () => Promise<Result>,
): Promise<Result> {
  const setup = setups.get(model) ?? notCompiled();
  const usual = setup.trainer;
  if (usual instanceof DataParallelTrainer)
    throw new TfnError(
      "FAILED_PRECONDITION",
      "The model is being fitted already. Await that first.",
    );
  using trainer = new DataParallelTrainer(model, setup.options, backends);
  setup.trainer = trainer;
  try {
    return await fit();
  } finally {
    setup.trainer = usual;
    // The model was compiled again or disposed meanwhile.
    if (setups.get(model) !== setup) usual?.[Symbol.dispose]();
  }
}
