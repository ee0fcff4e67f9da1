/** What a model needs under load: a bound on the runs that wait, batching, and figures to watch. */

import { checkOptions, invalid } from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import { isModel } from "@tfn/models/internal";
import { checkQueueOptions } from "./gate.ts";
import type { RunStats } from "./run-stats.ts";
import { ServerGate, type ServingOptions } from "./server-gate.ts";

const LONGEST_DELAY_MS = 60_000;

const gates = new WeakMap<Model, ServerGate>();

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
  const gate = gates.get(model) ?? new ServerGate(model);
  gates.set(model, gate);
  gate.configure(options);
  return model;
}

/** What the model's calls of `run` have come to, since `loadModel` or the first `configureRuns`. */
export function runStats(model: Model): RunStats {
  if (!isModel(model)) invalid("runStats takes a model.");
  const gate = gates.get(model);
  if (!gate) invalid("A model that was built in code counts its runs only after configureRuns.");
  return gate.stats;
}
