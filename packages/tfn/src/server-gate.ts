/** The gate of a model in Node, which also batches runs and counts them. */

import { checkOptions, type Usage } from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import {
  checkModelCall,
  disposedModel,
  type ModelCall,
  type ModelInputs,
  RUN_OPTIONS,
  type RunOptions,
  type RunResults,
  USAGE,
} from "@tfn/models/internal";
import { Batcher, type BatchingOptions } from "./batcher.ts";
import { Gate, override, type QueueOptions } from "./gate.ts";
import { now, RunCounts, type RunStats } from "./run-stats.ts";

/** How a model takes many runs at once. */
export interface ServingOptions extends QueueOptions {
  /** Merges concurrent runs. Only for a model that has no state and treats each row by itself. */
  readonly batching?: BatchingOptions | undefined;
}

export class ServerGate extends Gate {
  private readonly model: Model;
  private readonly disposeModel: () => void;
  private readonly counts = new RunCounts();
  private batcher: Batcher | undefined;
  /** These may have yet to call the model, so it must outlast them. */
  private batched = 0;
  private awaitsDisposal = false;

  constructor(model: Model) {
    super(model);
    this.model = model;
    this.disposeModel = model.dispose.bind(model);
    override(model, { dispose: () => this.dispose() });
  }

  get stats(): RunStats {
    return this.counts.snapshot(this.unfinished);
  }

  override configure(options: ServingOptions): void {
    super.configure(options);
    const { batching } = options;
    this.batcher =
      batching && new Batcher(this.model.signatures, { ...batching }, this.runMeasured.bind(this));
  }

  protected override run(inputs?: ModelInputs, options?: RunOptions): Promise<RunResults> {
    const { counts, isFull } = this;
    const outputs = super.run(inputs, options);
    if (isFull) counts.noteRefusal();
    else outputs.then(counts.noteSuccess, counts.noteError);
    return outputs;
  }

  protected override start(
    inputs: ModelInputs | undefined,
    options: RunOptions,
  ): Promise<RunResults> {
    if (this.awaitsDisposal) throw disposedModel();
    checkOptions("run", options, RUN_OPTIONS);
    const { batcher } = this;
    const call = batcher && this.checked(inputs, options);
    return call
      ? this.runBatched(batcher, call, options.signal)
      : this.runMeasured(inputs, options, [now()]);
  }

  private dispose(): void {
    if (this.batched > 0) this.awaitsDisposal = true;
    else {
      this.batcher = undefined;
      this.disposeModel();
    }
  }

  private async runBatched(
    batcher: Batcher,
    call: ModelCall,
    signal: AbortSignal | undefined,
  ): Promise<RunResults> {
    this.batched++;
    try {
      return await batcher.add(call, signal);
    } finally {
      if (--this.batched === 0 && this.awaitsDisposal) this.disposeModel();
    }
  }

  /** `arrivals` are the times of the calls that this run serves. */
  private runMeasured(
    inputs: ModelInputs | undefined,
    { signature, outputs, signal }: RunOptions,
    arrivals: readonly number[],
  ): Promise<RunResults> {
    const usage: Usage = { plans: 0, planningMs: 0, runningMs: undefined };
    const start = now();
    const running = this.runModel(inputs, { signature, outputs, signal, [USAGE]: usage });
    running.then(
      () => this.counts.noteRun(usage, start, arrivals),
      () => this.counts.noteUsage(usage),
    );
    return running;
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
