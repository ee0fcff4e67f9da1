/** Matches the weights of a TF.js layers model. */

import type { Variable } from "@tfn/core";
import { formatShape } from "@tfn/core/internal";
import { listNames, type NamedWeight } from "@tfn/models/internal";
import { held } from "../hdf5/file.ts";
import type { Layer } from "../layers/layer.ts";
import { LayersModel } from "../model/model.ts";
import type { Assignment } from "./assignment.ts";
import { legacyOrder } from "./weight-order.ts";

/** A weight's own name, without its scopes or what made it unique. */
export const lastNameOf = (name: string): string =>
  name.replace(/.*\/|(_\d+)?(:0)?$/g, "").replace("depthwise_kernel", "kernel");

/** The names of the layers round each weight, the most telling first. */
function scopesOf(
  layer: Layer,
  inner: readonly string[] = [],
  outer: readonly string[] = [],
): (readonly [Variable, string[]])[] {
  // A name that tfn numbered itself could be another layer's in the file.
  const own = inner.length > 0 && layer.common.name === undefined ? [] : [layer.name];
  // Cells and projections have the same names in every layer, so they only break ties.
  const [within, around] =
    layer instanceof LayersModel ? [[], [...own, ...inner, ...outer]] : [[...inner, ...own], outer];
  return [
    ...layer.ownWeights.map(
      ({ variable }) => [variable, [...within, ...around]] as [Variable, string[]],
    ),
    ...[...layer.children.values()].flatMap((child) => scopesOf(child, within, around)),
  ];
}

const within = (values: NamedWeight[], scope: string): NamedWeight[] =>
  values.filter(({ name }) => `/${name}`.includes(`/${scope}/`));

const narrowed = (values: NamedWeight[], scopes: readonly string[]): NamedWeight | undefined =>
  scopes.reduce(
    (kept, scope) => (within(kept, scope).length > 0 ? within(kept, scope) : kept),
    values,
  )[0];

/**
 * TF.js names a weight by scopes, and every writer has used different ones. Among the values with
 * the right last name and shape, the layers' names pick one. Where those are equal too, as in two
 * nested models, the order does.
 */
export function matchByName(model: LayersModel, all: readonly NamedWeight[], to: Assignment): void {
  const keyOf = ({ name, shape }: NamedWeight | Variable): string =>
    `${lastNameOf(name)}[${shape}]`;
  const unclaimed = new Map<string, Set<NamedWeight>>();
  for (const value of all) {
    if (value.group === "optimizer") continue;
    unclaimed.set(keyOf(value), (unclaimed.get(keyOf(value)) ?? new Set<NamedWeight>()).add(value));
  }
  const scopes = new Map(scopesOf(model));
  const pending = new Set(
    model.layers.flatMap((layer) => legacyOrder(layer, layer.writer === "keras3")),
  );
  const claimed = new Map<string, Variable>();
  const claimAll = (
    choose: (values: NamedWeight[], scopes: readonly string[]) => NamedWeight | undefined,
  ): void => {
    for (const weight of pending) {
      const values = unclaimed.get(keyOf(weight));
      const chosen = values && choose([...values], scopes.get(weight) as string[]);
      if (!chosen) continue;
      values.delete(chosen);
      pending.delete(weight);
      claimed.set(chosen.name, weight);
      to.add(weight, held(chosen.value), chosen.name);
    }
  };
  claimAll((values, scopes) => narrowed(within(values, scopes[0]), scopes));
  // TensorFlow 1 made a scope unique by numbering it.
  claimAll((values, scopes) => narrowed(within(values, `${scopes[0]}_1`), scopes));
  claimAll((values) => (values.length === 1 ? values[0] : undefined));
  for (const { name, shape } of pending)
    to.mismatch(`its weights manifest has nothing for ${name}, of shape ${formatShape(shape)}.`);
  const left: string[] = [];
  for (const value of [...unclaimed.values()].flatMap((values) => [...values])) {
    // The converter stores a layer once for each model that shares it.
    const shared = claimed.get(value.name);
    if (shared) to.add(shared, held(value.value), value.name);
    else left.push(value.name);
  }
  if (left.length > 0) to.mismatch(`no layer takes the stored weights ${listNames(left)}.`);
}
