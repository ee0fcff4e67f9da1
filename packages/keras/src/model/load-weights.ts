/** `loadWeights`. The code that does the work depends on the host, and loads on first use. */

import { TfnError } from "@tfn/core";
import { checkOptions, invalid, throwIfAborted } from "@tfn/core/internal";
import type { ModelSource } from "@tfn/models/internal";
import { hostIfAny, type LoadedWeights, type LoadWeightsOptions } from "../fit/host.ts";
import type { Model } from "../fit/types.ts";
import type { LayersModel } from "./model.ts";

export type { LoadedWeights, LoadWeightsOptions };

/**
 * Gives a model of layers the weights in a .weights.h5, .h5, .keras or TF.js file, from any source
 * that `loadModel` takes. On an error no weight changes.
 */
export async function loadWeights(
  model: Model,
  from: ModelSource,
  options: LoadWeightsOptions = {},
): Promise<LoadedWeights> {
  checkOptions("loadWeights", options, {
    byName: true,
    skipMismatch: true,
    signal: true,
    onProgress: true,
    fetch: true,
    trust: true,
  });
  if (!("wiring" in Object(model)))
    invalid("loadWeights takes a model of layers first. For a graph, use loadCheckpoint.");
  throwIfAborted(options.signal);
  // Throws for a model that is disposed, or that has no weights yet.
  void (model as LayersModel).network;
  const host = hostIfAny();
  if (!host) throw new TfnError("FAILED_PRECONDITION", "Call tfn.init() before loadWeights.");
  return host.loadWeights(model, from, options);
}
