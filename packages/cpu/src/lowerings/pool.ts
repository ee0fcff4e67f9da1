/** float32 has kernels of its own. The rest is built on the position of each window's maximum. */

import {
  type Builder,
  buildLinear,
  builtBy,
  cast,
  FLOAT_POOL,
  filled,
  fromChannelsLast,
  fusedOp,
  type Instruction,
  inputImage,
  isNotHalf,
  type Lowering,
  type Lowerings,
  outputImageOf,
  reshape,
  scalar,
  toChannelsLast,
  type Value,
} from "@tfn/compiler";
import type { DType, Shape } from "@tfn/core";
import {
  DTYPES,
  forOps,
  hostOrSizes,
  isHalf,
  isInteger,
  type Pooling,
  type SlidingWindow,
  sizeOf,
  type WindowAttrs,
} from "@tfn/core/internal";
import { POOL, POOL_GRAD, WINDOW_ARG_MAX } from "../commands/dense.ts";
import { windowFields } from "../dense/window.ts";
import { lowering, lowers } from "../lowering.ts";

type Call = Instruction<Pooling, WindowAttrs & { readonly include_batch_in_index?: boolean }>;

const FLOAT_POOL_GRADIENT = fusedOp<{ window: SlidingWindow; tieWidth: number }>("PoolGradient");

interface ArgMaxGeometry {
  readonly window: SlidingWindow;
  readonly indexesFilter: boolean;
  readonly startsLowest: boolean;
  readonly sumDtype: DType;
}

const ARG_MAX = fusedOp<ArgMaxGeometry>("WindowArgMax");

export const fusedPoolLowerings = [
  lowers(FLOAT_POOL, ({ geometry, inputs: [x], outputs: [y] }, emit) =>
    emit.command(POOL, { ...geometry, ...windowFields(geometry.window), x, y }),
  ),
  lowers(
    FLOAT_POOL_GRADIENT,
    ({ geometry: { window, tieWidth }, inputs: [dy, x], outputs: [dx] }, emit) =>
      emit.command(POOL_GRAD, { ...windowFields(window), x, dy, dx, tieWidth }),
  ),
  lowers(ARG_MAX, ({ geometry, inputs: [x, filter], outputs: [y, index] }, emit) => {
    const fields = { ...geometry, ...windowFields(geometry.window) };
    emit.command(WINDOW_ARG_MAX, { ...fields, x, filter, y, index, dtype: y.dtype });
  }),
];

const widened = (dtype: DType): DType => (isHalf(dtype) ? "float32" : dtype);

/** The largest value in each window of x, or of x + filter, and its flat position. */
function argMax(
  build: Builder,
  operands: readonly Value[],
  window: SlidingWindow,
  {
    indexesFilter = false,
    startsLowest = operands.length > 1,
  }: { indexesFilter?: boolean; startsLowest?: boolean } = {},
): readonly Value[] {
  const { dtype } = operands[0];
  const wide = isInteger(dtype) ? (`${DTYPES[dtype].kind}64` as DType) : widened(dtype);
  const shape = outputImageOf(window);
  const inputs = operands.map((operand) => cast(build, operand, wide));
  const [largest, index] = build.fused(
    ARG_MAX,
    inputs,
    { window, indexesFilter, startsLowest, sumDtype: dtype },
    [
      { dtype: wide, shape },
      { dtype: "int64", shape },
    ],
  );
  return [cast(build, largest, dtype), index];
}

/** Adds each of `dy` to its flat position in zeros of `shape`. */
function scatter(build: Builder, dy: Value, index: Value, shape: Shape): Value {
  const [positions, updates] = [reshape(build, index, [dy.size, 1]), reshape(build, dy, [dy.size])];
  const size = build.literal(hostOrSizes([sizeOf(shape)], undefined, index.dtype));
  return reshape(build, build.op("ScatterNd", [positions, updates, size])[0], shape);
}

/** float64 averages are sums by a filter of ones, over the same sums of an image of ones. */
function average(build: Builder, x: Value, window: SlidingWindow, isGradient: boolean): Value {
  const { channels } = window;
  const weights = filled(build, 1, [sizeOf(window.size), channels], x.dtype);
  const sum = (image: Value, kind: "forward" | "transposed"): Value =>
    buildLinear(build, {
      operation: { kind, window, filters: channels, groups: channels },
      x: image,
      weights,
      shape: kind === "forward" ? outputImageOf(window) : inputImage(window),
    });
  const counts = sum(filled(build, 1, inputImage(window), x.dtype), "forward");
  const [shares] = build.op("RealDiv", [isGradient ? x : sum(x, "forward"), counts]);
  return isGradient ? sum(shares, "transposed") : shares;
}

/** `buildResult` sees the image inputs with their channels last. */
const onImages = (
  buildResult: (images: readonly Value[], window: SlidingWindow, build: Builder) => Value,
): Lowering =>
  builtBy(({ inputs, outputs: [y], geometry, attrs }: Call, build) => {
    const images = inputs.map((x) => (x.shape.length > 3 ? toChannelsLast(build, x, attrs) : x));
    if (images.some(({ size }) => size === 0)) return filled(build, 0, y.shape, y.dtype);
    const result = buildResult(images, geometry.window, build);
    return reshape(build, fromChannelsLast(build, result, attrs), y.shape);
  });

const pool = (isAverage: boolean): Lowering =>
  onImages(([x], window, build) => {
    const { dtype } = x;
    if (dtype !== "float32") {
      return isAverage
        ? average(build, x, window, false)
        : argMax(build, [x], window, { startsLowest: true })[0];
    }
    const geometry = { window, average: isAverage, padsWithZero: false };
    return build.fused(FLOAT_POOL, [x], geometry, [{ dtype, shape: outputImageOf(window) }])[0];
  });

const floatGradient = (
  build: Builder,
  inputs: Value[],
  window: SlidingWindow,
  tieWidth = 0,
): Value =>
  build.fused(FLOAT_POOL_GRADIENT, inputs, { window, tieWidth }, [
    { dtype: "float32", shape: inputImage(window) },
  ])[0];

const maxGradient = (tieWidth: number): Lowering =>
  onImages(([x, , dy], window, build) =>
    x.dtype === "float32"
      ? floatGradient(build, [dy, x], window, tieWidth)
      : scatter(build, dy, argMax(build, [x], window)[1], x.shape),
  );

const dilationGradient = (by: 0 | 1): Lowering =>
  onImages((inputs, window, build) => {
    const [, index] = argMax(build, inputs.slice(0, 2), window, { indexesFilter: by === 1 });
    const { shape, dtype } = inputs[by];
    const dy = cast(build, inputs[2], widened(dtype));
    return cast(build, scatter(build, dy, index, shape), dtype);
  });

/** Where each image starts, for positions that count from the start of their own image. */
function imageStarts(build: Builder, { inputs: [x], attrs }: Call): Value {
  const [images, ...image] = x.shape;
  const step = attrs.include_batch_in_index ? 0 : sizeOf(image);
  const bounds = [0, images, 1].map((bound) => scalar(build, bound, "int64"));
  const [starts] = build.op("Mul", [...build.op("Range", bounds), scalar(build, step, "int64")]);
  return reshape(build, starts, [images, 1, 1, 1]);
}

const averageGradient = onImages(([, dy], window, build) =>
  dy.dtype === "float32" ? floatGradient(build, [dy], window) : average(build, dy, window, true),
);

export const poolLowerings: Lowerings = {
  ...forOps("AvgPool AvgPool3D", pool(true)),
  ...forOps("MaxPool MaxPoolV2 MaxPool3D", pool(false)),
  ...forOps("AvgPoolGrad AvgPool3DGrad", averageGradient),
  ...forOps("MaxPoolGrad MaxPoolGradV2", maxGradient(0)),
  // In three dimensions TensorFlow gives the gradient to every value this near the maximum.
  MaxPool3DGrad: maxGradient(1e-5),
  ...forOps(
    "MaxPoolGradGrad MaxPoolGradGradV2 MaxPool3DGradGrad",
    onImages(([x, , gradient], window, build) => {
      const [largest, index] = argMax(build, [x], window, { startsLowest: true });
      const at = (image: Value): Value =>
        build.op("Gather", [reshape(build, image, [image.size]), index])[0];
      // A window of nothing but NaN and -Infinity has no largest value, and so gives zero.
      const [isFound] = build.op("Equal", [at(x), largest]);
      return build.op("SelectV2", [isFound, at(gradient), scalar(build, 0, x.dtype)])[0];
    }),
  ),
  MaxPoolWithArgmax: lowering(
    (call: Call, emit) => {
      const [largest, index] = argMax(emit, call.inputs, call.geometry.window);
      const [position] = emit.op("Sub", [index, imageStarts(emit, call)]);
      emit.alias(call.outputs[0], largest);
      emit.alias(call.outputs[1], cast(emit, position, call.outputs[1].dtype));
    },
    { supports: isNotHalf },
  ),
  MaxPoolGradWithArgmax: builtBy((call: Call, build) => {
    const [x, dy, position] = call.inputs;
    const [index] = build.op("AddV2", [cast(build, position, "int64"), imageStarts(build, call)]);
    return scatter(build, dy, index, x.shape);
  }),
  Dilation2D: onImages((inputs, window, build) => argMax(build, inputs, window)[0]),
  // These take halves as they are, because rounding decides where the maximum lies.
  Dilation2DBackpropInput: { lower: dilationGradient(0).lower },
  Dilation2DBackpropFilter: { lower: dilationGradient(1).lower },
};
