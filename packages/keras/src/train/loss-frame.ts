/** What the losses share. */
import { cast, l2Normalize, mean, mul, neg, sum, Tensor, type TensorLike } from "@tfn/core";
import { compose, invalid, isFloat, isHalf } from "@tfn/core/internal";
import { checkLabelValues, fitLabels, type LossOptions, reduceLosses } from "./labels.ts";
import { LOSS_OPTIONS, type LossName } from "./loss-options.ts";
import { withDefaults } from "./options.ts";

export const EPSILON = 1e-7;

/** Half precision cannot hold `EPSILON`, nor the sum over a batch. */
export function asPredictions(predictions: Tensor): Tensor {
  if (!isFloat(predictions.dtype))
    invalid(`the predictions must be floats, but are ${predictions.dtype}. The labels come first.`);
  return isHalf(predictions.dtype) ? cast(predictions, "float32") : predictions;
}

type OptionsOf<Name extends LossName> = (typeof LOSS_OPTIONS)[Name];

export const optionsOf = <Name extends LossName>(name: Name, given: LossOptions): OptionsOf<Name> =>
  withDefaults(
    "it",
    given instanceof Tensor ? invalid("give weights as { sampleWeight }.") : given,
    LOSS_OPTIONS[name],
  );

/** The frame of a loss whose labels have the shape of its predictions. */
export const loss = <Name extends LossName>(
  name: Name,
  labels: TensorLike,
  predictions: TensorLike,
  given: LossOptions,
  perExample: (y: Tensor, p: Tensor, options: OptionsOf<Name>) => Tensor,
): Tensor =>
  compose(name, [predictions], (raw) => {
    const [p, options] = [asPredictions(raw), optionsOf(name, given)];
    const advice =
      name === "categoricalCrossentropy"
        ? " For class numbers, use sparseCategoricalCrossentropy."
        : "";
    const y = fitLabels(cast(labels, p.dtype), p.shape, p, advice);
    return reduceLosses(perExample(y, p, options), options);
  });

export const lastMean = (x: Tensor): Tensor => (x.rank === 0 ? x : mean(x, -1));

/** A vector shorter than `leastLength` is divided by that, and not by its length. */
export function negatedCosine(y: Tensor, p: Tensor, leastLength: number): Tensor {
  const [target, guess] = [y, p].map((vector) => l2Normalize(vector, -1, leastLength ** 2));
  return neg(sum(mul(target, guess), -1));
}

export function checkProbabilities(y: Tensor): Tensor {
  checkLabelValues(y, { low: 0, high: 1 }, "from 0 to 1");
  return y;
}
