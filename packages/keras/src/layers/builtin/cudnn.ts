/** Keras 2's LSTM and GRU for NVIDIA's cuDNN. They keep their weights in its layout, and run anywhere. */
import { add, concat, executeOp, reshape, split, type Tensor } from "@tfn/core";
import { ACTIVATIONS } from "../activations.ts";
import { addConfigured, builtin, exactRank, kernelOptions, weightOptions } from "../define.ts";
import type { Behavior, Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { inAxisOrder } from "../math.ts";
import { type ConfigOf, count } from "../options.ts";
import { addKernels, forgetfulBias } from "./cells.ts";
import { gruRecurrence, type Kernels, lstmRecurrence, type Recurrence } from "./recurrences.ts";
import { buildLoop, gru, loopOptions, lstm, RECURRENT_PARAMETERS } from "./recurrent.ts";
import { once, twinOf, withWeightsOf } from "./stand-in.ts";

const options = {
  units: count(),
  ...kernelOptions,
  ...weightOptions("recurrent", "orthogonal"),
  ...weightOptions("bias", "zeros"),
  ...loopOptions,
};
type CuDnnLayer = Layer<ConfigOf<typeof options>>;

const GATING = { activate: ACTIVATIONS.tanh, gate: ACTIVATIONS.sigmoid };

/** Each layer's weights, as a plain layer has them. */
const plainKernels = new WeakMap<Layer, () => Kernels>();

export const isCuDnn = (layer: Layer): boolean => plainKernels.has(layer);

/** The LSTM or GRU that does what a cuDNN layer does. It has no weights yet. */
export const plainTwinOf = (layer: Layer): Layer =>
  twinOf(layer, layer.className === "CuDNNLSTM" ? lstm : gru, layer.config as object);

/** The weights for `plainTwinOf(layer)`. Use inside `tidy`. */
export function plainWeightsOf(layer: Layer): Tensor[] {
  const { kernel, recurrent, bias } = (plainKernels.get(layer) as () => Kernels)();
  return [kernel, recurrent, bias as Tensor];
}

const traits: Omit<Behavior<unknown>, "build"> = {
  ranks: exactRank(3),
  parameters: RECURRENT_PARAMETERS,
  file: {
    write: () => "it is one of Keras 2's cuDNN layers",
    rewrite(layer, inputs, args) {
      const plain = once(layer, "plain", () =>
        withWeightsOf(layer, plainTwinOf(layer), () => plainWeightsOf(layer)),
      );
      return [plain.apply(inputs, args)].flat();
    },
  },
};

/** cuDNN reads each gate's block of values as a matrix with a row for each unit. */
function inUsualLayout(kernel: Tensor, gates: number): Tensor {
  const blocks = split(kernel, gates, -1).map((block) =>
    inAxisOrder(reshape(block, block.shape.toReversed()), [1, 0]),
  );
  return concat(blocks, -1);
}

/** Gives the weights as a plain layer has them, with the input's bias above the recurrent one. */
function addWeights(
  layer: CuDnnLayer,
  inputs: number,
  gates: number,
  biasInitializer = layer.config.biasInitializer,
): () => Kernels & { readonly bias: Tensor } {
  const { units } = layer.config;
  const [kernel, recurrent] = addKernels(layer, [], inputs, units, gates);
  const bias = addConfigured(layer, "bias", [2 * gates * units], "bias", {
    initializer: biasInitializer,
  });
  return () => ({
    kernel: inUsualLayout(kernel, gates),
    recurrent: inUsualLayout(recurrent, gates),
    bias: reshape(bias, [2, -1]),
  });
}

const loopOver = (layer: CuDnnLayer, shape: readonly number[], recurrence: Recurrence): Forward =>
  buildLoop(layer, shape, {
    outputState: 0,
    stateSizes: recurrence.stateSizes,
    projector: (_, training) => recurrence.projector([], training),
    stepper: () => recurrence.stepper([]),
  });

export const cuDnnLstm = builtin(
  "CuDNNLSTM",
  { ...options, unitForgetBias: true },
  {
    ...traits,
    build(layer, [shape]) {
      const { units } = layer.config;
      const weights = addWeights(layer, shape[2], 4, forgetfulBias(layer, units, 5));
      const withOneBias = (): Kernels => {
        const { bias, ...kernels } = weights();
        const [input, recurrent] = executeOp("Unpack", [bias], { num: 2 });
        return { ...kernels, bias: add(input, recurrent) };
      };
      plainKernels.set(layer, withOneBias);
      return loopOver(layer, shape, lstmRecurrence(units, withOneBias, GATING));
    },
  },
);

export const cuDnnGru = builtin("CuDNNGRU", options, {
  ...traits,
  build(layer, [shape]) {
    const weights = addWeights(layer, shape[2], 3);
    plainKernels.set(layer, weights);
    const gating = { ...GATING, resetAfter: true, isElementwise: true };
    return loopOver(layer, shape, gruRecurrence(layer.config.units, weights, gating));
  },
});
