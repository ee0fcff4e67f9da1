/** Gives each weight its value, from the three ways in which files name them. */
import { invalid } from "../../errors.ts";
import type { HostTensor } from "../../host-tensor.ts";
import type { Layer } from "../../layers/layer.ts";
import { cast } from "../../layers/math.ts";
import { LayersModel } from "../../layers/model.ts";
import { tidy } from "../../lifetime.ts";
import { formatShape, sameShape } from "../../shape.ts";
import { fromHost, toHost } from "../../tensor.ts";
import type { Variable } from "../../variable.ts";
import type { Hdf5 } from "./hdf5.ts";
import { dequantizeKernel, isQuantized } from "./quantized.ts";

function assign(weight: Variable, value: HostTensor | undefined, where: string): void {
  if (!value) invalid(`it has no value for the weight ${weight.name} (${where}).`);
  if (!sameShape(value.shape, weight.shape)) {
    invalid(
      `the weight ${weight.name} must have shape ${formatShape(weight.shape)}, but ${where} has ${formatShape(value.shape)}.`,
    );
  }
  tidy(() => weight.assign(cast(fromHost(value), weight.dtype)));
}

/** Each layer by its path in a .keras file. A shared layer is stored where it is first met. */
export function storagePaths(
  layer: Layer,
  path = "",
  paths = new Map<Layer, string>(),
): Map<Layer, string> {
  if (paths.has(layer)) return paths;
  paths.set(layer, path);
  for (const [key, child] of layer.children) storagePaths(child, `${path}${key}/`, paths);
  return paths;
}

/** Versions of Keras differ in which attributes are private, and in what holds a model's layers. */
export const plainPath = (path: string): string =>
  path.replace(/(^|\/)_+/g, "$1").replaceAll("layer_checkpoint_dependencies", "layers");

export function assignByPath(model: LayersModel, datasets: Hdf5["datasets"]): void {
  for (const [layer, path] of storagePaths(model)) {
    const weights = layer.sortedWeights();
    const at = (index: number): string => plainPath(`${path}vars/${index}`);
    const stored: HostTensor[] = [];
    while (weights.length > 0 && datasets.has(at(stored.length)))
      stored.push(datasets.get(at(stored.length))?.() as HostTensor);
    const isWhole = !isQuantized(layer, stored[0]);
    if (!isWhole) stored[0] = tidy(() => toHost(dequantizeKernel(layer, stored)));
    weights.forEach(({ variable }, index) => void assign(variable, stored[index], at(index)));
    // Built-in layers without weights may have stored what they adapted from.
    if (isWhole && (weights.length > 0 || !layer.kind.module) && datasets.has(at(weights.length))) {
      invalid(`layer "${layer.name}" has ${weights.length} weights, but the file has more.`);
    }
  }
}

/** A list too long for one attribute is cut into name0, name1 and so on. */
function listAttribute(attributes: Readonly<Record<string, unknown>>, name: string): string[] {
  const parts = name in attributes ? [attributes[name]] : [];
  for (let index = 0; `${name}${index}` in attributes; index++)
    parts.push(attributes[`${name}${index}`]);
  return parts.flat().map((item) => String(item).replace(/\0+$/, ""));
}

/** A legacy .h5 file has a group for each layer, which lists its trainable weights first. */
export function assignInOrder(model: LayersModel, { attributes, datasets }: Hdf5): void {
  for (const layer of model.layers) {
    const group = `model_weights/${layer.name}`;
    const names = listAttribute(attributes(group), "weight_names");
    const weights = [...layer.trainableWeights, ...layer.nonTrainableWeights];
    if (names.length !== weights.length) {
      invalid(
        `layer "${layer.name}" has ${weights.length} weights, but the file has ${names.length}.`,
      );
    }
    weights.forEach(
      (weight, index) =>
        void assign(weight, datasets.get(`${group}/${names[index]}`)?.(), names[index]),
    );
  }
}

interface Owned {
  readonly variable: Variable;
  readonly name: string;
  /** The names of the layers round it, the most telling first. */
  readonly scopes: readonly string[];
}

function ownedWeights(layer: Layer, inner: readonly string[], models: readonly string[]): Owned[] {
  const isModel = layer instanceof LayersModel;
  // Cells and projections have the same names in every layer, so they only break ties.
  const [within, around] = isModel
    ? [inner, [layer.name, ...models]]
    : [[...inner, layer.name], models];
  return [
    ...layer
      .sortedWeights()
      .map(({ variable, name }) => ({ variable, name, scopes: [...within, ...around] })),
    ...[...layer.children.values()].flatMap((child) => ownedWeights(child, within, around)),
  ];
}

/**
 * TF.js names a weight by scopes, and every writer has used different ones. Among the values with
 * the right last name and shape, the layers' names pick one.
 */
export function assignByName(model: LayersModel, values: ReadonlyMap<string, HostTensor>): void {
  const keyOf = (name: string, shape: readonly number[]): string =>
    `${name.replace(/.*\/|(_\d+)?(:0)?$/g, "").replace("depthwise_kernel", "kernel")}[${shape}]`;
  const unclaimed = new Map<string, Set<string>>();
  for (const [name, { shape }] of values) {
    const key = keyOf(name, shape);
    unclaimed.set(key, (unclaimed.get(key) ?? new Set<string>()).add(name));
  }
  const pending = new Map(ownedWeights(model, [], []).map((owned) => [owned.variable, owned]));
  const claimAll = (
    choose: (names: string[], scopes: readonly string[]) => string | undefined,
  ): void => {
    for (const { variable, name, scopes } of pending.values()) {
      const names = unclaimed.get(keyOf(name, variable.shape));
      const chosen = names && choose([...names], scopes);
      if (chosen === undefined) continue;
      names?.delete(chosen);
      pending.delete(variable);
      assign(variable, values.get(chosen), chosen);
    }
  };
  const within = (names: string[], scope: string): string[] =>
    names.filter((name) => `/${name}`.includes(`/${scope}/`));
  const narrowed = (names: string[], scopes: readonly string[]): string | undefined =>
    scopes.reduce(
      (kept, scope) => (within(kept, scope).length > 0 ? within(kept, scope) : kept),
      names,
    )[0];
  claimAll((names, scopes) => narrowed(within(names, scopes[0]), scopes));
  // TensorFlow 1 made a scope unique by numbering it.
  claimAll((names, scopes) => narrowed(within(names, `${scopes[0]}_1`), scopes));
  claimAll((names) => (names.length === 1 ? names[0] : undefined));
  for (const { variable } of pending.values()) {
    invalid(
      `its weights manifest has nothing for ${variable.name}, of shape ${formatShape(variable.shape)}.`,
    );
  }
}
