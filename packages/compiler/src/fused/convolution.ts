/** Brings every kind of convolution, and its gradients, to a Linear or a FilterGradient. */
import {
  asAxisSize,
  type Convolution,
  isLess,
  quotient,
  sameSize,
  type WindowAttrs,
} from "@tfn/core/internal";
import { type Builder, fusedOp, type Instruction, type Value } from "../ir/ir.ts";
import { broadcast, filled, integers, reshape } from "../ir/values.ts";
import { fromChannelsLast, inputImage, outputImageOf, toChannelsLast } from "./images.ts";
import { buildLinear, isDepthwise } from "./linear.ts";

type Geometry = Omit<Convolution, "shapes">;
type Call = Instruction<Convolution, WindowAttrs>;

/** A depthwise convolution with a multiplier is one without, over repeated channels. */
function withoutMultiplier({ window, filters, groups }: Geometry): [Geometry, repeats: number] {
  const widened = { window: { ...window, channels: filters }, filters, groups: filters };
  return isLess(1, groups) && sameSize(groups, window.channels) && isDepthwise(widened)
    ? [widened, asAxisSize(quotient(filters, groups))]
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

/** The inputs are the image and the gradient of the result. */
export const FILTER_GRADIENT = fusedOp<Geometry>("FilterGradient");

export const buildFilterGradient = orZeros(({ inputs, outputs, geometry, attrs }, build) => {
  const [operation, repeats] = withoutMultiplier(geometry);
  const [x, dy] = [inputs[0], inputs[2]].map((image) => toChannelsLast(build, image, attrs));
  const operands = [repeatChannels(build, x, repeats), dy];
  return build.fused(FILTER_GRADIENT, operands, operation, outputs)[0];
});
