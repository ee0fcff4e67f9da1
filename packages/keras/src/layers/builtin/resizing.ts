import { cast } from "@tfn/core";
import { isInteger, op } from "@tfn/core/internal";
import { builtin } from "../define.ts";
import { Layer } from "../layer.ts";
import { count, dataFormat } from "../options.ts";
import type { SymbolicTensor } from "../symbolic-tensor.ts";
import { imageTraits, resizeFramed } from "./numeric.ts";
import { castOperation, saturate } from "./operations/cast.ts";
import { asImageBatch, interpolation, writeInterpolating } from "./resize.ts";
import { once } from "./stand-in.ts";

/** Keras 3 would round what Keras 2 does not, so its file gets a cast and then the layer. */
function withCastInFront(
  layer: Layer,
  [x]: readonly SymbolicTensor[],
): SymbolicTensor[] | undefined {
  if (!layer.departures.has("resizesToFloats")) return undefined;
  const { kind, config, common, name, dtype } = layer;
  const caster = once(layer, "cast", () => castOperation(`${name}_cast`, dtype));
  const plain = once(layer, "plain", () => new Layer(kind, config, { ...common, name }));
  return [plain.apply(caster.apply(x))];
}

/**
 * Resizes images to `height` by `width`. It stretches them unless told to crop or pad. An image of
 * integers stays one.
 */
export const resizing = builtin(
  "Resizing",
  {
    height: count(),
    width: count(),
    interpolation: interpolation("bilinear"),
    cropToAspectRatio: false,
    padToAspectRatio: false,
    fillValue: 0,
    antialias: false,
    dataFormat,
  },
  {
    ...imageTraits,
    casts: "floats",
    file: {
      ...imageTraits.file,
      assumed: { fillMode: "constant" },
      rewrite: withCastInFront,
      write: writeInterpolating,
    },
    build:
      (layer) =>
      ([input]) => {
        const { config, dtype } = layer;
        const resized = asImageBatch(config.dataFormat, cast(input, dtype), (x) =>
          resizeFramed(x, config),
        );
        const isRounded = isInteger(input.dtype) && !layer.differs("resizesToFloats");
        return isRounded ? saturate(input, op("Round", [resized])) : resized;
      },
  },
);
