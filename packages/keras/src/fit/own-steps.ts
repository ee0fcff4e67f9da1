/** Steps that the user has written, in place of the usual ones. */
import { cast, type FreeAxes, mean, stack, Tensor } from "@tfn/core";
import { callUserCode, inOneStep, invalid, isPlainObject, type Work } from "@tfn/core/internal";
import {
  type Columns,
  columnsOf,
  countExamples,
  type Data,
  isTensorList,
  type RawBatch,
} from "./batches.ts";
import { type Mode, Trainer } from "./trainer.ts";
import type { CompileOptions, Logs, Model } from "./types.ts";

/** One tensor as it is, and several by name. */
function arranged(names: readonly string[], columns: Columns): unknown {
  const entries = names.flatMap((name, at) => (columns[at] ? [[name, columns[at]] as const] : []));
  return names.length > 1 ? Object.fromEntries(entries) : entries[0]?.[1];
}

export class OwnStepTrainer extends Trainer {
  private readonly options: CompileOptions;
  /** Of what the step for training, and that for evaluation, has given. */
  private readonly logNames = new Map<boolean, string[]>();
  /** With no loss, labels belong to no output, and keep the names that they come with. */
  private labelNames: readonly string[] | undefined;

  constructor(model: Model, options: CompileOptions) {
    super(model, options);
    this.options = options;
  }

  override convert(raw: RawBatch): Data {
    if (this.heads.length > 0) return super.convert(raw);
    const [x, y, weights] = raw;
    if (y != null) this.labelNames ??= isPlainObject(y) || isTensorList(y) ? Object.keys(y) : ["y"];
    const labels = y == null ? [] : columnsOf("y", y, this.labelNames ?? []);
    return [this.inputs.columnsOf(x), labels, columnsOf("sampleWeight", weights, ["all"])];
  }

  override batchWeight(data: Data): number {
    return countExamples(data);
  }

  override logsOf(sums: readonly Float64Array[], weight: number, training: boolean): Logs {
    const names = this.logNames.get(training);
    if (!names) return super.logsOf(sums, weight, training);
    return Object.fromEntries(names.map((name, at) => [name, sums[0][at] / weight]));
  }

  protected override get labelAxes(): FreeAxes {
    return this.heads.length > 0 ? super.labelAxes : "all";
  }

  protected override *compute(data: Data, mode: Mode, early?: readonly Tensor[]): Work<Tensor[]> {
    const { training, optimizer, classWeights } = mode;
    const option = training ? "trainStep" : "testStep";
    const step = this.options[option];
    if (!step) {
      if (!this.hasLoss)
        invalid(`The model has no loss and no ${option}. Give compile one of them.`);
      return yield* super.compute(data, mode, early);
    }
    if (classWeights) invalid("classWeight does not apply to a trainStep. Use sampleWeight.");
    const { inputs, model, labelNames = this.heads.map(({ name }) => name) } = this;
    const [named, [, y, weights]] = [inputs.byName(data[0]), data];
    const batch = {
      x: arranged(
        inputs.names,
        inputs.names.map((name) => named[name]),
      ),
      y: arranged(labelNames, y),
      sampleWeight: weights.length > 1 ? arranged(labelNames, weights) : weights[0],
    };
    const logs = yield* inOneStep(() =>
      callUserCode((given) => step(given as never, { model, optimizer }), batch),
    );
    const isLogs =
      isPlainObject(logs) && Object.values(logs).every((value) => value instanceof Tensor);
    if (!isLogs || Object.keys(logs).length === 0)
      invalid(`${option} must return tensors by name, such as { loss }.`);
    // The first is watched for NaN.
    const names = Object.keys(logs).sort((a, b) => Number(b === "loss") - Number(a === "loss"));
    this.logNames.set(training, names);
    return [stack(names.map((name) => mean(cast(logs[name], "float32"))))];
  }
}
