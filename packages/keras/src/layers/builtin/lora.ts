/** Low-rank adaptation: a kernel stays frozen, and the product of two thin factors is added to it. */
import { add, matMul, mul, reshape, type Tensor, type Variable } from "@tfn/core";
import { invalid } from "@tfn/core/internal";
import type { Layer } from "../layer.ts";
import { optional, type Schema } from "../options.ts";
import type { Weight } from "../weights.ts";
import { countIfGiven, without } from "./fields.ts";

export const loraOptions = {
  /** Freezes the kernel, and trains two factors of this rank in its place. */
  loraRank: countIfGiven,
  /** The factors' product is scaled by `loraAlpha / loraRank`, which is 1 by default. */
  loraAlpha: optional<number>(),
};

type LoraLayer = Layer<{ readonly loraRank: number | null; readonly loraAlpha: number | null }>;

/** Keras leaves both options out unless they are in use. */
export const writeLora = ({ config }: LoraLayer): Schema =>
  config.loraRank ? config : without(config, "loraRank", "loraAlpha");

interface Adaptation {
  readonly kernel: Variable;
  readonly factors: readonly Variable[];
  merged(): Tensor;
}

const adaptations = new WeakMap<Layer, Adaptation>();

function checkConstraint({ ownWeights: [{ name, constraint }] }: Layer): void {
  if (constraint) invalid(`loraRank cannot go with ${name}Constraint.`);
}

/** Adds the factors of the layer's first weight, if it has a rank. Gives the kernel to compute with, now and after `enableLora`. */
export function addFactors(layer: LoraLayer): () => Tensor {
  const { loraRank: rank, loraAlpha: alpha } = layer.config;
  if (rank) adapt(layer, rank, alpha);
  return () => adaptations.get(layer)?.merged() ?? layer.ownWeights[0].variable;
}

export const loraTraits = {
  learned: (config: LoraLayer["config"]) => (config.loraRank ? config : null),
  lora(layer: LoraLayer, loraRank: number, loraAlpha: number | null): () => void {
    if (!layer.inputShapes)
      invalid("has no weights yet. Build it first, or give it the option loraRank.");
    if (layer.config.loraRank) invalid("has LoRA already.");
    checkConstraint(layer);
    return () => {
      Object.assign(layer.config, { loraRank, loraAlpha });
      layer.awaitsValues = false;
      adapt(layer, loraRank, loraAlpha);
    };
  },
};

function adapt(layer: Layer, rank: number, alpha: number | null): void {
  const [{ name, variable: kernel, regularizer }] = layer.ownWeights;
  checkConstraint(layer);
  const addFactor = (letter: string, shape: readonly number[], initializer: string): Variable =>
    layer.addWeight(`lora_${name}_${letter}`, shape, { initializer, regularizer });
  const a = addFactor("a", kernel.shape.with(-1, rank), "he_uniform");
  const b = addFactor("b", [rank, ...kernel.shape.slice(-1)], "zeros");
  kernel.trainable = false;
  const merged = (): Tensor => {
    const change = reshape(matMul(reshape(a, [-1, rank]), b), kernel.shape);
    return add(kernel, mul(change, (alpha ?? rank) / rank));
  };
  adaptations.set(layer, { kernel, factors: [a, b], merged });
}

/** None, or the two whose product is added to the kernel. */
export const factorsOf = (layer: Layer): readonly Variable[] =>
  adaptations.get(layer)?.factors ?? [];

/** The layer's own weights that a .keras file holds, in its order: all but the factors. */
export function storedWeights(layer: Layer): Weight[] {
  const factors = factorsOf(layer);
  return layer.sortedWeights().filter(({ variable }) => !factors.includes(variable));
}

/** What a .keras file holds for `storedWeights`: the kernel has its factors merged in. Use inside `tidy`. */
export function storedValues(layer: Layer): Tensor[] {
  const adaptation = adaptations.get(layer);
  return storedWeights(layer).map(({ variable }) =>
    variable === adaptation?.kernel ? adaptation.merged() : variable,
  );
}
