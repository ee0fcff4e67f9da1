/** The steps of recurrent layers. Called alone, a cell takes [x, ...states] and gives [output, ...states]. */
import { add, cast, concat, fill, type Shape, type Tensor } from "@tfn/core";
import { invalid, specOf } from "@tfn/core/internal";
import { isElementwise } from "../activations.ts";
import type { Cell, Step } from "../cell.ts";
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
import { differs, type Writer } from "../differences.ts";
import { type Initializer, initialize } from "../initializers.ts";
import type { Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { range, withChannelsLast, withMergedAxes } from "../math.ts";
import { type ConfigOf, count, fraction, optional, required, type Schema } from "../options.ts";
import { dropper } from "../random.ts";
import { type CallArgs, LayerNode, type SymbolicTensor } from "../symbolic-tensor.ts";
import { channelsOf, windowOptions } from "./convolution.ts";
import { convolve, plainWindow, type Window } from "./convolve.ts";
import { biasAdd } from "./core.ts";
import { without } from "./fields.ts";
import {
  type Gating,
  gruRecurrence,
  type Kernels,
  lstmRecurrence,
  type Masks,
  type Product,
  type Recurrence,
  simpleRecurrence,
  throughMasks,
  updateLstm,
} from "./recurrences.ts";

const sharedOptions = {
  activation: activationOption("tanh"),
  ...kernelOptions,
  ...weightOptions("recurrent", "orthogonal"),
  ...biasOptions,
  dropout: fraction(0),
  recurrentDropout: fraction(0),
  seed: optional<number>(),
};
const gatedOptions = { ...sharedOptions, recurrentActivation: activationOption("sigmoid") };
const lstmShared = { ...gatedOptions, unitForgetBias: true };

export const simpleRNNOptions = { units: count(), ...sharedOptions };
/** With 1, as with any `recurrentDropout`, each gate has dropout masks of its own. */
const implementation = 2;
export const gruOptions = { units: count(), ...gatedOptions, resetAfter: true, implementation };
export const lstmOptions = { units: count(), ...lstmShared, implementation };
export const convLstmOptions = (rank: number) => ({
  filters: count(),
  ...windowOptions(rank),
  ...lstmShared,
});

export const zeroStates = (cell: Cell, projected: readonly number[], like: Tensor): Tensor[] =>
  cell.stateSizes(projected).map((sizes) => fill(sizes, 0, like.dtype));

function forwardOf(cell: Cell): Forward {
  const forward: Forward = ([x, ...given], { training }) => {
    const projected = cell.projector(x.shape, training)(x);
    const states = given.length > 0 ? given : zeroStates(cell, projected.shape, projected);
    const next = cell.stepper(states, training)(projected, states);
    return [next[cell.outputState], ...next];
  };
  return Object.assign(forward, { cell });
}

function cellOf(
  layer: Layer<ConfigOf<typeof sharedOptions>>,
  maskCount: number,
  recurrence: Recurrence,
): Forward {
  const { dropout, recurrentDropout } = layer.config;
  const drop = dropper(layer);
  const masksFor = (sizes: readonly number[], rate: number, training: boolean): Masks =>
    range(0, training && rate > 0 ? maskCount : 0).map(() =>
      drop(fill(sizes, 1, layer.dtype), rate, true),
    );
  return forwardOf({
    outputState: 0,
    stateSizes: recurrence.stateSizes,
    projector(sizes, training) {
      const project = recurrence.projector(masksFor(sizes, dropout, training), training);
      return (x) => project(cast(x, layer.dtype));
    },
    stepper: ([first], training) =>
      recurrence.stepper(masksFor(first.shape, recurrentDropout, training)),
  });
}

function maskCountOf(
  layer: Layer<{ recurrentDropout: number; implementation: number }>,
  gates: number,
): number {
  const isByGate = layer.config.recurrentDropout > 0 || layer.config.implementation === 1;
  return isByGate && !layer.differs("dropsGatesAlike") ? gates : 1;
}

export const addKernels = (
  layer: Layer,
  window: Shape,
  inputs: number,
  units: number,
  gates: number,
): Tensor[] => [
  addConfigured(layer, "kernel", [...window, inputs, gates * units]),
  addConfigured(layer, "recurrent_kernel", [...window, units, gates * units], "recurrent"),
];

const gatingOf = (layer: Layer): Gating => ({
  activate: activationOf(layer),
  gate: activationOf(layer, "recurrentActivation"),
});

/** What the cells' files have in common with their loops'. */
export const cellFile = {
  harmless: ["implementation", "enableCachingDevice"],
  read: (options: Schema, writer: Writer, className: string): Schema =>
    className.startsWith("GRU") && differs(writer, "gruResetsBefore")
      ? { ...options, resetAfter: options.resetAfter ?? false }
      : options,
  /** Keras 3 takes an implementation, but does not write one. */
  write: ({ config }: Layer<Schema>): Schema =>
    config.implementation === 1 ? config : without(config, "implementation"),
};

/** Keras's cells take their states as an argument of their own, and a stack a list for each cell. */
function withStatesApart(
  layer: Layer,
  inputs: readonly SymbolicTensor[],
  args: CallArgs,
): readonly SymbolicTensor[] | string {
  const [x, ...given] = inputs;
  if (given.length === 0) return "it is called without states";
  const counts = layer.build([x.shape]).cell?.stateCounts;
  const operands = [x, counts?.map((count) => given.splice(0, count)) ?? given];
  return new LayerNode(layer, inputs, { ...args, operands }, layer.outputTypes(inputs, args))
    .outputs;
}

const cellTraits = {
  ranks: exactRank(2),
  parameters: ["inputs", "states", "training"],
  file: { ...cellFile, rewrite: withStatesApart },
};

/** One step of `simpleRNN`. It takes `[x, state]`, and gives `[output, state]`. */
export const simpleRNNCell = builtin("SimpleRNNCell", simpleRNNOptions, {
  ...cellTraits,
  build(layer, [[, inputs]]) {
    const { units } = layer.config;
    const [kernel, recurrent] = addKernels(layer, [], inputs, units, 1);
    const kernels = { kernel, recurrent, bias: addBias(layer, [units]) };
    return cellOf(layer, 1, simpleRecurrence(kernels, activationOf(layer)));
  },
});

/** One step of `gru`. It takes `[x, state]`, and gives `[output, state]`. */
export const gruCell = builtin("GRUCell", gruOptions, {
  ...cellTraits,
  build(layer, [[, inputs]]) {
    const { units, resetAfter, recurrentActivation } = layer.config;
    const [kernel, recurrent] = addKernels(layer, [], inputs, units, 3);
    const bias = addBias(layer, resetAfter ? [2, 3 * units] : [3 * units]);
    const recurrence = gruRecurrence(units, () => ({ kernel, recurrent, bias }), {
      ...gatingOf(layer),
      resetAfter,
      isElementwise: isElementwise(recurrentActivation),
    });
    return cellOf(layer, maskCountOf(layer, 3), recurrence);
  },
});

/** Starts the forget gate open, if the layer says so. It has `before` gates before it, and two after. */
export function forgetfulBias(
  { config, dtype }: Layer<{ unitForgetBias: boolean; biasInitializer: Initializer }>,
  units: number,
  before: number,
): Initializer {
  if (!config.unitForgetBias) return config.biasInitializer;
  const usual = (gates: number): Tensor =>
    initialize(config.biasInitializer, specOf(dtype, [gates * units]));
  return () => concat([usual(before), fill([units], 1, dtype), usual(2)], 0);
}

function addLstmKernels(
  layer: Layer<ConfigOf<typeof lstmShared>>,
  window: Shape,
  inputs: number,
  units: number,
): Kernels {
  const [kernel, recurrent] = addKernels(layer, window, inputs, units, 4);
  const initializer = forgetfulBias(layer, units, 1);
  const bias = layer.config.useBias
    ? addConfigured(layer, "bias", [4 * units], "bias", { initializer })
    : undefined;
  return { kernel, recurrent, bias };
}

/** One step of `lstm`. It takes `[x, h, c]`, and gives `[output, h, c]`. */
export const lstmCell = builtin("LSTMCell", lstmOptions, {
  ...cellTraits,
  build(layer, [[, inputs]]) {
    const { units } = layer.config;
    const kernels = addLstmKernels(layer, [], inputs, units);
    const recurrence = lstmRecurrence(units, () => kernels, gatingOf(layer));
    return cellOf(layer, maskCountOf(layer, 4), recurrence);
  },
});

export const convLstmCell = (rank: number) =>
  builtin("ConvLSTMCell", convLstmOptions(rank), {
    build(layer, [shape]) {
      const { config } = layer;
      const { filters, kernelSize, dataFormat } = config;
      const channels = channelsOf(shape, dataFormat, rank);
      const { kernel, recurrent, bias } = addLstmKernels(layer, kernelSize, channels, filters);
      const gating = gatingOf(layer);
      // From the end, so that it holds for one step and for all.
      const axis = dataFormat === "channels_first" ? -1 - rank : -1;
      const convolution =
        (window: Window, training: boolean): Product =>
        (steps, weights, added) =>
          withMergedAxes(steps, steps.rank - rank - 1, (frames) =>
            withChannelsLast(dataFormat, frames, (x) =>
              biasAdd(convolve(x, weights, window, training), added),
            ),
          );
      const recall = convolution(plainWindow(rank, "same"), false);
      return cellOf(layer, 4, {
        stateSizes: (projected) => [0, 1].map(() => projected.with(axis, filters)),
        projector: (masks, training) =>
          throughMasks(convolution(config, training), masks, kernel, bias, axis),
        stepper(masks) {
          const recalled = throughMasks(recall, masks, recurrent, undefined, axis);
          return (projected, [h, memory]) =>
            updateLstm(gating, add(recalled(h), projected), memory, axis);
        },
      });
    },
  });

/** A custom layer is a cell if it has a `stateSize` option, and its first state is its output. */
export function buildCell(layer: Layer, shape: Shape): Cell {
  const { cell } = layer.build([shape]);
  if (cell) return cell;
  const { stateSize } = layer.config as { stateSize?: number | number[] };
  if (!stateSize) invalid(`"${layer.name}" is not a cell: it needs a stateSize option.`);
  return {
    outputState: 0,
    projector: () => (x) => x,
    stateSizes: ([batch]) => [stateSize].flat().map((size) => [batch, size]),
    stepper: (_, training, constants) => (x, states) =>
      layer.invoke([x, ...states], constants ? { training, constants } : { training }).slice(1),
  };
}

/** Makes one cell of `cells`, each feeding the next. */
export const stackedRNNCells = builtin(
  "StackedRNNCells",
  { cells: required<readonly Layer[]>() },
  {
    ...cellTraits,
    build(layer, [shape]) {
      let inputShape = shape;
      let stateCount = 0;
      const levels = layer.config.cells.map((member) => {
        const cell = buildCell(layer.addListed("cells", member), inputShape);
        const sizes = cell.stateSizes(shape) as Shape[];
        inputShape = sizes[cell.outputState];
        const first = stateCount;
        stateCount += sizes.length;
        const own = (states: readonly Tensor[]): Tensor[] =>
          states.slice(first, first + sizes.length);
        return { cell, own, count: sizes.length, output: first + cell.outputState };
      });
      if (levels.length === 0) invalid("needs at least one cell.");
      return forwardOf({
        outputState: levels[levels.length - 1].output,
        projector: levels[0].cell.projector,
        stateSizes: (projected) => levels.flatMap(({ cell }) => cell.stateSizes(projected)),
        stateCounts: levels.map((level) => level.count),
        stepper(initial, training, constants) {
          const steps = levels.map(({ cell, own }, level): Step => {
            const step = cell.stepper(own(initial), training, constants);
            if (level === 0) return step;
            const below = cell.projector(initial[levels[level - 1].output].shape, training);
            return (x, states) => step(below(x), states);
          });
          return (projected, states) =>
            levels.reduce<Tensor[]>((next, { own }, level) => {
              const x = level === 0 ? projected : next[levels[level - 1].output];
              return next.concat(steps[level](x, own(states)));
            }, []);
        },
      });
    },
  },
);
