/** The order in which Keras lists a layer's weights in a legacy .h5 file: the trainable ones first. */

import type { Variable } from "@tfn/core";
import type { Layer } from "../layers/layer.ts";
import { LayersModel } from "../model/model.ts";

/** Python's `trainable_weights`, `non_trainable_weights` and `weights`. */
type Lists = Readonly<Record<"trainable" | "frozen" | "all", readonly Variable[]>>;

/** Keras 2 asks each layer on the way down, and a frozen model answers unlike a frozen layer. */
function listsInKeras2(layer: Layer): Lists {
  const children = [...layer.children.values()].map(listsInKeras2);
  const inside = (list: keyof Lists): Variable[] => [
    ...new Set(children.flatMap((child) => child[list])),
  ];
  const own = (isLearned: boolean): Variable[] =>
    layer.ownWeights.filter((each) => each.isLearned === isLearned).map(({ variable }) => variable);
  const isModel = layer instanceof LayersModel;
  const [first, second] = [
    [...own(true), ...inside("trainable")],
    [...own(false), ...inside("frozen")],
  ];
  const whenFrozen = isModel
    ? [...first, ...second]
    : [...own(true), ...own(false), ...inside("all")];
  const [trainable, frozen] = layer.trainable ? [first, second] : [[], whenFrozen];
  return { trainable, frozen, all: isModel ? inside("all") : [...trainable, ...frozen] };
}

/** Keras 3 asks the outermost layer, and then each variable. */
function listsInKeras3(layer: Layer): Lists {
  const all = layer.weights;
  const isTrained = (weight: Variable): boolean => layer.trainable && weight.trainable;
  return { trainable: all.filter(isTrained), frozen: all.filter((each) => !isTrained(each)), all };
}

export function legacyOrder(layer: Layer, isKeras3: boolean): Variable[] {
  const { trainable, frozen } = isKeras3 ? listsInKeras3(layer) : listsInKeras2(layer);
  return [...new Set([...trainable, ...frozen])];
}
