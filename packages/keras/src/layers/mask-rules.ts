/** Which masks a layer sees, and which it passes on. */
import { dispose, maskOf, type Tensor, withMask } from "@tfn/core";
import { lastMaskOf, withEndedMask } from "@tfn/core/internal";
import { type Difference, differs } from "./differences.ts";
import type { CallOptions } from "./kind.ts";
import type { Layer } from "./layer.ts";

/** The layers that pass a mask on only since Keras 3. */
const NEWLY_PASSING = new Set(["Identity", "Normalization", "Rescaling"]);

const MERGING = ["Add", "Average", "Concatenate", "Maximum", "Minimum", "Multiply", "Subtract"];

/** The layers that once ignored their inputs' masks. */
const ONCE_BLIND = new Map<string, Difference>([
  ["MultiHeadAttention", "attendsWithoutMasks"],
  ...MERGING.map((className) => [className, "mergesWithoutMasks"] as const),
]);

/** One for each input. `given` is the call's own argument. */
export function masksSeenBy(
  layer: Layer,
  inputs: readonly Tensor[],
  given: CallOptions["mask"],
): (Tensor | undefined)[] {
  const replacements = [given].flat();
  const masks = inputs.map((x, at) => replacements[at] ?? maskOf(x));
  const blindness = masks.some(Boolean) && layer.kind.module && ONCE_BLIND.get(layer.className);
  if (blindness && layer.differs(blindness)) return masks.fill(undefined);
  const ended = masks[0] ? undefined : lastMaskOf(inputs[0]);
  const isRecurrent = layer.kind.parameters?.includes("initialState");
  if (ended && isRecurrent && layer.differs("seesEndedMask")) masks[0] = ended;
  return masks;
}

function keepsMask(layer: Layer): boolean {
  const { kind } = layer;
  const isNew = kind.module !== undefined && NEWLY_PASSING.has(kind.className);
  return Boolean(kind.keepsMask) && !(isNew && layer.differs("endsMaskWhenPassing"));
}

/** What a layer's results are to the layers after it, in the model that holds it. */
export function handOn(layer: Layer, inputs: readonly Tensor[], results: Tensor[]): Tensor[] {
  const madeMask = "signatures" in layer && !inputs.some(lastMaskOf) && results.some(lastMaskOf);
  if (!madeMask || !layer.differs("keepsMasksInside")) return results;
  const unmasked = results.map((y) => y.share());
  dispose(results);
  return unmasked;
}

/** New handles on a layer's results. `input` is its first input, and `seen` the mask that it saw there. */
export function passMasks(
  layer: Layer,
  results: readonly Tensor[],
  input: Tensor,
  seen: Tensor | undefined,
  isMaskPositional = false,
): Tensor[] {
  return results.map((y, port) => {
    const mask = maskOf(y) ?? (port === 0 && seen && keepsMask(layer) ? seen : undefined);
    if (mask) return withMask(y, isMaskPositional ? maskOf(input) : mask);
    const isStillSeen = port === 0 && differs(layer.writer, "seesEndedMask");
    return withEndedMask(y, isStillSeen ? lastMaskOf(input) : undefined);
  });
}
