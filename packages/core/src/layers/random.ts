import { dropout } from "../api/random.ts";
import { eagerly } from "../symbolic.ts";
import type { Tensor } from "../tensor.ts";
import { variable } from "../variable.ts";
import type { Layer } from "./layer.ts";

export type SeededLayer = Layer<{ readonly seed: number | null }>;

/** Gives the seed for each draw. A layer that has no seed of its own uses the global stream. */
export function seedsOf(layer: SeededLayer): () => Tensor | undefined {
  const { seed } = layer.config;
  if (seed === null) return () => undefined;
  const options = { name: `${layer.path}/seed_state`, dtype: "int64", trainable: false } as const;
  const counter = eagerly(() => variable([seed, 0], options));
  layer.seedStates.push(counter);
  return () => counter.assignAdd([0, 1]).read();
}

export type Drop = (
  x: Tensor,
  rate: number,
  training: boolean,
  noiseShape?: readonly (number | null)[] | null,
) => Tensor;

export function dropper(layer: SeededLayer): Drop {
  const nextSeed = seedsOf(layer);
  return (x, rate, training, noiseShape) =>
    training && rate > 0 ? dropout(x, rate, noiseShape, nextSeed()) : x;
}
