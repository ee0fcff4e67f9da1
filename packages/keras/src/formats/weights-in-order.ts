/** Matches the weights of a legacy .h5 file, which has a group for each of the model's layers. */

import type { Variable } from "@tfn/core";
import { invalid, unsupported } from "@tfn/core/internal";
import { listNames } from "@tfn/models/internal";
import type { Hdf5, StoredArray } from "../hdf5/file.ts";
import type { Layer } from "../layers/layer.ts";
import { LayersModel } from "../model/model.ts";
import type { Assignment } from "./assignment.ts";
import { isQuantizable } from "./quantized.ts";
import { legacyOrder } from "./weight-order.ts";
import { isScratchOf, matchLayer } from "./weights.ts";
import { lastNameOf } from "./weights-by-name.ts";

/** A list too long for one attribute is cut into name0, name1 and so on. */
function listAttribute({ attributes }: Hdf5, group: string, name: string): string[] | undefined {
  const own = attributes.get(group);
  const parts: string[][] = [];
  while (own?.has(name + parts.length)) parts.push(own.get(name + parts.length) as string[]);
  return own?.get(name) ?? (parts.length > 0 ? parts.flat() : undefined);
}

/** The group that lists the layers, if the file has the legacy layout. */
export const legacyRootOf = (hdf5: Hdf5): string | undefined =>
  ["", "model_weights"].find((root) => listAttribute(hdf5, root, "layer_names"));

/** The layers that users name, in models at any depth. What is inside those, Keras names. */
function namedLayers(layer: Layer): Layer[] {
  const holdsModel = layer.family().some((each) => each instanceof LayersModel);
  return holdsModel ? [...layer.children.values()].flatMap(namedLayers) : [layer];
}

/** The outermost of the scopes in a weight's name that is known. A scope may itself hold slashes. */
function scopeIn(name: string, known: ReadonlySet<string>): string | undefined {
  const parts = name.split("/");
  for (let start = 0; start < parts.length; start++) {
    for (let end = parts.length - 1; end > start; end--) {
      const scope = parts.slice(start, end).join("/");
      if (known.has(scope)) return scope;
    }
  }
  return undefined;
}

/** A name for each weight, with the same key and in the same order, if every weight has one. */
function pairByKeys(
  names: readonly string[],
  keyOfName: (name: string) => string,
  weightKeys: readonly string[],
): string[] | undefined {
  const queues = new Map<string, string[]>();
  for (const name of names.toReversed()) {
    const key = keyOfName(name);
    if (!queues.has(key)) queues.set(key, []);
    queues.get(key)?.push(name);
  }
  const paired = weightKeys.map((key) => queues.get(key)?.pop());
  return paired.every((name) => name !== undefined) ? paired : undefined;
}

/**
 * The stored order depends on what was frozen at the time, which an older config does not say in
 * full, and a model that takes another's weights does not know. So names decide where they account
 * for every weight. They may not: a layer can be renamed, or numbered anew.
 */
function namesFor(layer: Layer, weights: readonly Variable[], names: readonly string[]) {
  const layers = namedLayers(layer);
  const known = new Set(layers.map(({ name }) => name));
  const owners = new Map(layers.flatMap(({ name, weights }) => weights.map((w) => [w, name])));
  const scopeOf = (name: string) => (known.size === 1 ? layers[0].name : scopeIn(name, known));
  return (
    pairByKeys(
      names,
      (name) => `${scopeOf(name)}/${lastNameOf(name)}`,
      weights.map((weight) => `${owners.get(weight)}/${lastNameOf(weight.name)}`),
    ) ??
    pairByKeys(
      names,
      (name) => `${scopeOf(name)}`,
      weights.map((weight) => `${owners.get(weight)}`),
    ) ??
    names
  );
}

/** Each stored layer that has weights, with their names. */
function storedLayers(hdf5: Hdf5, root: string): Map<string, string[]> {
  const layers = [...(listAttribute(hdf5, root, "layer_names") ?? []), "top_level_model_weights"];
  const namesIn = (layer: string): string[] =>
    listAttribute(hdf5, root ? `${root}/${layer}` : layer, "weight_names") ?? [];
  return new Map(
    layers.map((layer) => [layer, namesIn(layer)] as const).filter(([, names]) => names.length > 0),
  );
}

function pairLayers(model: LayersModel, stored: readonly string[], byName: boolean) {
  const layers = model.layers.filter(({ weights }) => weights.length > 0);
  if (byName) {
    const known = new Set(stored);
    return layers.flatMap((layer) => (known.has(layer.name) ? [[layer, layer.name] as const] : []));
  }
  const scratch = new Set(model.layers.filter(isScratchOf).map(({ name }) => name));
  const names = stored.filter((name) => !scratch.has(name));
  if (names.length !== layers.length) {
    invalid(
      `the model has ${layers.length} layers with weights (${listNames(layers.map(({ name }) => name))}), but the file has ${names.length} (${listNames(names)}). To load only some, use loadWeights with byName.`,
    );
  }
  return layers.map((layer, index) => [layer, names[index]] as const);
}

/** The file has the bias before the kernel, since only the bias can be trained. */
function matchQuantized(layer: Layer, where: string, arrays: StoredArray[], to: Assignment): void {
  const at = arrays.findIndex(({ dtype }) => dtype === "int8");
  if (!isQuantizable(layer) || at > 1) {
    unsupported(
      `layer "${layer.name}" (${layer.className}) holds quantised weights in a way that tfn reads only from a .keras file.`,
    );
  }
  matchLayer(layer, where, [arrays[at], ...arrays.toSpliced(at, 1)], to);
}

export function matchInOrder(model: LayersModel, hdf5: Hdf5, root: string, to: Assignment): void {
  const stored = storedLayers(hdf5, root);
  const isKeras3 = Number.parseInt(`${listAttribute(hdf5, root, "keras_version")}`, 10) >= 3;
  const isTheano = listAttribute(hdf5, root, "backend")?.[0] === "theano";
  for (const [layer, group] of pairLayers(model, [...stored.keys()], to.matching.byName ?? false)) {
    const names = stored.get(group) as string[];
    const weights = legacyOrder(layer, isKeras3);
    if (isTheano && layer.family().some(({ className }) => className.includes("Conv"))) {
      unsupported(
        `layer "${layer.name}" was trained on Theano, whose convolutions flip their kernels. Load it with Keras 2.3 on TensorFlow, and save it again.`,
      );
    }
    const prefix = root ? `${root}/${group}` : group;
    const arrays = names.flatMap((name) => hdf5.datasets.get(`${prefix}/${name}`) ?? []);
    if (names.length > weights.length && arrays.some(({ dtype }) => dtype === "int8")) {
      matchQuantized(layer, `${prefix}/`, arrays, to);
      continue;
    }
    if (names.length !== weights.length) {
      to.mismatch(
        `layer "${layer.name}" has ${weights.length} weights, but the file has ${names.length}.`,
      );
      continue;
    }
    for (const [index, name] of namesFor(layer, weights, names).entries())
      to.add(weights[index], hdf5.datasets.get(`${prefix}/${name}`), name);
  }
}
