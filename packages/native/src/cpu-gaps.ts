import { type Call, type Convolution, isChannelsFirst, type Pointwise } from "@tfn/core/internal";

const WINDOWED = /^(Conv[23]D|DepthwiseConv2dNative|(Max|Avg)Pool)/;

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
 * Whether libtensorflow's CPU kernel would refuse this call, get it wrong,
 * or leave the result unwritten. Our kernels run such a call, so that both backends agree.
 */
export function isCpuGap(call: Call): boolean {
  const { op, attrs, inputs, geometry } = call;
  if ((geometry as Pointwise | undefined)?.broadcasts) return broadcastRuns(call) > 5;
  // It overwrites the input of the one kind, and has no kernel for the other.
  if (/^(Inplace|ApproxTopK)/.test(op))
    return !/resource|variant|string|bool/.test(attrs.T as string);
  // It rounds every integer to zero.
  if (op === "Round") return attrs.T === "int32" || attrs.T === "int64";
  if (op.startsWith("FusedBatchNorm")) {
    if (inputs[0].size === 0) return true;
    return !attrs.is_training && !(op.includes("Grad") && attrs.data_format === "NHWC");
  }
  const { window, groups = 1 } = (
    WINDOWED.test(op) && geometry ? geometry : {}
  ) as Partial<Convolution>;
  if (!window) return false;
  if (isChannelsFirst(attrs as never) || inputs.some(({ size }) => size === 0)) return true;
  if (op === "Conv2D") return false;
  const isDilated = window.dilations.some((dilation) => dilation > 1);
  return (
    isDilated || (op.startsWith("Depthwise") ? window.strides[0] !== window.strides[1] : groups > 1)
  );
}
