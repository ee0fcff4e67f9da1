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
import {
  ceilQuotient,
  isAtMost,
  isRoughlyLess,
  plus,
  reachOf,
  type SlidingWindow,
  sizeOf,
  smaller,
  times,
} from "@tfn/core/internal";
import { BOTTLENECK, BOTTLENECK_STACK_FLOATS } from "../commands/dense.ts";
import { lowers } from "../lowering.ts";
import { packFilter, pointwiseProduct } from "./convolution.ts";
import { epilogueFields } from "./product.ts";
import { windowFields } from "./window.ts";

type Step = Linear<Filtering> | undefined;

export interface Bottleneck {
  /** Expand, depthwise and project. */
  readonly steps: readonly (Detached | undefined)[];
  /** How many lines of the depthwise result are made at a time. */
  readonly band: number;
  /** How many expanded lines lie under them. */
  readonly ring: number;
}

/** A smaller image stays in cache anyway. */
const LEAST_FLOATS = 100_000;
/** Each band reads both filters again, so they must stay in cache too. */
const MOST_WEIGHTS = 64 * 1024;
const LEAST_PIXELS_IN_BAND = 48;

export const JOINED = fusedOp<Bottleneck>("Bottleneck");

export const lowerBottleneck = lowers(JOINED, ({ geometry, inputs, outputs }, emit) => {
  const operands = [...inputs];
  const steps = geometry.steps.map(
    (step) => step && attach(step, operands.splice(0, step.roles.length)),
  );
  const [expand, depthwise, project] = steps as [Step, Linear<Filtering>, Step];
  const [expanded, filtered, projected] = steps.map((step) => epilogueFields(step ?? {}));
  emit.command(BOTTLENECK, {
    ...projected,
    ...windowFields(depthwise.operation.window),
    ...geometry,
    x: inputs[0],
    y: outputs[0],
    inChannels: (expand ?? depthwise).operation.window.channels,
    outChannels: (project ?? depthwise).operation.filters,
    expand: expand && packFilter(emit, expand),
    expandBias: expanded.bias,
    expandScales: expanded.scales,
    expandShifts: expanded.shifts,
    expandLow: expanded.low,
    expandHigh: expanded.high,
    expandCurve: expanded.curve,
    expandSlopes: expanded.slopes,
    filter: depthwise.weights,
    filterBias: filtered.bias,
    filterScales: filtered.scales,
    filterShifts: filtered.shifts,
    filterLow: filtered.low,
    filterHigh: filtered.high,
    filterCurve: filtered.curve,
    filterSlopes: filtered.slopes,
    project: project && packFilter(emit, project),
  });
});

function stepOf(value: Value, suits: (operation: Filtering, weights: Value) => unknown): Step {
  const linear = convolutionOf(value);
  return linear && suits(linear.operation, linear.weights) ? linear : undefined;
}

const isPointwise = (operation: Filtering, weights: Value): boolean =>
  pointwiseProduct(operation) !== undefined &&
  isConstant(weights) &&
  isAtMost(weights.size, MOST_WEIGHTS);

function planLines(window: SlidingWindow, expands: boolean): Omit<Bottleneck, "steps"> | undefined {
  const { input, output, size, strides, dilations, channels } = window;
  const [, inputWidth] = input;
  const [outputHeight, outputWidth] = output;
  const windowHeight = reachOf(size[0], 1, dilations[0]);
  const band = smaller(ceilQuotient(LEAST_PIXELS_IN_BAND, outputWidth), outputHeight);
  const ring = expands ? reachOf(band, windowHeight, strides[0]) : 0;
  const floats = times(plus(times(ring, inputWidth), times(band, outputWidth)), channels);
  return isAtMost(floats, BOTTLENECK_STACK_FLOATS) ? { band, ring } : undefined;
}

/** The 1x1 convolution that feeds only `depthwise`, if its lines fit on the stack. */
function expansionBefore({ x, operation: { window } }: Linear<Filtering>): Step {
  const expand = hasSoleUser(x) ? stepOf(x, isPointwise) : undefined;
  if (!expand || expand.residual || expand.operation.filters !== window.channels) return undefined;
  return planLines(window, true) ? expand : undefined;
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
  if (isRoughlyLess(sizeOf(inputImage(window)), LEAST_FLOATS)) return undefined;
  if (project && project.operation.window.channels !== window.channels) return undefined;

  const expand = expansionBefore(depthwise);
  const lines = planLines(window, expand !== undefined);
  if (!lines || !(expand || project)) return undefined;
  // Every step names the first one's input, so that the images between them go unused.
  const { x } = expand ?? depthwise;
  const steps: (Detached | undefined)[] = [];
  const operands: Value[] = [];
  for (const step of [expand, depthwise, project]) {
    const [detached, own = []] = step ? detach({ ...step, x }) : [];
    steps.push(detached);
    operands.push(...own);
  }
  return build.fused(JOINED, operands, { ...lines, steps }, outputs);
}
