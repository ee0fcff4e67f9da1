/**
 * Synchronous data-parallel training. Each device finds the gradients of its shard of the batch,
 * and the caller's backend averages them and takes one step of the optimizer.
 */
import {
  add,
  cast,
  dispose,
  fill,
  jit,
  mul,
  Tensor,
  TfnError,
  tidy,
  unstack,
  type Variable,
} from "@tfn/core";
import {
  atOnce,
  type Backend,
  BoundedCache,
  Claim,
  type Executable,
  fromHost,
  isFloat,
  mapTensors,
  op,
  Storage,
  type Traced,
  throwIfAborted,
  trace,
  unsupported,
  untracked,
  variableGradsInSteps,
  type Work,
  withBackend,
} from "@tfn/core/internal";
import type { Optimizer } from "../train/optimizer.ts";
import { type Columns, countExamples, type Data } from "./batches.ts";
import { statesOf } from "./inputs.ts";
import { lossValues, reduceLoss } from "./losses.ts";
import { notCompiled } from "./session.ts";
import { asLayers, setupOf, setups } from "./setup.ts";
import { type Measure, type Mode, Trainer } from "./trainer.ts";
import type { CompileOptions, Model } from "./types.ts";

/** A batch that does not divide evenly has two sizes of shard, and so does an epoch's last. */
const MAX_PROGRAMS = 8;

/** Gives the shard's weight, a step's results, the gradients of `trained`, and the values for `traced.writes`. */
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

/** Each shard draws from a stream of its own, or all would drop the same units. */
function streamOf(state: Variable, shard: number): Tensor {
  const data = state.host<BigInt64Array>().slice();
  data[0] += BigInt(shard) << 32n;
  return fromHost({ dtype: "int64", shape: [2], data });
}

/** Like Promise.all, but leaves nothing running, and frees the rest if one fails. */
async function allOrNothing<Result>(
  work: readonly Promise<Result>[],
  free: (result: Result) => void,
): Promise<Result[]> {
  const outcomes = await Promise.allSettled(work);
  const results = outcomes.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  const failure = outcomes.find((each) => each.status === "rejected");
  if (!failure) return results;
  results.forEach(free);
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
  /** Both are of the trace in progress. */
  private gradients = new Map<Variable, Tensor>();
  private shardWeight: Tensor | undefined;

  constructor(model: Model, options: CompileOptions, backends: readonly Backend[]) {
    super(model, options);
    this.backends = backends;
    const obstacle =
      ((!this.compiled || this.early) && "it runs eagerly") ||
      ((options.trainStep || options.testStep) && "it has steps of its own") ||
      (statesOf(model).length > 0 && "it carries state from batch to batch") ||
      (this.heads.some(({ loss }) => loss?.options.reduction === "sum") && "its loss is a sum");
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
    const shards = await this.runShards(sizes, data, mode, signal);
    try {
      const [{ trained, traced }] = shards[0];
      const resultCount = traced.resultSpecs.length - trained.length;
      const weights = shards.map(([, [weight]]) => weight.host<Float32Array>()[0]);
      const whole = weights.reduce((total, weight) => total + weight);
      const shares = Float32Array.from(weights, (weight) => (whole ? weight / whole : 1 / count));
      using factors = untracked(() => fromHost({ dtype: "float32", shape: [count], data: shares }));
      const changes = shards.map(([, outputs]) => outputs.slice(resultCount));
      // No weight has changed until here, so a step that fails leaves the model as it was.
      await this.update.run([mode.optimizer, changes, factors, trained, traced.writes], { signal });
      return shards[0][1].slice(1, resultCount).map((first, part) =>
        // The losses are means, and the metrics' figures are sums.
        first.host<Float32Array>().map((_, at) =>
          shards.reduce((total, [, outputs], shard) => {
            const value = outputs[1 + part].host<Float32Array>()[at];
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

  protected override *descend(_optimizer: Optimizer, loss: Work<Tensor>): Work<Tensor> {
    const { value, grads } = yield* variableGradsInSteps(loss, [...this.model.variables]);
    this.gradients = grads;
    return value;
  }

  protected override sumsOf(measures: readonly Measure[], weights: Columns): Tensor[] {
    this.shardWeight = this.weightOf(measures[0], weights[0]);
    return super.sumsOf(measures, weights);
  }

  /** What a lone loss is a mean over, which is fewer than all its labels if some are masked. */
  private weightOf(measure: Measure, weights: Tensor | undefined): Tensor | undefined {
    const loss = this.heads.length === 1 ? this.heads[0].loss : undefined;
    const values = loss && lossValues(loss, measure);
    if (!loss || !values?.rank) return undefined;
    const [{ options }, { y, mask }] = [loss, measure];
    const sampleWeight = options.reduction === "mean_with_sample_weight" ? weights : undefined;
    const summed = { ...loss, options: { ...options, reduction: "sum" as const } };
    return reduceLoss(summed, fill(values.shape, 1, "float32"), y, { sampleWeight, mask });
  }

  /** Of all that the shards assign, it stores only the random streams. */
  private async runShards(
    sizes: readonly number[],
    data: Data,
    mode: Mode,
    signal: AbortSignal | undefined,
  ): Promise<[ShardProgram, Tensor[]][]> {
    using claim = new Claim(this.prepareToTrain());
    let end = 0;
    const running = sizes.map((size, at) => {
      end += size;
      return this.runShard(at, [end - size, size], data, mode, claim, signal);
    });
    const shards = await allOrNothing(running, ([, outputs]) => dispose(outputs));
    const [{ traced }, outputs] = shards[0];
    traced.writes.forEach((variable, at) => {
      if (variable.isRandomStream) claim.assign(variable, outputs[traced.resultSpecs.length + at]);
    });
    return shards;
  }

  private async runShard(
    shard: number,
    [start, size]: readonly [number, number],
    data: Data,
    mode: Mode,
    claim: Claim,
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
        const streams = writes.filter(({ isRandomStream }) => isRandomStream);
        const state = captures.map((each) =>
          streams.includes(each as Variable) ? streamOf(each as Variable, shard) : each,
        );
        for (const stream of streams) claim.divert(stream);
        return [program.run(backend, [...columns, ...state], signal)];
      });
      held.push(...(await running));
      return [program, await allOrNothing(held.map(fetchToHost), dispose)];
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
      asLayers(this.model)?.earlyPart.learnedKey,
      mapTensors(data, ({ spec }) => spec.key),
    ]);
    const cached = this.programs.get(key);
    if (cached) return cached;
    const traced = trace(columns, (parameters) => {
      const shard = mapTensors(data, () => parameters.shift()!) as Data;
      const results = atOnce(this.compute(shard, mode));
      const weight = this.shardWeight ?? fill([], countExamples(shard), "float32");
      return [weight, ...results, ...this.gradients.values()];
    });
    return this.programs.set(key, new ShardProgram(traced, [...this.gradients.keys()]));
  }

  private applyShards(
    optimizer: Optimizer,
    changes: Tensor[][],
    factors: Tensor,
    trained: readonly Variable[],
    written: readonly Variable[],
  ): void {
    const shares = unstack(factors);
    // Moving averages are averaged like gradients. A counter is the first shard's.
    const merged = changes[0].map((first, at) =>
      isFloat(first.dtype)
        ? changes
            .map((each, shard) => mul(each[at], cast(shares[shard], first.dtype)))
            .reduce((a, b) => add(a, b))
        : first,
    );
    for (const [at, variable] of written.entries())
      if (!variable.isRandomStream) variable.assign(merged[trained.length + at]);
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
  const setup = setupOf(model) ?? notCompiled();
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
