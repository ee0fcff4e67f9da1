import {
  add,
  concat,
  div,
  greater,
  matMul,
  maximum,
  mul,
  reshape,
  type Tensor,
  where,
  withMask,
} from "@tfn/core";
import { invalid, op } from "@tfn/core/internal";
import { builtin } from "../define.ts";
import { differs } from "../differences.ts";
import { initializers } from "../initializers.ts";
import { Layer } from "../layer.ts";
import { unitLength } from "../math.ts";
import { count, oneOf, optional, orNone, required } from "../options.ts";
import type { SymbolicTensor } from "../symbolic-tensor.ts";
import { isCuDnn, plainTwinOf, plainWeightsOf } from "./cudnn.ts";
import { innerLayer, without } from "./fields.ts";
import {
  constantsOptions,
  type LoopConfig,
  loopCallOf,
  RECURRENT_PARAMETERS,
  timeAxisOf,
} from "./recurrent.ts";
import { once, twinOf, withRulesOf, withWeightsOf } from "./stand-in.ts";

export { timeDistributed } from "./time-distributed.ts";

/** A new layer with the same options, those that are layers copied in turn, and no weights. */
function copyOf(layer: Layer, name = layer.name, changes: object = {}): Layer {
  const copy = (value: unknown): unknown => {
    if (value instanceof Layer) return copyOf(value);
    return Array.isArray(value) ? value.map(copy) : value;
  };
  const config = Object.entries(layer.config as object).map(([key, value]) => [key, copy(value)]);
  const common = { ...layer.common, name, trainable: layer.trainable };
  const made = new Layer(layer.kind, { ...Object.fromEntries(config), ...changes }, common);
  return withRulesOf(layer, made);
}

const MERGES = {
  concat: (a: Tensor, b: Tensor) => concat([a, b], -1),
  sum: add,
  mul,
  ave: (a: Tensor, b: Tensor) => mul(add(a, b), 0.5),
};

/** Runs copies of a recurrent `layer` forwards and backwards. By default it joins their outputs. */
export const bidirectional = builtin(
  "Bidirectional",
  {
    layer: innerLayer,
    mergeMode: orNone(oneOf("concat", "sum", "mul", "ave")),
    backwardLayer: optional<Layer>(),
    ...constantsOptions,
  },
  {
    parameters: RECURRENT_PARAMETERS,
    file: {
      rewrite(wrapper, inputs, args): SymbolicTensor[] | undefined {
        const directions = [...wrapper.children.values()];
        if (!directions.every(isCuDnn)) return undefined;
        const plain = once(wrapper, "plain", () => {
          const [layer, backwardLayer] = directions.map(plainTwinOf);
          const twin = twinOf(wrapper, bidirectional, { ...wrapper.config, layer, backwardLayer });
          return withWeightsOf(wrapper, twin, () => directions.flatMap(plainWeightsOf));
        });
        return [plain.apply(inputs, args)].flat();
      },
      write: ({ config }) =>
        config.numConstants ? "it passes constants to its cells" : without(config, "numConstants"),
    },
    ranks: [3, Infinity],
    build(wrapper, [shape]) {
      const { config } = wrapper;
      const { goBackwards, returnSequences } = config.layer.config as LoopConfig;
      if (goBackwards === undefined)
        invalid(`wraps a recurrent layer, not ${config.layer.className}.`);
      const time = timeAxisOf(config.layer.config as LoopConfig);
      const stem = config.layer.name.replace(/^forward_/, "");
      // Masked steps give zeros, so that the two directions line up.
      const repeats = differs(wrapper.lineage ?? wrapper.writer, "repeatsInBothDirections");
      const zeroing = { zeroOutputForMask: returnSequences && !repeats };
      const backward = config.backwardLayer
        ? copyOf(config.backwardLayer, undefined, zeroing)
        : copyOf(config.layer, `backward_${stem}`, { ...zeroing, goBackwards: !goBackwards });
      config.layer = wrapper.addLayer(
        "forward_layer",
        copyOf(config.layer, `forward_${stem}`, zeroing),
      );
      config.backwardLayer = wrapper.addLayer("backward_layer", backward);
      const directions = [config.layer, backward];
      for (const direction of directions) direction.build([shape]);

      return (inputs, context) => {
        const { states, constants, mask } = loopCallOf(wrapper, inputs, context);
        if (repeats && mask && returnSequences) wrapper.departures.add("repeatsInBothDirections");
        const half = states.length / 2;
        const [[ahead, ...aheadStates], [behind, ...behindStates]] = directions.map(
          (direction, index) => {
            const own = states.slice(index * half, (index + 1) * half);
            return direction.invoke([withMask(inputs[0], null), ...own], { mask, constants });
          },
        );
        const aligned = returnSequences ? op("ReverseV2", [behind, [time]]) : behind;
        const outputs = config.mergeMode
          ? [MERGES[config.mergeMode](ahead, aligned)]
          : [ahead, aligned];
        return [
          ...outputs.map((y) => withMask(y, returnSequences ? context.masks[0] : null)),
          ...aheadStates,
          ...behindStates,
        ];
      };
    },
  },
);

/** In training, divides `layer`'s kernel by its greatest singular value. */
export const spectralNormalization = builtin(
  "SpectralNormalization",
  { layer: innerLayer, powerIterations: count(1) },
  {
    casts: "nothing",
    build(wrapper, shapes) {
      const layer = wrapper.addLayer("layer", wrapper.config.layer);
      layer.build(shapes);
      const kernel = layer.weights[0] ?? invalid(`"${layer.name}" has no kernel to normalise.`);
      // Keras lists the kernel among the wrapper's own weights too.
      wrapper.ownWeights.push(...layer.ownWeights.slice(0, 1));
      const columns = kernel.shape[kernel.rank - 1];
      const initializer = initializers.truncatedNormal({ stddev: 0.02 });
      const direction = wrapper.addWeight("vector_u", [1, columns], {
        initializer,
        trainable: false,
      });
      const normalize = (): void => {
        const fixed = op("StopGradient", [kernel]);
        const matrix = reshape(fixed, [-1, columns]);
        let image: Tensor = direction;
        let left: Tensor = direction;
        for (let round = 0; round < wrapper.config.powerIterations; round++) {
          const right = unitLength(op("MatMul", [left, matrix], { transpose_b: true }), -1, 1e-7);
          image = matMul(right, matrix);
          left = unitLength(image, -1, 1e-7);
        }
        const norm = op("MatMul", [image, left], { transpose_b: true });
        // A kernel of zeros has no direction, and zeros would never find one again.
        direction.assign(where(greater(norm, 0), left, direction));
        kernel.assign(div(fixed, maximum(reshape(norm, []), 1e-12)));
      };
      return (inputs, { training }) => {
        if (training) normalize();
        return layer.invoke(inputs);
      };
    },
  },
);

/** Applies `layers` in turn, as one layer. */
export const pipeline = builtin(
  "Pipeline",
  { layers: required<readonly Layer[]>() },
  {
    casts: "nothing",
    build(wrapper) {
      const layers = wrapper.config.layers.map((layer) => wrapper.addListed("layers", layer));
      return (inputs) => layers.reduce((values, layer) => layer.invoke(values), inputs);
    },
  },
);
