import { add, type Shape, type Tensor } from "@tfn/core";
import { invalid, sameSize } from "@tfn/core/internal";
import {
  activationOf,
  activationOption,
  addBias,
  addConfigured,
  biasOptions,
  builtin,
  exactRank,
  kernelOptions,
  weightOptions,
} from "../define.ts";
import { differs } from "../differences.ts";
import type { Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { type DataFormat, repeated, withChannelsLast, withMergedAxes } from "../math.ts";
import {
  type ConfigOf,
  count,
  dataFormat,
  oneOf,
  optional,
  type PerAxis,
  perAxis,
} from "../options.ts";
import type { CallArgs, SymbolicTensor } from "../symbolic-tensor.ts";
import { convolve, convolveDepthwise, convolveTransposed, plainWindow } from "./convolve.ts";
import { biasAdd } from "./core.ts";
import { addFactors, loraOptions, loraTraits, writeLora } from "./lora.ts";
import { zeroPadding1d } from "./reshaping.ts";
import { once, twinOf, withWeightsOf } from "./stand-in.ts";

export const windowOptions = (rank: number) => ({
  kernelSize: perAxis(rank),
  strides: perAxis(rank, 1),
  padding: oneOf("valid", "same"),
  dataFormat,
  dilationRate: perAxis(rank, 1),
});

const commonOptions = (rank: number) => ({
  ...windowOptions(rank),
  activation: activationOption("linear"),
  ...biasOptions,
});

const depthwiseOptions = (rank: number) => ({
  ...commonOptions(rank),
  depthMultiplier: count(1),
  ...weightOptions("depthwise", "glorot_uniform"),
});

/** Only a sequence has a past. */
const paddingOption = (rank: number) =>
  rank === 1
    ? oneOf("valid", "same", "causal")
    : oneOf<"valid" | "same" | "causal">("valid", "same");

/** Keras 2's other convolutions inherit these from its plain one, and never use them. */
const INHERITED = ["groups", "kernelInitializer", "kernelRegularizer", "kernelConstraint"];

/** `rank` counts the spatial axes. */
export const channelsOf = (shape: Shape, format: DataFormat, rank: number): number =>
  shape[shape.length - 1 - (format === "channels_first" ? rank : 0)];

type Common = Pick<
  ConfigOf<ReturnType<typeof commonOptions>>,
  "dataFormat" | "useBias" | "kernelSize"
>;

/** Adds the bias and the activation to a convolution. */
function complete(
  layer: Layer<Common>,
  inputChannels: number,
  outputChannels: number,
  convolution: (x: Tensor, training: boolean) => Tensor,
  addTo = biasAdd,
): Forward {
  const format = layer.config.dataFormat;
  const rank = layer.config.kernelSize.length;
  const bias = addBias(layer, [outputChannels]);
  const activate = activationOf(layer);
  return ([x], { training }) => {
    if (!sameSize(channelsOf(x.shape, format, rank), inputChannels))
      invalid(`was built for ${inputChannels} channels.`);
    return activate(
      withMergedAxes(x, x.rank - rank - 1, (batch) =>
        withChannelsLast(format, batch, (last) => addTo(convolution(last, training), bias)),
      ),
    );
  };
}

const conv = (rank: number) =>
  builtin(
    `Conv${rank}D`,
    {
      filters: count(),
      ...commonOptions(rank),
      padding: paddingOption(rank),
      groups: count(1),
      ...kernelOptions,
      ...loraOptions,
    },
    {
      // Keras takes any further axes at the front as part of the batch.
      ranks: [rank + 2, Infinity],
      ...loraTraits,
      file: { write: writeLora },
      build(layer, [shape]) {
        const { config } = layer;
        const { filters, groups, kernelSize } = config;
        const channels = channelsOf(shape, config.dataFormat, rank);
        if (channels > 0 && (channels % groups || filters % groups)) {
          invalid(
            `groups (${groups}) must divide the channels (${channels}) and the filters (${filters}).`,
          );
        }
        addConfigured(layer, "kernel", [...kernelSize, Math.floor(channels / groups), filters]);
        // libtensorflow fuses BiasAdd into a convolution that then refuses groups.
        const addTo =
          groups > 1 ? (x: Tensor, bias?: Tensor) => (bias ? add(x, bias) : x) : biasAdd;
        const forward = complete(
          layer,
          channels,
          filters,
          (x, training) => convolve(x, kernel(), config, training),
          addTo,
        );
        // In Keras's order, the factors come after the bias.
        const kernel = addFactors(layer);
        return forward;
      },
    },
  );

/**
 * Convolves sequences, `[batch, steps, channels]`, with `filters` learned kernels of `kernelSize`.
 */
export const conv1d = conv(1);
/**
 * Convolves images, `[batch, height, width, channels]`, with `filters` learned kernels of
 * `kernelSize`.
 */
export const conv2d = conv(2);
/**
 * Convolves volumes, `[batch, depth, height, width, channels]`, with `filters` learned kernels of
 * `kernelSize`.
 */
export const conv3d = conv(3);

const convTranspose = (rank: number) =>
  builtin(
    `Conv${rank}DTranspose`,
    {
      filters: count(),
      ...commonOptions(rank),
      outputPadding: optional<PerAxis>(),
      ...kernelOptions,
    },
    {
      ranks: exactRank(rank + 2),
      file: { harmless: ["groups"] },
      build(layer, [shape]) {
        const { config } = layer;
        const { filters, kernelSize, outputPadding } = config;
        const channels = channelsOf(shape, config.dataFormat, rank);
        const kernel = addConfigured(layer, "kernel", [...kernelSize, filters, channels]);
        const extra =
          typeof outputPadding === "number" ? repeated(rank, outputPadding) : outputPadding;
        return complete(layer, channels, filters, (x, training) =>
          convolveTransposed(x, kernel, config, extra, training),
        );
      },
    },
  );

/** The transpose of a convolution of sequences, which enlarges them by `strides`. */
export const conv1dTranspose = convTranspose(1);
/** The transpose of a convolution of images, which enlarges them by `strides`. */
export const conv2dTranspose = convTranspose(2);
/** The transpose of a convolution of volumes, which enlarges them by `strides`. */
export const conv3dTranspose = convTranspose(3);

const depthwiseConv = (rank: number) =>
  builtin(`DepthwiseConv${rank}D`, depthwiseOptions(rank), {
    ranks: exactRank(rank + 2),
    file: {
      harmless: [...INHERITED, "filters"],
      read: (options, writer) =>
        differs(writer, "ignoresDepthwiseDilation") ? { ...options, dilationRate: 1 } : options,
    },
    build(layer, [shape]) {
      const { config } = layer;
      const { kernelSize, depthMultiplier } = config;
      const channels = channelsOf(shape, config.dataFormat, rank);
      const kernel = addConfigured(
        layer,
        "kernel",
        [...kernelSize, channels, depthMultiplier],
        "depthwise",
      );
      return complete(layer, channels, channels * depthMultiplier, (x) =>
        convolveDepthwise(x, kernel, config),
      );
    },
  });

/** Convolves each channel of sequences by itself, with `depthMultiplier` kernels. */
export const depthwiseConv1d = depthwiseConv(1);
/** Convolves each channel of images by itself, with `depthMultiplier` kernels. */
export const depthwiseConv2d = depthwiseConv(2);

/** Keras 3's separable convolution cannot be causal, so it gets its padding as a layer. */
function padAndConvolve(
  layer: Layer<Common & { dilationRate: number[] }>,
  x: SymbolicTensor,
  args: CallArgs,
): SymbolicTensor[] {
  const { config, name } = layer;
  const reach = (config.kernelSize[0] - 1) * config.dilationRate[0];
  const pad = once(layer, "padding", () =>
    zeroPadding1d({ name: `${name}_padding`, padding: [reach, 0], dataFormat: config.dataFormat }),
  );
  const valid = once(layer, "valid", () =>
    withWeightsOf(layer, twinOf(layer, separableConv1d, { ...config, padding: "valid" })),
  );
  return [valid.apply(pad.apply(x), args)];
}

const separableConv = (rank: number) =>
  builtin(
    `SeparableConv${rank}D`,
    {
      filters: count(),
      ...depthwiseOptions(rank),
      padding: paddingOption(rank),
      ...weightOptions("pointwise", "glorot_uniform"),
    },
    {
      ranks: exactRank(rank + 2),
      file: {
        harmless: INHERITED,
        rewrite: (layer, [x], args) =>
          layer.config.padding === "causal" ? padAndConvolve(layer, x, args) : undefined,
        write: ({ config }) => (config.padding === "causal" ? "its padding is causal" : config),
      },
      build(layer, [shape]) {
        const { config } = layer;
        const { filters, kernelSize, depthMultiplier } = config;
        const channels = channelsOf(shape, config.dataFormat, rank);
        const spread = [...kernelSize, channels, depthMultiplier];
        const mixed = [...repeated(rank, 1), channels * depthMultiplier, filters];
        const depthwise = addConfigured(layer, "depthwise_kernel", spread, "depthwise");
        const pointwise = addConfigured(layer, "pointwise_kernel", mixed, "pointwise");
        return complete(layer, channels, filters, (x) =>
          convolve(
            convolveDepthwise(x, depthwise, config),
            pointwise,
            plainWindow(rank, "valid"),
            false,
          ),
        );
      },
    },
  );

/** A depthwise convolution of sequences, then a pointwise one to `filters` channels. */
export const separableConv1d = separableConv(1);
/** A depthwise convolution of images, then a pointwise one to `filters` channels. */
export const separableConv2d = separableConv(2);
