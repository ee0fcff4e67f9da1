/** A bound on the runs of a model that wait. Pages load this, but not the batcher. */

import { TfnError } from "@tfn/core";
import { checkOptions, invalid, throwIfAborted } from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import {
  checkModelCall,
  disposedModel,
  type ModelCall,
  type ModelInputs,
  type ModelOutputs,
  RUN_OPTIONS,
  type RunOptions,
} from "@tfn/models/internal";
import type { Batcher } from "./batcher.ts";

/** How many runs a model takes at once. */
export interface QueueOptions {
  /** The most runs that may be waiting or running. One more is refused. 1,024 unless said otherwise. */
  readonly maxQueue?: number | undefined;
}

const DEFAULT_MAX_QUEUE = 1024;

export function checkQueueOptions({ maxQueue = 1 }: QueueOptions): void {
  if (!(maxQueue >= 1 && (Number.isInteger(maxQueue) || maxQueue === Infinity)))
    invalid(`maxQueue must be an integer of at least 1, or Infinity, but is ${maxQueue}.`);
}

/** Stands in front of one model's `run` and `dispose`. */
export class Gate {
  private readonly model: Model;
  readonly runModel: Model["run"];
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

  configure({ maxQueue = DEFAULT_MAX_QUEUE }: QueueOptions, batcher?: Batcher): void {
    this.maxQueue = maxQueue;
    this.batcher = batcher;
  }

  async run(inputs?: ModelInputs, options: RunOptions = {}): Promise<ModelOutputs> {
    if (this.awaitsDisposal) throw disposedModel();
    throwIfAborted(options?.signal);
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
      return checkModelCall(
        this.model.signatures,
        inputs,
        checkOptions("run", options, RUN_OPTIONS),
      );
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

/** The model's gate, which is put in place the first time. */
export function gateOf(model: Model): Gate {
  const gate = gates.get(model) ?? new Gate(model);
  gates.set(model, gate);
  override(model, { run: gate.run.bind(gate), dispose: gate.dispose.bind(gate) });
  return gate;
}
