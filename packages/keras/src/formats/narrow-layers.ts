/** Narrows the weights of a model that is made of layers. */

import {
  breatheIfDue,
  fromWeight,
  inSlices,
  isWorthNarrowing,
  narrowValueOf,
  toHost,
} from "@tfn/core/internal";
import {
  apart,
  axesOf,
  channelsAlong,
  keptAxes,
  narrowed,
  type Precision,
  type Use,
} from "@tfn/models/internal";
import type { Layer } from "../layers/layer.ts";
import type { SymbolicTensor } from "../layers/symbolic-tensor.ts";
import type { Weight } from "../layers/weights.ts";
import { LayersModel } from "../model/model.ts";

const hasMatrix = (layer: Layer): boolean => layer.weights.some(({ rank }) => rank > 1);

/** Adds the layers that the model's inputs reach with no matrix between. Tells if they reach its outputs so. */
function findFirstLayers({ network }: LayersModel, found: Set<Layer>): boolean {
  const raw = new Set<SymbolicTensor>(network.inputs);
  for (const { layer, sources, outputs } of network.nodes) {
    if (!sources.some((symbol) => raw.has(symbol))) continue;
    const isModel = layer instanceof LayersModel && layer.wiring !== undefined;
    if (!isModel) for (const each of layer.family()) found.add(each);
    if (isModel ? findFirstLayers(layer, found) : !hasMatrix(layer))
      for (const symbol of outputs) raw.add(symbol);
  }
  return network.outputs.some((symbol) => raw.has(symbol));
}

export function firstLayersOf(model: LayersModel): Set<Layer> {
  const found = new Set<Layer>();
  if (model.wiring) findFirstLayers(model, found);
  return found;
}

/** By Keras's names for weights, which custom layers mostly follow too. */
export function useOf(layer: Layer, { name, variable }: Weight, isFirst: boolean): Use {
  const { className } = layer;
  const axes = axesOf(variable.shape);
  const as = (kind: Use["kind"], along: typeof axes): Use => ({
    kind,
    channels: channelsAlong(along),
    isFirst: isFirst && name !== "recurrent_kernel",
  });
  if (name === "embeddings") return as("table", axes.slice(0, 1));
  if (!/^((recurrent|pointwise|depthwise)_)?kernel$|^reverse_embeddings$/.test(name))
    return as("other", []);
  if (className.startsWith("Depthwise") || name === "depthwise_kernel")
    return as("convolution", axes.slice(-2));
  if (/^Conv.DTranspose$/.test(className)) return as("convolution", axes.slice(-2, -1));
  const { equation } = layer.config as { equation?: string };
  if (className === "EinsumDense") return as("product", keptAxes(`${equation}`, 1, axes));
  return as(axes.length > 2 ? "convolution" : "product", axes.slice(-1));
}

export async function narrowLayers(model: LayersModel, precision: Precision): Promise<void> {
  const first = firstLayersOf(model);
  for (const layer of model.family()) {
    if (precision === "float32") layer.roundsInput = false;
    for (const weight of layer.ownWeights) {
      await breatheIfDue();
      const { variable } = weight;
      let value = narrowValueOf(variable) ?? toHost(variable);
      if (isWorthNarrowing(variable.shape))
        value = await inSlices(narrowed(value, useOf(layer, weight, first.has(layer)), precision));
      using held = fromWeight(apart(value));
      variable.assign(held);
    }
  }
}
