import { dropout, type Tensor } from "@tfn/core";
import { eagerly, randomStream } from "@tfn/core/internal";
import type { Layer } from "./layer.ts";

export type SeededLayer = Layer<{ readonly seed: number | null }>;

/** Gives the seed for each draw. A layer that has no seed of its own uses the global stream. */
export function seedsOf(layer: SeededLayer): () => Tensor | undefined {
  const { seed } = layer.config;
  if (seed === null) return () => undefined;
  const counter = eagerly(() => {
    const stream = randomStream(`${layer.path}/seed_state`, seed);
    // It holds the number of the last draw. Keras's first is 0, and so a seed gives its very numbers.
    return stream.assignAdd([0, -1]);
  });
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
