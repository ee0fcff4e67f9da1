/** Layers that take another's place in a .keras file, where Keras 3 lacks its class or an option. */
import { type Tensor, tidy } from "@tfn/core";
import type { LayerFactory } from "../define.ts";
import type { Layer } from "../layer.ts";
import type { Schema } from "../options.ts";

/** The writer frees them when it is done. Until then, every call of a layer gets the same ones. */
const made = new WeakMap<Layer, Map<string, Layer>>();

export function once(layer: Layer, role: string, make: () => Layer): Layer {
  const known = made.get(layer) ?? new Map<string, Layer>();
  made.set(layer, known);
  if (known.get(role)?.isDisposed ?? true) known.set(role, make());
  return known.get(role) as Layer;
}

/** Makes `twin` follow what `layer`'s file said beside its options. */
export const withRulesOf = ({ writer, lineage, halfPolicy }: Layer, twin: Layer): Layer =>
  Object.assign(twin, { writer, lineage, halfPolicy });

/** A layer of `factory`'s with `options`, and with all else as `layer` has it. It has no weights yet. */
export function twinOf(layer: Layer, factory: { readonly schema: Schema }, options: object): Layer {
  const twin = (factory as LayerFactory)({
    ...options,
    name: layer.name,
    trainable: layer.trainable,
    dtype: layer.common.dtype,
    activityRegularizer: layer.activityRegularizer,
  });
  return withRulesOf(layer, twin);
}

/** Builds `twin` for `layer`'s input, and gives it `values`: by default, `layer`'s weights as they are. */
export function withWeightsOf(
  layer: Layer,
  twin: Layer,
  values = (): Tensor[] => layer.weights,
): Layer {
  twin.awaitsValues = true;
  twin.build(layer.inputShapes ?? []);
  twin.stopAwaitingValues();
  tidy(() => twin.setWeights(values()));
  return twin;
}
