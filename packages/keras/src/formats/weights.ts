/** Matches the weights of a .keras or .weights.h5 file, which stores each layer under a path. */

import { withReadableBackend, zeroedArray } from "@tfn/core/internal";
import { listNames } from "@tfn/models/internal";
import { type Hdf5, held, type StoredArray } from "../hdf5/file.ts";
import { storedWeights } from "../layers/builtin/lora.ts";
import type { Layer } from "../layers/layer.ts";
import type { LayersModel } from "../model/model.ts";
import type { Assignment } from "./assignment.ts";
import { isQuantizable, readKernel } from "./quantized.ts";

export type Datasets = Hdf5["datasets"];

/**
 * Each layer by its path in a .keras file. A shared layer is stored where it is first met. Keras 3
 * still counts it in numbering the layers of later lists, and Keras 2 does not.
 */
export function storagePaths(model: Layer, countsShared = true): Map<Layer, string> {
  const paths = new Map<Layer, string>();
  const visit = (layer: Layer, path: string): void => {
    paths.set(layer, path);
    const skipped = new Map<string, number>();
    for (const [key, child] of layer.children) {
      const [, prefix, digits] = /^(.*\/.*)_(\d+)$/.exec(key) ?? [];
      const [stem, number] = layer.children.has(prefix) ? [prefix, Number(digits)] : [key, 0];
      const before = skipped.get(stem) ?? 0;
      if (!paths.has(child))
        visit(child, `${path}${stem}${number > before ? `_${number - before}` : ""}/`);
      else if (!countsShared) skipped.set(stem, before + 1);
    }
  };
  visit(model, "");
  return paths;
}

/** Versions of Keras differ in which attributes are private, and in what holds a model's layers. */
export const plainPath = (path: string): string =>
  path.replace(/(^|\/)_+/g, "$1").replaceAll("layer_checkpoint_dependencies", "layers");

/** A .weights.h5 file does not say who wrote it, so what it holds must tell how it is numbered. */
export function pathsIn(datasets: Datasets, model: LayersModel): Map<Layer, string> {
  const [inKeras3, inKeras2] = [storagePaths(model), storagePaths(model, false)];
  const found = (paths: Map<Layer, string>): number =>
    [...paths.values()].filter((path) => datasets.has(plainPath(`${path}vars/0`))).length;
  return found(inKeras2) > found(inKeras3) ? inKeras2 : inKeras3;
}

/** Whether all that a file stores for a layer is tallies: of what it adapted to, or of a metric. */
export const isScratchOf = ({ kind, className, weights }: Layer): boolean =>
  weights.length === 0 && (kind.adapt !== undefined || className === "AddMetric");

/** What compiling adds to a model, a nested one too, and the counters of random streams. */
const TRAINING_STATE =
  /(^|\/)(optimizer|metrics|compiled?_(metrics|loss)|loss_tracker|seed_generators?)\//;

/** Gives the kernel with its scales joined to it, and the other weights as they are. */
function dequantized(layer: Layer, arrays: StoredArray[], to: Assignment): StoredArray[] {
  const values = arrays.map((array) => array.read());
  const { kernel, roundsInput } = withReadableBackend(() => readKernel(layer, values));
  if (to.matching.isNew) {
    layer.roundsInput = roundsInput;
    // Keras cannot train the integers that it stands for.
    layer.ownWeights[0].variable.trainable = false;
  }
  if (roundsInput === layer.roundsInput)
    return [kernel, ...values.slice(1, storedWeights(layer).length)].map(held);
  to.mismatch(`layer "${layer.name}" is quantised otherwise in the file. Use loadModel.`);
  return [];
}

/** As in Keras, a layer that does not fit is skipped whole. */
export function matchLayer(
  layer: Layer,
  where: string,
  arrays: StoredArray[],
  to: Assignment,
): void {
  const weights = storedWeights(layer).map(({ variable }) => variable);
  const isQuantized = isQuantizable(layer) && arrays[0]?.dtype === "int8";
  const stored = isQuantized ? dequantized(layer, arrays, to) : arrays;
  if (stored.length > weights.length) {
    to.mismatch(
      `layer "${layer.name}" has ${weights.length} weights, but the file has ${stored.length}.`,
    );
    return;
  }
  if (!weights.every((weight, index) => to.fits(weight, stored[index], where + index))) return;
  for (const { variable } of layer.ownWeights) {
    const { dtype, shape } = variable;
    // LoRA's factors are merged into the stored kernel.
    const value = stored[weights.indexOf(variable)]?.read();
    to.values.set(variable, value ?? { dtype, shape, data: zeroedArray(dtype, shape) });
  }
}

export function matchByPath(model: LayersModel, datasets: Datasets, to: Assignment): void {
  const unclaimed = new Set(datasets.keys());
  const scratch: string[] = [];
  for (const [layer, path] of pathsIn(datasets, model)) {
    if (isScratchOf(layer)) {
      scratch.push(plainPath(path));
      continue;
    }
    const where = plainPath(`${path}vars/`);
    const arrays: StoredArray[] = [];
    while (unclaimed.delete(where + arrays.length))
      arrays.push(datasets.get(where + arrays.length) as StoredArray);
    matchLayer(layer, where, arrays, to);
  }
  const left = [...unclaimed].filter(
    (path) => !TRAINING_STATE.test(path) && !scratch.some((prefix) => path.startsWith(prefix)),
  );
  if (left.length > 0) to.mismatch(`no layer takes the stored weights ${listNames(left)}.`);
}
