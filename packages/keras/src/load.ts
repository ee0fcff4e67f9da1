/** Loads a model of any format: a graph, or layers. */
import { activeBackend, invalid, throwIfAborted } from "@tfn/core/internal";
import {
  checkPrecision,
  type LayersFormats,
  type LoadOptions,
  type ModelSource,
  openEngine,
  type Precision,
  parsingJson,
  type Resolve,
  withImported,
} from "@tfn/models/internal";
import type { Host } from "./fit/host.ts";
import type { Model } from "./fit/types.ts";
import type { LayersModel } from "./model/model.ts";
import { TrainableGraph } from "./model/trainable-graph.ts";

const LOADERS: readonly unknown[] = [undefined, "auto", "importer", "libtensorflow"];

const importer = () => import("./formats/index.ts");

/** They load when such a file is first met. */
export const LAYERS_FORMATS: LayersFormats<Model> = {
  loadH5: async (file) => (await importer()).loadH5(file),
  loadJson: async (file) => (await importer()).loadJson(file),
  parseJson: async (file) => parsingJson(file, (await import("./formats/config.ts")).parseJson),
};

async function withPrecision(model: LayersModel, precision: Precision | undefined): Promise<Model> {
  try {
    if (precision)
      await (await import("./formats/narrow-layers.ts")).narrowLayers(model, precision);
    return model;
  } catch (error) {
    model.dispose();
    throw error;
  }
}

/** `loadModel`, but for how the host reads paths. */
export async function loadModelWith(
  resolve: Resolve,
  from: ModelSource,
  options: LoadOptions = {},
): Promise<Model> {
  const backend = activeBackend();
  if (!LOADERS.includes(options.loader)) {
    invalid(
      `loader is ${JSON.stringify(options.loader)}, but must be "auto", "importer" or "libtensorflow".`,
    );
  }
  const { precision } = options;
  checkPrecision(precision);
  backend.expectModel?.();
  const model = await withImported(from, options, resolve, LAYERS_FORMATS, async (imported) =>
    "lower" in imported
      ? new TrainableGraph(imported, await openEngine(imported, backend, options))
      : withPrecision(imported as LayersModel, precision),
  );
  if (options.signal?.aborted) model.dispose();
  throwIfAborted(options.signal);
  return model;
}

/** Lends a host's way of reading paths for the length of one load. */
type Reading = <T>(load: (resolve: Resolve) => Promise<T>) => Promise<T>;

/** A host's `loadWeights`, but for how it reads paths. */
export const weightsLoader =
  (reading: Reading): Host["loadWeights"] =>
  async (model, from, options) => {
    const { loadWeightsWith } = await import("./formats/load-weights.ts");
    return reading((resolve) => loadWeightsWith(resolve, model as LayersModel, from, options));
  };
