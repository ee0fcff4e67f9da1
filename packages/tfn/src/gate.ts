/** A bound on the runs of a model that wait. Pages load this, but not what servers add to it. */

import { TfnError } from "@tfn/core";
import { invalid, throwIfAborted } from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import type { ModelInputs, RunOptions, RunResults } from "@tfn/models/internal";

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

/** Puts itself in front of one model's `run`. */
export class Gate {
  protected readonly runModel: Model["run"];
  protected unfinished = 0;
  private maxQueue = DEFAULT_MAX_QUEUE;

  constructor(model: Model) {
    this.runModel = model.run.bind(model);
    override(model, { run: this.run.bind(this) });
  }

  configure({ maxQueue = DEFAULT_MAX_QUEUE }: QueueOptions): void {
    this.maxQueue = maxQueue;
  }

  protected get isFull(): boolean {
    return this.unfinished >= this.maxQueue;
  }

  protected async run(inputs?: ModelInputs, options: RunOptions = {}): Promise<RunResults> {
    throwIfAborted(options?.signal);
    if (this.isFull) {
      const message = `The model's queue is full: ${this.unfinished} runs are waiting or running. Try again later, or raise maxQueue.`;
      throw new TfnError("RESOURCE_EXHAUSTED", message);
    }
    this.unfinished++;
    try {
      return await this.start(inputs, options);
    } finally {
      this.unfinished--;
    }
  }

  protected start(inputs: ModelInputs | undefined, options: RunOptions): Promise<RunResults> {
    return this.runModel(inputs, options);
  }
}

/** Replaces methods of one object. Like a class's, they are not enumerable. */
export function override(model: Model, methods: Partial<Model>): void {
  for (const [name, value] of Object.entries(methods))
    Object.defineProperty(model, name, { value, writable: true, configurable: true });
}
