import { type Call, type Convolution, isChannelsFirst, type Pointwise } from "@tfn/core/internal";
import { hasNativeTrait } from "./traits.ts";

/** The number of runs of neighbouring axes in which the same inputs are broadcast. */
function broadcastRuns({ inputs, outputs: [{ shape }] }: Call): number {
  const kinds = shape.flatMap((size, axis) =>
    size === 1
      ? []
      : inputs
          .map((input) => input.shape[axis - shape.length + input.shape.length] === size)
          .join(),
  );
  return kinds.filter((kind, index) => kind !== kinds[index - 1]).length;
}

/**
 * Whether libtensorflow's CPU kernel would refuse this call's shapes or window, get it wrong, or
 * leave the result unwritten. It then hands the call to our kernels, so that both backends agree.
 */
export function hasAwkwardShapes(call: Call): boolean {
  const { op, attrs, inputs, geometry } = call;
  if ((geometry as Pointwise | undefined)?.broadcasts) return broadcastRuns(call) > 5;
  if (hasNativeTrait(op, "batchNorm") || hasNativeTrait(op, "batchNormGradient"))
    return inputs[0].size === 0;
  const isWindowed = hasNativeTrait(op, "product") || hasNativeTrait(op, "pool");
  const { window, groups = 1 } = (isWindowed && geometry ? geometry : {}) as Partial<Convolution>;
  if (!window) return false;
  if (isChannelsFirst(attrs as never) || inputs.some(({ size }) => size === 0)) return true;
  if (op === "Conv2D") return false;
  if (window.dilations.some((dilation) => dilation > 1)) return true;
  return hasNativeTrait(op, "depthwise") ? window.strides[0] !== window.strides[1] : groups > 1;
}
