/** Which weights a step compiles in, so that a frozen network runs as fast in `fit` as in `run`. */
import type { Variable } from "@tfn/core";
import { asLayers } from "./setup.ts";
import type { Model } from "./types.ts";

/** Each value costs a trace, so a weight that keeps being assigned, as a teacher's is, becomes an input. */
const MOST_VALUES = 3;

/** The statistics of a layer that trains are not trainable either, but they change. */
function frozenWeightsOf(model: Model): readonly Variable[] {
  const layers = asLayers(model)?.family();
  if (!layers) return model.variables.filter(({ trainable }) => !trainable);
  return layers.flatMap(({ ownWeights, trainable }) =>
    ownWeights.flatMap(({ isLearned, variable }) =>
      variable.trainable || (trainable && !isLearned) ? [] : [variable],
    ),
  );
}

export class FrozenWeights {
  private readonly values = new WeakMap<
    Variable,
    { readonly seen: WeakSet<object>; count: number }
  >();
  private frozen = new Set<Variable>();

  /** Before each trace. */
  survey(model: Model): void {
    this.frozen = new Set(frozenWeightsOf(model));
  }

  readonly isConstant = (variable: Variable): boolean => {
    if (!this.frozen.has(variable)) return false;
    const values = this.values.get(variable) ?? { seen: new WeakSet(), count: 0 };
    if (!values.seen.has(variable.storage)) values.count++;
    values.seen.add(variable.storage);
    this.values.set(variable, values);
    return values.count <= MOST_VALUES;
  };
}
