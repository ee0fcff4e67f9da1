/** What a model needs under load: a bound on the runs that wait, and batching. */

import { checkOptions, invalid } from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import { isModel } from "@tfn/models/internal";
import { Batcher, type BatchingOptions } from "./batcher.ts";
import { checkQueueOptions, gateOf, type QueueOptions } from "./gate.ts";

/** How a model takes many runs at once. */
export interface ServingOptions extends QueueOptions {
  /** Merges concurrent runs. Only for a model that has no state and treats each row by itself. */
  readonly batching?: BatchingOptions | undefined;
}

const LONGEST_DELAY_MS = 60_000;

export function checkServingOptions(options: ServingOptions): void {
  checkQueueOptions(options);
  if (!options.batching) return;
  checkOptions("batching", options.batching, { maxBatchSize: true, maxDelayMs: true });
  const { maxBatchSize, maxDelayMs } = options.batching;
  if (!(Number.isInteger(maxBatchSize) && maxBatchSize >= 1))
    invalid(`batching.maxBatchSize must be an integer of at least 1, but is ${maxBatchSize}.`);
  if (!(maxDelayMs >= 0 && maxDelayMs <= LONGEST_DELAY_MS))
    invalid(`batching.maxDelayMs must be from 0 to ${LONGEST_DELAY_MS}, but is ${maxDelayMs}.`);
}

/** Sets how `model.run` queues and batches from now on. `loadModel` does this with its options. */
export function configureRuns<Served extends Model>(
  model: Served,
  options: ServingOptions = {},
): Served {
  checkOptions("configureRuns", options, { maxQueue: true, batching: true });
  if (!isModel(model)) invalid("configureRuns takes a model, and then its options.");
  checkServingOptions(options);
  const { batching } = options;
  const gate = gateOf(model);
  gate.configure(
    options,
    batching && new Batcher(model.signatures, { ...batching }, gate.runModel),
  );
  return model;
}
