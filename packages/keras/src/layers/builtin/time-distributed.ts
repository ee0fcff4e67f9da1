import { cast, executeOp, maskOf, reshape, type Tensor, withMask } from "@tfn/core";
import { op, reduce, sizeOf } from "@tfn/core/internal";
import { builtin } from "../define.ts";
import type { CallOptions } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { type Axes, range } from "../math.ts";
import { batchNormalization } from "./batch-normalization.ts";
import { innerLayer } from "./fields.ts";
import { once, twinOf, withWeightsOf } from "./stand-in.ts";

/** One step of the inner layer, or all of them as one batch. */
type Call = (inputs: Tensor[], mask: Tensor | undefined) => Tensor[];

function callAtOnce(call: Call, inputs: Tensor[], mask: Tensor | undefined): Tensor[] {
  const leading = inputs[0].shape.slice(0, 2);
  const merge = (x: Tensor): Tensor => reshape(x, [sizeOf(leading), ...x.shape.slice(2)]);
  const part = (y: Tensor): Tensor => reshape(y, [...leading, ...y.shape.slice(1)]);
  return call(inputs.map(merge), mask && merge(mask)).map((y) => {
    const made = maskOf(y);
    return withMask(part(y), made && part(made));
  });
}

function callInTurn(call: Call, inputs: Tensor[], mask: Tensor | undefined): Tensor[] {
  const length = Number(inputs[0].shape[1]);
  const stepsOf = (x: Tensor): Tensor[] => executeOp("Unpack", [x], { num: length, axis: 1 });
  const [sequences, masks] = [inputs.map(stepsOf), mask && stepsOf(mask)];
  const results = range(0, length).map((time) =>
    call(
      sequences.map((steps) => steps[time]),
      masks?.[time],
    ),
  );
  return results[0].map((_, port) => op("Pack", [results.map((ys) => ys[port])], { axis: 1 }));
}

/** Whether one call on all the steps would give something else than a call for each. */
function needsTurns(wrapper: Layer, layer: Layer, training: boolean): boolean {
  const family = layer.family();
  if (family.some(({ config }) => (config as { stateful?: boolean }).stateful)) return true;
  const learnsAsItRuns = ({ trainable, ownWeights, seedStates }: Layer): boolean =>
    seedStates.length > 0 || (trainable && ownWeights.some(({ isLearned }) => !isLearned));
  return training && family.some(learnsAsItRuns) && !wrapper.differs("distributesAtOnce");
}

/** What Keras 2 makes of a wrapped batch normalisation: the same layer, given the whole sequence. */
function overAllSteps(wrapper: Layer, norm: Layer): Layer {
  const config = norm.config as { axis: Axes };
  const axis = [config.axis].flat().map((index) => (index > 0 ? index + 1 : index));
  const twin = twinOf(wrapper, batchNormalization, { ...config, axis });
  twin.trainable = norm.trainable;
  return withWeightsOf(wrapper, twin);
}

/** Applies `layer` to every step of `[batch, steps, ...features]`. */
export const timeDistributed = builtin(
  "TimeDistributed",
  { layer: innerLayer },
  {
    casts: "nothing",
    ranks: [3, Infinity],
    inputs: "list",
    file: {
      rewrite(wrapper, inputs, args) {
        const { layer } = wrapper.config;
        const isPooled =
          layer.className === "BatchNormalization" && wrapper.differs("distributesAtOnce");
        if (!isPooled || layer.activityRegularizer) return undefined;
        return [
          once(wrapper, "plain", () => overAllSteps(wrapper, layer)).apply(inputs, args),
        ].flat();
      },
      write: ({ config, inputShapes = [] }) =>
        inputShapes.length > 1 ? "it has several inputs" : config,
    },
    build(wrapper, shapes) {
      const layer = wrapper.addLayer("layer", wrapper.config.layer);
      const isStateful = needsTurns(wrapper, layer, false);
      layer.build(shapes.map(([batch, , ...features]) => [isStateful ? batch : -1, ...features]));
      // A mask of whole steps leaves the inner layer a mask of samples, which only this one can use.
      const leastMaskRank = layer.className === "BatchNormalization" ? 2 : 3;
      // Keras 3 goes round the layer's own call, and so round its activity regulariser.
      const isPenalized = !layer.activityRegularizer || wrapper.differs("distributesAtOnce");
      const call: Call = (steps, mask) => {
        const options: CallOptions = isPenalized ? { mask } : { mask, losses: [] };
        return layer.invoke(steps, options);
      };

      /** In Keras 3 it is the input's. */
      const maskFor = (y: Tensor, given: Tensor | undefined): Tensor | undefined => {
        const made = maskOf(y);
        const mayDiffer = given ? given.rank > 2 : made !== undefined;
        if (!mayDiffer || !wrapper.differs("distributesMasks")) return given;
        return made ?? (given && reduce("Any", cast(given, "bool"), range(2, given.rank)));
      };
      return (inputs, { training, masks: [mask] }) => {
        const inTurn = inputs[0].shape[1] !== 0 && needsTurns(wrapper, layer, training);
        const innerMask = mask && mask.rank >= leastMaskRank ? mask : undefined;
        const outputs = (inTurn ? callInTurn : callAtOnce)(call, inputs, innerMask);
        return outputs.map((y) => withMask(y, maskFor(y, mask)));
      };
    },
  },
);
