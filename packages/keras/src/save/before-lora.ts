/** Release 0.1 read a layer with LoRA as a plain one, so its checkpoints hold no factors. */

import { type Variable, zerosLike } from "@tfn/core";
import { type HostTensor, toHostAsync } from "@tfn/core/internal";
import { factorsOf } from "../layers/builtin/lora.ts";
import type { Layer } from "../layers/layer.ts";
import type { TrainingState } from "./inventory.ts";

async function zerosFor(variable: Variable): Promise<HostTensor> {
  using zeros = zerosLike(variable);
  return await toHostAsync(zeros);
}

/** Moves the saved values to their places among the factors, which then add nothing to the kernels. */
export async function insertFactors(
  state: TrainingState,
  saved: ReadonlyMap<string, HostTensor>,
): Promise<Map<string, HostTensor>> {
  let values = new Map(saved);
  for (const [name, item] of Object.entries(state ?? {})) {
    const pairs = (item as Partial<Layer> | undefined)?.family?.().map(factorsOf) ?? [];
    const factors = new Set(pairs.flat());
    if (factors.size === 0) continue;
    const { weights } = item as Layer;
    const places = [...weights.keys()].filter((place) => !factors.has(weights[place]));
    const move = (key: string): string => {
      const parts = key.split("/");
      if (parts[0] !== name || !/^\d+$/.test(parts[1])) return key;
      const index = Number(parts[1]);
      return parts.with(1, `${places[index] ?? index + factors.size}`).join("/");
    };
    values = new Map(Array.from(values, ([key, value]) => [move(key), value]));
    for (const [a, b] of pairs.filter((pair) => pair.length > 0)) {
      values.set(`${name}/${weights.indexOf(a)}`, await toHostAsync(a));
      values.set(`${name}/${weights.indexOf(b)}`, await zerosFor(b));
    }
  }
  return values;
}
