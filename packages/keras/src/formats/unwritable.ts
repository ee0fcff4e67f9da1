/** Refuses to describe a model that would mean something else in Keras 3. */
import { unsupported } from "@tfn/core/internal";
import { type Difference, rowOf, type Writer } from "../layers/differences.ts";
import type { Layer } from "../layers/layer.ts";
import { inferOutputs } from "../layers/symbolic-tensor.ts";
import type { LayersModel } from "../model/model.ts";

const WRITER_NAMES: Readonly<Record<Writer, string>> = {
  keras3: "Keras 3",
  keras2: "Keras 2",
  tfjs: "TF.js",
};

/** The writer leaves the dtype out, and gives the attention copies of its inputs. */
const EXPRESSIBLE: readonly Difference[] = ["ignoresIntegerDtype", "keepsConsumedMasks"];

export function refuseWriting({ name, className }: Layer, reason: string): never {
  return unsupported(
    `Keras 3 has no way to describe layer "${name}" (${className}): ${reason}. Save a SavedModel instead.`,
  );
}

export function checkDepartures(layer: Layer): void {
  for (const difference of layer.departures) {
    if (EXPRESSIBLE.includes(difference)) continue;
    const { does } = rowOf(difference);
    refuseWriting(layer, `it comes from ${WRITER_NAMES[layer.writer]}, where it ${does}`);
  }
}

/** Layers are wired without their masks, so only a run of the whole shows which rules bear on those. */
export function findMaskDepartures(model: LayersModel): void {
  const family = model.family();
  const mayMakeMask = ({ kind, config }: Layer): boolean =>
    !kind.module ||
    kind.className === "Masking" ||
    Boolean((config as { maskZero?: boolean }).maskZero);
  if (!family.some(mayMakeMask) || family.every(({ writer }) => writer === "keras3")) return;
  const { inputs } = model;
  inferOutputs(inputs, {}, (valueFor) => model.invoke(inputs.map(valueFor), { training: false }));
}
