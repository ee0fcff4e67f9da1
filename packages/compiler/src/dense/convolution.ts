/** Brings every kind of convolution, and its gradients, to the forms that have kernels. */
import { type Convolution, sizeOf, type WindowAttrs } from "@tfn/core/internal";
import { CONV_FILTER_GRAD, DEPTHWISE_FILTER_GRAD, GENERIC_CONV } from "../commands/dense.ts";
import { type Builder, fusedOp, type Instruction, type Value } from "../ir.ts";
import { broadcast, filled, integers, reshape } from "../values.ts";
import { isDepthwise } from "./emit-convolution.ts";
import { buildLinear } from "./linear.ts";
import {
  fromChannelsLast,
  inputImage,
  outputImageOf,
  toChannelsLast,
  windowFields,
} from "./window.ts";

type Geometry = Omit<Convolution, "shapes">;
type Call = Instruction<Convolution, WindowAttrs>;

/** A depthwise convolution with a multiplier is one without, over repeated channels. */
function withoutMultiplier({ window, filters, groups }: Geometry): [Geometry, repeats: number] {
  const widened = { window: { ...window, channels: filters }, filters, groups: filters };
  return groups > 1 && groups === window.channels && isDepthwise(widened)
    ? [widened, filters / groups]
    : [{ window, filters, groups }, 1];
}

const repeatChannels = (build: Builder, x: Value, repeats: number): Value =>
  repeats === 1 ? x : broadcast(build, reshape(build, x, [x.size, 1]), [x.size, repeats]);

const orZeros =
  (buildResult: (call: Call, build: Builder) => Value) =>
  (call: Call, build: Builder): Value =>
    call.inputs.some(({ size }) => size === 0)
      ? filled(build, 0, call.outputs[0].shape, call.outputs[0].dtype)
      : buildResult(call, build);

export const buildConvolution = orZeros(({ inputs: [image, weights], geometry, attrs }, build) => {
  const [operation, repeats] = withoutMultiplier(geometry);
  const x = repeatChannels(build, toChannelsLast(build, image, attrs), repeats);
  const shape = outputImageOf(geometry.window, geometry.filters);
  const y = buildLinear(build, { operation: { ...operation, kind: "forward" }, x, weights, shape });
  return fromChannelsLast(build, y, attrs);
});

export const buildInputGradient = orZeros(({ inputs: [, weights, dy], geometry, attrs }, build) => {
  const [operation, repeats] = withoutMultiplier(geometry);
  const image = inputImage(geometry.window);
  let dx = buildLinear(build, {
    operation: { ...operation, kind: "transposed" },
    x: toChannelsLast(build, dy, attrs),
    weights,
    shape: repeats > 1 ? [...image, repeats] : image,
  });
  if (repeats > 1) [dx] = build.op("Sum", [dx, integers(build, [-1])]);
  return fromChannelsLast(build, dx, attrs);
});

/** A small filter is too little to share out, so threads take runs of pixels instead. */
const MOST_PARTIAL_FLOATS = 1 << 18;
const LEAST_PIXELS_IN_PART = 512;
const MOST_PARTS = 16;

const FILTER_GRADIENT = fusedOp(
  "FilterGradient",
  ({ geometry, inputs: [x, dy], outputs: [y] }: Instruction<Geometry>, emit) => {
    const { window, filters, groups } = geometry;
    const fields = { ...windowFields(window), y, filters, groups };
    if (y.dtype !== "float32") {
      emit.command(GENERIC_CONV, { ...fields, a: x, b: dy, dtype: y.dtype, result: "filter" });
      return;
    }
    const pixels = window.images * sizeOf(window.output);
    const most = Math.min(pixels / LEAST_PIXELS_IN_PART, MOST_PARTIAL_FLOATS / y.size, MOST_PARTS);
    const parts = 2 ** Math.floor(Math.log2(Math.max(most, 1)));
    const partials = parts > 1 ? emit.temporary(y.dtype, [parts, y.size]) : y;
    const split = { ...fields, x, dy, parts, partials };
    if (isDepthwise(geometry)) emit.command(DEPTHWISE_FILTER_GRAD, split);
    else emit.command(CONV_FILTER_GRAD, split);
  },
);

export const buildFilterGradient = orZeros(({ inputs, outputs, geometry, attrs }, build) => {
  const [operation, repeats] = withoutMultiplier(geometry);
  const [x, dy] = [inputs[0], inputs[2]].map((image) => toChannelsLast(build, image, attrs));
  const operands = [repeatChannels(build, x, repeats), dy];
  return build.fused(FILTER_GRADIENT, operands, operation, outputs)[0];
});
