/** Joins a depthwise convolution with the 1x1 convolutions before and after it. */

import {
  attach,
  type Builder,
  convolutionOf,
  type Detached,
  detach,
  type Filtering,
  fusedOp,
  hasSoleUser,
  type Instruction,
  inputImage,
  isConstant,
  isDepthwise,
  type Linear,
  type Value,
} from "@tfn/compiler";
import { type SlidingWindow, sizeOf } from "@tfn/core/internal";
import { BOTTLENECK, BOTTLENECK_STACK_FLOATS } from "../commands/dense.ts";
import { lowers } from "../lowering.ts";
import { packFilter, pointwiseProduct } from "./convolution.ts";
import { epilogueFields } from "./product.ts";
import { windowFields } from "./window.ts";

type Step = Linear<Filtering> | undefined;

interface Geometry {
  /** Expand, depthwise and project. */
  readonly steps: readonly (Detached | undefined)[];
  readonly band: number;
  readonly ring: number;
}

/** A smaller image stays in cache anyway. */
const LEAST_FLOATS = 100_000;
/** Each band reads both filters again, so they must stay in cache too. */
const MOST_WEIGHTS = 64 * 1024;
const LEAST_PIXELS_IN_BAND = 48;

export const JOINED = fusedOp<Geometry>("Bottleneck");

export const lowerBottleneck = lowers(JOINED, ({ geometry, inputs, outputs }, emit) => {
  const operands = [...inputs];
  const steps = geometry.steps.map(
    (step) => step && attach(step, operands.splice(0, step.roles.length)),
  );
  const [expand, depthwise, project] = steps as [Step, Linear<Filtering>, Step];
  const [first, second, third] = steps.map((step) => epilogueFields(step ?? {}));
  emit.command(BOTTLENECK, {
    ...third,
    ...windowFields(depthwise.operation.window),
    ...geometry,
    x: inputs[0],
    y: outputs[0],
    inChannels: (expand ?? depthwise).operation.window.channels,
    outChannels: (project ?? depthwise).operation.filters,
    expand: expand && packFilter(emit, expand),
    expandBias: first.bias,
    expandScales: first.scales,
    expandShifts: first.shifts,
    expandLow: first.low,
    expandHigh: first.high,
    expandCurve: first.curve,
    expandSlopes: first.slopes,
    filter: depthwise.weights,
    filterBias: second.bias,
    filterScales: second.scales,
    filterShifts: second.shifts,
    filterLow: second.low,
    filterHigh: second.high,
    filterCurve: second.curve,
    filterSlopes: second.slopes,
    project: project && packFilter(emit, project),
  });
});

function stepOf(value: Value, suits: (operation: Filtering, weights: Value) => unknown): Step {
  const linear = convolutionOf(value);
  return linear && suits(linear.operation, linear.weights) ? linear : undefined;
}

const isPointwise = (operation: Filtering, weights: Value): boolean =>
  pointwiseProduct(operation) !== undefined && isConstant(weights) && weights.size <= MOST_WEIGHTS;

function planLines(window: SlidingWindow, expands: boolean): Omit<Geometry, "steps"> | undefined {
  const { input, output, size, strides, dilations, channels } = window;
  const band = Math.min(Math.ceil(LEAST_PIXELS_IN_BAND / output[1]), output[0]);
  const ring = expands ? (band - 1) * strides[0] + (size[0] - 1) * dilations[0] + 1 : 0;
  const floats = (ring * input[1] + band * output[1]) * channels;
  return floats <= BOTTLENECK_STACK_FLOATS ? { band, ring } : undefined;
}

export function joinBottleneck(
  { outputs }: Instruction,
  build: Builder,
): readonly Value[] | undefined {
  const [y] = outputs;
  const project = stepOf(y, isPointwise);
  if (project && !hasSoleUser(project.x)) return undefined;
  const depthwise = stepOf(project?.x ?? y, isDepthwise);
  if (!depthwise) return undefined;
  const { window } = depthwise.operation;
  if (sizeOf(inputImage(window)) < LEAST_FLOATS) return undefined;
  if (project && project.operation.window.channels !== window.channels) return undefined;

  let expand = hasSoleUser(depthwise.x) ? stepOf(depthwise.x, isPointwise) : undefined;
  if (
    expand?.residual ||
    expand?.operation.filters !== window.channels ||
    !planLines(window, true)
  ) {
    expand = undefined;
  }
  const lines = planLines(window, expand !== undefined);
  if (!lines || !(expand || project)) return undefined;
  // Every step names the first one's input, so that the images between them go unused.
  const { x } = expand ?? depthwise;
  const parts = [expand, depthwise, project].map((step) => step && detach({ ...step, x }));
  const operands = parts.flatMap((part) => part?.[1] ?? []);
  return build.fused(
    JOINED,
    operands,
    { ...lines, steps: parts.map((part) => part?.[0]) },
    outputs,
  );
}
