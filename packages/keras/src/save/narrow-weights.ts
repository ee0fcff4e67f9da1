/**
 * Narrow weights as a .keras file can hold them: int8 with scales for the layers that Keras quantises,
 * and plain halves for any other, which Keras widens as it loads.
 */

import {
  type HostTensor,
  inSlices,
  NarrowTensor,
  runLengthOf,
  sizeOf,
  type Work,
  widen,
} from "@tfn/core/internal";
import { narrowed, type Precision, type Use } from "@tfn/models/internal";
import type { JsonObject } from "../formats/config.ts";
import { firstLayersOf, useOf } from "../formats/narrow-layers.ts";
import { isQuantizable, scaledAxes } from "../formats/quantized.ts";
import { refuseWriting } from "../formats/unwritable.ts";
import { storedWeights } from "../layers/builtin/lora.ts";
import type { Layer } from "../layers/layer.ts";
import type { LayersModel } from "../model/model.ts";
import { kerasRunsAsInt8 } from "./int8-layers.ts";

/** The config of each layer that has one in the file, to be changed in place. */
type Configs = ReadonlyMap<Layer, JsonObject>;

const policy = (class_name: string, config: JsonObject): JsonObject => ({
  module: "keras.dtype_policies",
  class_name,
  config,
  registered_name: null,
});

const int8Policy = (source_name: unknown): JsonObject =>
  policy("QuantizedDTypePolicy", { mode: "int8", source_name: `${source_name}` });

/** Gives the function that has Keras quantise a layer, if there is a way to. */
function markerOf(layer: Layer, configs: Configs): (() => void) | undefined {
  const isTied = storedWeights(layer).length === 1 || !layer.className.endsWith("Embedding");
  if (!isQuantizable(layer) || !layer.kind.module || !isTied) return undefined;
  if (!layer.roundsInput && !kerasRunsAsInt8(layer, [...configs.keys()])) return undefined;
  const own = configs.get(layer);
  if (own) return () => void Object.assign(own, { dtype: int8Policy(own.dtype) });
  // An attention's projections have no configs. They look their paths up in its policy.
  const [, config] =
    [...configs].find(
      ([{ className, children }]) =>
        /^(MultiHead|GroupedQuery)Attention$/.test(className) &&
        [...children.values()].includes(layer),
    ) ?? [];
  if (!config) return undefined;
  return () => {
    if (typeof config.dtype === "string") {
      const map = policy("DTypePolicyMap", { default_policy: config.dtype, policy_map: {} });
      Object.assign(config, { dtype: map });
    }
    const { default_policy, policy_map } = (config.dtype as JsonObject).config as JsonObject;
    const parent = `${config.name}`.replace(/\W/g, "\\$&");
    Object.assign(policy_map as JsonObject, {
      [`(.*/)?${parent}/${layer.name}`]: int8Policy(default_policy),
    });
  };
}

/** The kernel's axes that have scales, in the order in which Keras stores those, and their shape there. */
function scaleLayout(layer: Layer, { shape }: HostTensor): { axes: number[]; shape: number[] } {
  const { equation } = layer.config as { equation?: string };
  if (!equation) {
    const axis = layer.className === "Dense" ? 1 : 0;
    return { axes: [axis], shape: [shape[axis]] };
  }
  const [input, weight, output] = equation.replaceAll(" ", "").split(/,|->/);
  const elided = (layer.inputShapes?.[0].length ?? 0) - input.replace("...", "").length;
  const letters = [...output.replace("...", ".".repeat(Math.max(elided, 0)))];
  return {
    axes: scaledAxes(equation),
    shape: letters.map((letter) => shape[weight.indexOf(letter)] ?? 1),
  };
}

/** The levels and what Keras divides them by, if the kernel has them in a form that it takes. */
function int8Parts(layer: Layer, kernel: HostTensor, { channels }: Use): HostTensor[] | undefined {
  if (!(kernel instanceof NarrowTensor) || kernel.levels.dtype !== "int8") return undefined;
  const { scales = [], zeroPoints, offsets } = kernel.quantization ?? {};
  const { axes, shape } = scaleLayout(layer, kernel);
  const run = runLengthOf(kernel);
  // A layer that was quantised in its file has its scales where Keras put them.
  const isByChannel =
    scales.length === channels.count && (run === channels.run || scales.length === 1);
  if (zeroPoints || offsets || !(isByChannel || layer.roundsInput)) return undefined;
  let offsetsInKernel = [0];
  for (const axis of axes) {
    const stride = sizeOf(kernel.shape.slice(axis + 1));
    const steps = Array.from({ length: kernel.shape[axis] }, (_, at) => at * stride);
    offsetsInKernel = offsetsInKernel.flatMap((offset) => steps.map((step) => offset + step));
  }
  const data = Float32Array.from(
    offsetsInKernel,
    (offset) => 1 / scales[Math.floor(offset / run) % scales.length],
  );
  return [
    { ...kernel.levels, shape: kernel.shape },
    { dtype: "float32", shape, data },
  ];
}

const isPlainHalves = (value: HostTensor): value is NarrowTensor =>
  value instanceof NarrowTensor && value.levels.dtype === "float16" && !value.quantization;

function* asFloats(
  value: HostTensor,
  use: Use,
  precision: Precision | undefined,
): Work<HostTensor> {
  if (isPlainHalves(value) && precision !== "float32")
    return { ...value.levels, shape: value.shape };
  const { dtype, shape } = value;
  const wide = value instanceof NarrowTensor ? { dtype, shape, data: yield* widen(value) } : value;
  if (!precision || precision === "float32") return wide;
  const halves = yield* narrowed(wide, use, "float16");
  return isPlainHalves(halves) ? halves.levels : wide;
}

/** Whether Keras's int8 layer, which rounds its input, is what the model has or may have. */
const mayRound = (layer: Layer, kernel: HostTensor): boolean =>
  layer.roundsInput ||
  layer.className === "Embedding" ||
  (kernel as NarrowTensor).quantization?.quantizesActivations === true;

/** Changes the `stored` values of each layer in place, and the configs of those that are now int8. */
export function weightNarrower(
  model: LayersModel,
  configs: Configs,
  precision: Precision | undefined,
): (layer: Layer, stored: HostTensor[]) => Promise<void> {
  const first = firstLayersOf(model);
  const uses = new Map(
    model
      .family()
      .map((layer) => [
        layer,
        storedWeights(layer).map((each) => useOf(layer, each, first.has(layer))),
      ]),
  );
  return async (layer, stored) => {
    // A layer that stands in for another in the file has that one's weights.
    const used = uses.get(layer) ?? storedWeights(layer).map((each) => useOf(layer, each, true));
    const mark = precision !== "float32" && stored.length > 0 && markerOf(layer, configs);
    let parts: HostTensor[] | undefined;
    if (mark) {
      const isRounded =
        precision === "int8" && !(layer.roundsInput && stored[0] instanceof NarrowTensor);
      const kernel = isRounded ? await inSlices(narrowed(stored[0], used[0], "int8")) : stored[0];
      parts = mayRound(layer, kernel) ? int8Parts(layer, kernel, used[0]) : undefined;
    }
    if (layer.roundsInput && !parts && !precision && configs.has(layer))
      refuseWriting(layer, "it rounds its input, but holds its weights as floats");
    for (let at = parts ? 1 : 0; at < used.length; at++)
      stored[at] = await inSlices(asFloats(stored[at], used[at], precision));
    if (!mark || !parts) return;
    mark();
    stored[0] = parts[0];
    stored.push(parts[1]);
  };
}
