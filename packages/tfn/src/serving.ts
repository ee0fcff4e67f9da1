/** What a model needs under load: a bound on the runs that wait, and batching. */
import type { Model, ModelInputs, ModelOutputs, RunOptions } from "@tfn/core";
import {
  checkModelCall,
  disposedModel,
  invalid,
  type ModelCall,
  TfnError,
  throwIfAborted,
} from "@tfn/core/internal";
import { Batcher, type BatchingOptions } from "./batcher.ts";

export interface ServingOptions {
  /** The most runs that may be waiting or running. One more is refused. 1,024 unless said otherwise. */
  readonly maxQueue?: number | undefined;
  /** Merges concurrent runs. Only for a model that has no state and treats each row by itself. */
  readonly batching?: BatchingOptions | undefined;
}

const DEFAULT_MAX_QUEUE = 1024;
const LONGEST_DELAY_MS = 60_000;

export function checkServingOptions({ maxQueue = 1, batching }: ServingOptions): void {
  if (!(maxQueue >= 1 && (Number.isInteger(maxQueue) || maxQueue === Infinity)))
    invalid(`maxQueue must be an integer of at least 1, or Infinity, but is ${maxQueue}.`);
  if (!batching) return;
  const { maxBatchSize, maxDelayMs } = batching;
  if (!(Number.isInteger(maxBatchSize) && maxBatchSize >= 1))
    invalid(`batching.maxBatchSize must be an integer of at least 1, but is ${maxBatchSize}.`);
  if (!(maxDelayMs >= 0 && maxDelayMs <= LONGEST_DELAY_MS))
    invalid(`batching.maxDelayMs must be from 0 to ${LONGEST_DELAY_MS}, but is ${maxDelayMs}.`);
}

/** Stands in front of one model's `run` and `dispose`. */
class Gate {
  private readonly model: Model;
  private readonly runModel: Model["run"];
  private readonly disposeModel: () => void;
  private maxQueue = DEFAULT_MAX_QUEUE;
  private batcher: Batcher | undefined;
  private unfinished = 0;
  /** These may have yet to call the model, so it must outlast them. */
  private batched = 0;
  private awaitsDisposal = false;

  constructor(model: Model) {
    this.model = model;
    this.runModel = model.run.bind(model);
    this.disposeModel = model.dispose.bind(model);
  }

  configure({ maxQueue = DEFAULT_MAX_QUEUE, batching }: ServingOptions): void {
    this.maxQueue = maxQueue;
    this.batcher = batching && new Batcher(this.model.signatures, { ...batching }, this.runModel);
  }

  async run(inputs?: ModelInputs, options: RunOptions = {}): Promise<ModelOutputs> {
    if (this.awaitsDisposal) throw disposedModel();
    throwIfAborted(options.signal);
    if (this.unfinished >= this.maxQueue) {
      const message = `The model's queue is full: ${this.unfinished} runs are waiting or running. Try again later, or raise maxQueue.`;
      throw new TfnError("RESOURCE_EXHAUSTED", message);
    }
    const call = this.batcher && this.checked(inputs, options);
    this.unfinished++;
    if (call) this.batched++;
    try {
      return await ((call && this.batcher?.add(call, options.signal)) ??
        this.runModel(inputs, options));
    } finally {
      this.unfinished--;
      if (call && --this.batched === 0 && this.awaitsDisposal) this.disposeModel();
    }
  }

  dispose(): void {
    if (this.batched > 0) this.awaitsDisposal = true;
    else {
      this.batcher = undefined;
      this.disposeModel();
    }
  }

  /** A call that does not fit the signature is the model's own to run or to refuse. */
  private checked(inputs: ModelInputs | undefined, options: RunOptions): ModelCall | undefined {
    try {
      return checkModelCall(this.model.signatures, inputs, options);
    } catch {
      return undefined;
    }
  }
}

const gates = new WeakMap<Model, Gate>();

/** Replaces methods of one object. Like a class's, they are not enumerable. */
export function override(model: Model, methods: Partial<Model>): void {
  for (const [name, value] of Object.entries(methods))
    Object.defineProperty(model, name, { value, writable: true, configurable: true });
}

/** Sets how `model.run` queues and batches from now on. `loadModel` does this with its options. */
export function configureRuns<Served extends Model>(
  model: Served,
  options: ServingOptions = {},
): Served {
  checkServingOptions(options);
  const gate = gates.get(model) ?? new Gate(model);
  gate.configure(options);
  gates.set(model, gate);
  override(model, { run: gate.run.bind(gate), dispose: gate.dispose.bind(gate) });
  return model;
}
