/** `loadWeights`. The code that does the work depends on the host, and loads on first use. */

import { TfnError } from "@tfn/core";
import { checkOptions, invalid, throwIfAborted } from "@tfn/core/internal";
import type { LoadOptions, ModelSource } from "@tfn/models/internal";
import type { Model } from "../fit/types.ts";
import type { LayersModel } from "./model.ts";

/** How `loadWeights` reads a file, and what it does when the file is not this very model's. */
export interface LoadWeightsOptions
  extends Pick<LoadOptions, "signal" | "onProgress" | "fetch" | "trust"> {
  /** Loads the layers that a legacy .h5 file has under the same names, and leaves the others. */
  readonly byName?: boolean | undefined;
  /** Leaves the weights that the file lacks or has in another shape, where it would throw. */
  readonly skipMismatch?: boolean | undefined;
}

/** What `loadWeights` did. */
export interface LoadedWeights {
  /** The names of the model's weights that `byName` or `skipMismatch` left as they were. */
  readonly skipped: readonly string[];
}

type Loader = (
  model: LayersModel,
  from: ModelSource,
  options: LoadWeightsOptions,
) => Promise<LoadedWeights>;

let loader: Loader | undefined;

export function setWeightsLoader(given: Loader): void {
  loader = given;
}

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
  if (!loader) throw new TfnError("FAILED_PRECONDITION", "Call tfn.init() before loadWeights.");
  return loader(model as LayersModel, from, options);
}
