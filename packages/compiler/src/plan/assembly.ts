/** What the assembler makes: commands, and the slots that they name. */

import {
  type HostData,
  hostTensor,
  isFree,
  type Sizing,
  type Spec,
  sizesIn,
  specOf,
  sumOf,
} from "@tfn/core/internal";
import type { Explain } from "../ir/target.ts";
import type { Commands } from "./device.ts";

export const ARENA_SLOT = 0;

/** A result is a slot's buffer, which an input or another result may share, or else a literal. */
export type Result = { readonly spec: Spec } & (
  | { readonly slot: number }
  | { readonly literal: HostData }
);

export interface Origin {
  readonly op: string;
  readonly node: string;
  readonly command: string;
  readonly explain: Explain | undefined;
}

/** Slots are the arena, then the inputs, then `buffers`, then the constants. */
export interface Assembly extends Commands {
  readonly origins: readonly Origin[];
  /** An origin's `explain` may read free sizes. */
  readonly sizing: Sizing;
  readonly arenaBytes: number;
  /** Whether any command reads each input. */
  readonly readsInput: readonly boolean[];
  /** What each run allocates for its results. */
  readonly buffers: readonly Spec[];
  readonly results: readonly Result[];
}

/** The memory that a run touches: a rough measure of how long it takes. */
export const footprintOf = ({ slots }: Pick<Assembly, "slots">): number =>
  sumOf(slots.map(({ byteLength }) => byteLength));

/** An assembly whose sizes may be free. It holds nothing of the program that it was made from. */
export interface Draft extends Omit<Assembly, "code" | "sizing"> {
  encode(sizing: Sizing): unknown;
}

const specAt = (spec: Spec, sizing: Sizing): Spec =>
  spec.shape.some(isFree) ? specOf(spec.dtype, spec.shape.map(sizing)) : spec;

/** The elements of a literal, which may be free sizes. */
export function elementsAt({ dtype }: Spec, data: HostData, sizing: Sizing): HostData {
  const sizes = sizesIn(data);
  return sizes ? hostTensor(sizes.map(sizing), undefined, dtype).data : data;
}

function resultAt(result: Result, sizing: Sizing): Result {
  const spec = specAt(result.spec, sizing);
  if ("slot" in result) return { spec, slot: result.slot };
  return { spec, literal: elementsAt(spec, result.literal, sizing) };
}

/** All that is left to do for a new size. */
export const assemblyAt = (draft: Draft, sizing: Sizing): Assembly => ({
  code: draft.encode(sizing),
  count: draft.count,
  slots: draft.slots.map((slot) =>
    isFree(slot.byteLength) ? { role: slot.role, byteLength: sizing(slot.byteLength) } : slot,
  ),
  origins: draft.origins,
  sizing,
  arenaBytes: sizing(draft.arenaBytes),
  readsInput: draft.readsInput,
  buffers: draft.buffers.map((spec) => specAt(spec, sizing)),
  results: draft.results.map((result) => resultAt(result, sizing)),
});
