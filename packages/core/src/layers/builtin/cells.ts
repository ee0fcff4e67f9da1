/** The steps of recurrent layers. Called alone, a cell takes [x, ...states] and gives [output, ...states]. */
import { invalid } from "../../errors.ts";
import { executeOp } from "../../execute-op.ts";
import { type Shape, specOf } from "../../shape.ts";
import type { Tensor } from "../../tensor.ts";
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
import { initialize } from "../initializers.ts";
import type { Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { add, concat, matMul, mul, split, sub, withChannelsLast } from "../math.ts";
import { type ConfigOf, count, fraction, optional, required } from "../options.ts";
import { dropper } from "../random.ts";
import { exampleOf, fill, type Size, sizesOf, withMergedAxes } from "../sizes.ts";
import { channelsOf, windowOptions } from "./convolution.ts";
import { convolve, plainWindow } from "./convolve.ts";
import { biasAdd, project } from "./core.ts";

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
export const gruOptions = { units: count(), ...gatedOptions, resetAfter: true };
export const lstmOptions = { units: count(), ...lstmShared };
export const convLstmOptions = (rank: number) => ({
  filters: count(),
  ...windowOptions(rank),
  ...lstmShared,
});

export const zeroStates = (cell: Cell, projected: readonly Size[], like: Tensor): Tensor[] =>
  cell.stateSizes(projected).map((sizes) => fill(sizes, 0, like.dtype));

function forwardOf(cell: Cell): Forward {
  const forward: Forward = ([x, ...given], { training }) => {
    const projected = cell.projector(sizesOf(x), training)(x);
    const states = given.length > 0 ? given : zeroStates(cell, sizesOf(projected), projected);
    const next = cell.stepper(states, training)(projected, states);
    return [next[cell.outputState], ...next];
  };
  return Object.assign(forward, { cell });
}

interface Recurrence {
  readonly stateSizes: Cell["stateSizes"];
  project(x: Tensor, training: boolean): Tensor;
  /** Called once for a sequence. `dropped` is the first state after recurrent dropout. */
  stepper(): (projected: Tensor, states: readonly Tensor[], dropped: Tensor) => Tensor[];
}

function cellOf(layer: Layer<ConfigOf<typeof sharedOptions>>, recurrence: Recurrence): Forward {
  const drop = dropper(layer);
  const masker = (sizes: readonly Size[], rate: number, training: boolean) => {
    const mask =
      training && rate > 0 && drop(fill(sizes.map(exampleOf), 1, layer.dtype), rate, true);
    return (x: Tensor): Tensor => (mask ? mul(x, mask) : x);
  };
  return forwardOf({
    outputState: 0,
    stateSizes: recurrence.stateSizes,
    projector(sizes, training) {
      const mask = masker(sizes, layer.config.dropout, training);
      return (x) => recurrence.project(mask(x), training);
    },
    stepper([first], training) {
      const mask = masker(first.shape, layer.config.recurrentDropout, training);
      const step = recurrence.stepper();
      return (projected, states) => step(projected, states, mask(states[0]));
    },
  });
}

const addKernels = (
  layer: Layer,
  window: Shape,
  inputs: number,
  units: number,
  gates: number,
): Tensor[] => [
  addConfigured(layer, "kernel", [...window, inputs, gates * units]),
  addConfigured(layer, "recurrent_kernel", [...window, units, gates * units], "recurrent"),
];

const cellTraits = { ranks: exactRank(2) };

/** One step of `simpleRNN`. It takes `[x, state]`, and gives `[output, state]`. */
export const simpleRNNCell = builtin("SimpleRNNCell", simpleRNNOptions, {
  ...cellTraits,
  build(layer, [[, inputs]]) {
    const { units } = layer.config;
    const [kernel, recurrent] = addKernels(layer, [], inputs, units, 1);
    const bias = addBias(layer, [units]);
    const activate = activationOf(layer);
    return cellOf(layer, {
      stateSizes: ([batch]) => [[batch, units]],
      project: (x) => project(x, kernel, bias),
      stepper: () => (projected, _, h) => [activate(add(matMul(h, recurrent), projected))],
    });
  },
});

/** Parts the update and reset gates from the candidate. */
const splitCandidate = (x: Tensor, units: number): Tensor[] =>
  executeOp("SplitV", [x, [2 * units, units], -1], { num_split: 2 });

/** One step of `gru`. It takes `[x, state]`, and gives `[output, state]`. */
export const gruCell = builtin("GRUCell", gruOptions, {
  ...cellTraits,
  build(layer, [[, inputs]]) {
    const { units, resetAfter } = layer.config;
    const [kernel, recurrent] = addKernels(layer, [], inputs, units, 3);
    const bias = addBias(layer, resetAfter ? [2, 3 * units] : [3 * units]);
    const [activate, gate] = [activationOf(layer), activationOf(layer, "recurrentActivation")];
    const biases = (): (Tensor | undefined)[] =>
      bias && resetAfter ? executeOp("Unpack", [bias], { num: 2 }) : [bias];
    const blend = (update: Tensor, previous: Tensor, sum: Tensor): Tensor[] => [
      add(mul(update, previous), mul(sub(1, update), activate(sum))),
    ];
    const open = (a: Tensor, b: Tensor): Tensor[] => split(gate(add(a, b)), 2, -1);
    return cellOf(layer, {
      stateSizes: ([batch]) => [[batch, units]],
      project: (x) => project(x, kernel, biases()[0]),
      stepper() {
        const [, recurrentBias] = biases();
        const [toGates, toCandidate] = resetAfter ? [] : splitCandidate(recurrent, units);
        return (projected, [previous], h) => {
          const [gates, candidate] = splitCandidate(projected, units);
          if (!resetAfter) {
            const [update, reset] = open(gates, matMul(h, toGates));
            return blend(update, previous, add(candidate, matMul(mul(reset, h), toCandidate)));
          }
          const recalled = splitCandidate(biasAdd(matMul(h, recurrent), recurrentBias), units);
          const [update, reset] = open(gates, recalled[0]);
          return blend(update, previous, add(candidate, mul(reset, recalled[1])));
        };
      },
    });
  },
});

type LstmLayer = Layer<ConfigOf<typeof lstmShared>>;

function addLstmBias(layer: LstmLayer, units: number): Tensor | undefined {
  const { useBias, unitForgetBias, biasInitializer } = layer.config;
  if (!useBias || !unitForgetBias) return addBias(layer, [4 * units]);
  const usual = (gates: number): Tensor =>
    initialize(biasInitializer, specOf(layer.dtype, [gates * units]));
  const initializer = (): Tensor => concat([usual(1), fill([units], 1, layer.dtype), usual(2)], 0);
  return addConfigured(layer, "bias", [4 * units], "bias", { initializer });
}

function lstmUpdate(layer: LstmLayer, axis: number): (sums: Tensor, memory: Tensor) => Tensor[] {
  const [activate, gate] = [activationOf(layer), activationOf(layer, "recurrentActivation")];
  return (sums, memory) => {
    const [input, forget, candidate, output] = split(sums, 4, axis);
    const next = add(mul(gate(forget), memory), mul(gate(input), activate(candidate)));
    return [mul(gate(output), activate(next)), next];
  };
}

/** One step of `lstm`. It takes `[x, h, c]`, and gives `[output, h, c]`. */
export const lstmCell = builtin("LSTMCell", lstmOptions, {
  ...cellTraits,
  build(layer, [[, inputs]]) {
    const { units } = layer.config;
    const [kernel, recurrent] = addKernels(layer, [], inputs, units, 4);
    const bias = addLstmBias(layer, units);
    const update = lstmUpdate(layer, -1);
    return cellOf(layer, {
      stateSizes: ([batch]) => [0, 1].map(() => [batch, units]),
      project: (x) => project(x, kernel, bias),
      stepper:
        () =>
        (projected, [, memory], h) =>
          update(add(matMul(h, recurrent), projected), memory),
    });
  },
});

export const convLstmCell = (rank: number) =>
  builtin("ConvLSTMCell", convLstmOptions(rank), {
    build(layer, [shape]) {
      const { config } = layer;
      const { filters, kernelSize, dataFormat } = config;
      const [kernel, recurrent] = addKernels(
        layer,
        kernelSize,
        channelsOf(shape, dataFormat),
        filters,
        4,
      );
      const bias = addLstmBias(layer, filters);
      const axis = dataFormat === "channels_first" ? 1 : -1;
      const update = lstmUpdate(layer, axis);
      return cellOf(layer, {
        stateSizes: (projected) => [0, 1].map(() => projected.with(axis, filters)),
        project: (steps, training) =>
          withMergedAxes(steps, steps.rank - rank - 1, (frames) =>
            withChannelsLast(dataFormat, frames, (x) =>
              biasAdd(convolve(x, kernel, config, training), bias),
            ),
          ),
        stepper:
          () =>
          (projected, [, memory], h) => {
            const recalled = withChannelsLast(dataFormat, h, (x) =>
              convolve(x, recurrent, plainWindow(rank, "same"), false),
            );
            return update(add(recalled, projected), memory);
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
    stepper: (_, training) => (x, states) => layer.invoke([x, ...states], { training }).slice(1),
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
        return { cell, own, output: first + cell.outputState };
      });
      if (levels.length === 0) invalid("needs at least one cell.");
      return forwardOf({
        outputState: levels[levels.length - 1].output,
        projector: levels[0].cell.projector,
        stateSizes: (projected) => levels.flatMap(({ cell }) => cell.stateSizes(projected)),
        stepper(initial, training) {
          const steps = levels.map(({ cell, own }, level): Step => {
            const step = cell.stepper(own(initial), training);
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
