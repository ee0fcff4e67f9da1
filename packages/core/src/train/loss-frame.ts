/** What the losses share. */
import { cast } from "../api/creation.ts";
import { compose } from "../api/operands.ts";
import { mean } from "../api/reductions.ts";
import type { TensorLike } from "../create.ts";
import { isFloat, isHalf } from "../dtype.ts";
import { invalid } from "../errors.ts";
import { Tensor } from "../tensor.ts";
import { checkLabelValues, fitLabels, type LossOptions, reduceLosses } from "./labels.ts";
import { withDefaults } from "./options.ts";

export const EPSILON = 1e-7;

/** Half precision cannot hold `EPSILON`, nor the sum over a batch. */
export function asPredictions(predictions: Tensor): Tensor {
  if (!isFloat(predictions.dtype))
    invalid(`the predictions must be floats, but are ${predictions.dtype}. The labels come first.`);
  return isHalf(predictions.dtype) ? cast(predictions, "float32") : predictions;
}

export const optionsOf = <Own extends object>(given: LossOptions, own: Own): LossOptions & Own =>
  withDefaults(
    "it",
    given instanceof Tensor ? invalid("give weights as { sampleWeight }.") : given,
    { reduction: "sum_over_batch_size", sampleWeight: null, ...own },
  );

/** The frame of a loss whose labels have the shape of its predictions. */
export const loss = <Own extends object>(
  name: string,
  labels: TensorLike,
  predictions: TensorLike,
  given: LossOptions,
  perExample: (y: Tensor, p: Tensor, options: Own) => Tensor,
  own: Own = {} as Own,
): Tensor =>
  compose(name, [predictions], (raw) => {
    const [p, options] = [asPredictions(raw), optionsOf(given, own)];
    const advice =
      name === "categoricalCrossentropy"
        ? " For class numbers, use sparseCategoricalCrossentropy."
        : "";
    const y = fitLabels(cast(labels, p.dtype), p.shape, p, advice);
    return reduceLosses(perExample(y, p, options), options);
  });

export const lastMean = (x: Tensor): Tensor => (x.rank === 0 ? x : mean(x, -1));

export const checkProbabilities = (y: Tensor): void =>
  checkLabelValues(y, { low: 0, high: 1 }, "from 0 to 1");
