/** Computes the loss that `compile` names, and checks labels against it. */
import { cast, mul, notEqual, reshape, type Tensor } from "@tfn/core";
import { callUserCode, invalid, isObject, numbersOf } from "@tfn/core/internal";
import { differs, type Writer } from "../layers/differences.ts";
import { classNumberLoss, oneHotLosses, yesOrNoLosses } from "../train/crossentropy.ts";
import { firstBadLabel, type LossOptions, reduceLosses, withLastAxisOf } from "../train/labels.ts";
import { EPSILON, loss as framed, negatedCosine } from "../train/loss-frame.ts";
import type { LossName } from "../train/loss-options.ts";
import * as losses from "../train/losses.ts";
import type { Source } from "./logits.ts";
import { lossNamed } from "./names.ts";
import type { Loss, LossFunction } from "./types.ts";

type Options = LossOptions & { fromLogits?: boolean; ignoreClass?: number | null };
type BuiltIn = (labels: Tensor, predictions: Tensor, options: Options) => Tensor;

export interface ResolvedLoss {
  /** "" for a function of the user's. */
  readonly name: LossName | "";
  readonly options: Options;
  readonly compute: BuiltIn;
}

/** One batch of one output. */
export interface Outcome {
  readonly y: Tensor;
  readonly p: Tensor;
  /** Present if `p` came from a softmax or a sigmoid. */
  readonly source: Source | undefined;
}

/** The op after which each loss would take a logarithm. */
const UNDOES: Readonly<Record<string, Source["activation"]>> = {
  binaryCrossentropy: "Sigmoid",
  binaryFocalCrossentropy: "Sigmoid",
  categoricalCrossentropy: "Softmax",
  categoricalFocalCrossentropy: "Softmax",
  sparseCategoricalCrossentropy: "Softmax",
};

const EXPORTED: Readonly<Record<LossName, BuiltIn>> = losses;
const KERAS_2_LEAST_LENGTH = 1e-6;

/** The cross-entropies leave their labels' values to `checkLabels`. */
function builtIn(name: LossName, writer: Writer): BuiltIn {
  if (name === "sparseCategoricalCrossentropy") return classNumberLoss;
  if (name === "categoricalCrossentropy")
    return (labels, predictions, options) =>
      framed(name, labels, predictions, options, oneHotLosses);
  if (name === "binaryCrossentropy") {
    const padding = differs(writer, "padsBinaryCrossentropy") ? EPSILON : 0;
    return (labels, predictions, options) =>
      framed(name, labels, predictions, options, (y, p, own) => yesOrNoLosses(y, p, own, padding));
  }
  if (name === "cosineSimilarity" && differs(writer, "floorsCosineLengthHigher"))
    return (labels, predictions, options) =>
      framed(name, labels, predictions, options, (y, p) =>
        negatedCosine(y, p, KERAS_2_LEAST_LENGTH),
      );
  return EXPORTED[name];
}

/** TF.js's names for the cross-entropies of logits. */
const OF_LOGITS: Partial<Record<LossName, LossName>> = {
  softmaxCrossEntropy: "categoricalCrossentropy",
  sigmoidCrossEntropy: "binaryCrossentropy",
};

const usersOwn =
  (loss: LossFunction): BuiltIn =>
  (labels, predictions) => {
    // Labels [n] would broadcast against predictions [n, 1].
    const values = callUserCode(
      loss,
      withLastAxisOf(labels, predictions.shape) ?? labels,
      predictions,
    );
    return values?.spec ? values : invalid("A loss or metric function must return a tensor.");
  };

/** `writer` is that of the model's file. */
export function resolveLoss(given: Loss, writer: Writer): ResolvedLoss {
  const exported = Object.entries(EXPORTED).find(([, each]) => each === given);
  if (typeof given === "function" && !exported)
    return { name: "", options: {}, compute: usersOwn(given) };
  const named = lossNamed(exported?.[0] ?? given);
  const name = OF_LOGITS[named.name] ?? named.name;
  const options = name === named.name ? named.options : { ...named.options, fromLogits: true };
  return { name, options, compute: builtIn(name, writer) };
}

/** Whether the predictions are logits. Those of a softmax or sigmoid are not, whatever the loss says. */
export const areLogits = ({ options }: ResolvedLoss, { source }: Outcome): boolean =>
  !source && Boolean(options.fromLogits);

/** Each example's loss. */
export function lossValues(loss: ResolvedLoss, { y, p, source }: Outcome): Tensor {
  const options: Options = { ...loss.options, reduction: "none" };
  return source && source.activation === UNDOES[loss.name]
    ? loss.compute(y, source.logits, { ...options, fromLogits: true })
    : loss.compute(y, p, options);
}

/** 1 for each of a loss's values that counts, and 0 for each whose label it ignores. */
export const unignored = (
  { options }: ResolvedLoss,
  labels: Tensor,
  values: Tensor,
): Tensor | undefined =>
  options.ignoreClass == null
    ? undefined
    : reshape(notEqual(cast(labels, "float32"), options.ignoreClass), values.shape);

export interface Weighting {
  readonly sampleWeight: Tensor | undefined;
  readonly mask: Tensor | undefined;
}

export function reduceLoss(
  loss: ResolvedLoss,
  values: Tensor,
  labels: Tensor,
  { sampleWeight, mask }: Weighting,
): Tensor {
  if (values.rank === 0 && (sampleWeight || mask))
    invalid("To be weighted or masked, a loss function must give a value for each example.");
  const { reduction } = loss.options;
  if (reduction === "none") invalid('The loss of compile needs a reduction other than "none".');
  const counted = product(mask && alongLeadingAxes(mask, values), unignored(loss, labels, values));
  return reduceLosses(values, { reduction, sampleWeight }, counted && cast(counted, values.dtype));
}

/** Of weights and masks that may be absent, as float32. */
export function product(a: Tensor | undefined, b: Tensor | undefined): Tensor | undefined {
  const [left, right] = [a, b].map((factor) => factor && cast(factor, "float32"));
  if (!left || !right) return left ?? right;
  return left.rank < right.rank
    ? mul(alongLeadingAxes(left, right), right)
    : mul(left, alongLeadingAxes(right, left));
}

/** Shapes weights or a mask so that they broadcast over the trailing axes of `values`. */
export function alongLeadingAxes(weights: Tensor, { shape }: Tensor): Tensor {
  if (weights.rank === shape.length) return weights;
  return reshape(
    weights,
    shape.map((_, axis) => weights.shape[axis] ?? 1),
  );
}

/** Checked before a compiled step, the labels cost it nothing, and an error can name the example. */
export function checkLabels(
  { name, options }: ResolvedLoss,
  labels: Tensor,
  classes: number,
  owner: string,
): void {
  if (isObject(labels.dtype)) invalid(`${owner} are ${labels.dtype}, but must be numbers.`);
  if (!Object.hasOwn(UNDOES, name)) return;
  const isSparse = name.startsWith("sparse");
  // The loss itself says what is wrong with one-hot labels, or with a single class.
  const last = classes > 1 ? classes - 1 : Infinity;
  const values = numbersOf({ dtype: labels.dtype, host: labels.host() });
  const index = firstBadLabel(values, {
    low: 0,
    high: isSparse ? last : 1,
    isWhole: isSparse,
    ignored: options.ignoreClass,
  });
  if (index < 0) return;
  const example = Math.floor(index / (labels.size / labels.shape[0]));
  const wanted = isSparse
    ? `whole numbers from 0${classes > 1 ? ` to ${classes - 1}, for ${classes} classes` : ""}`
    : "values from 0 to 1. For class numbers, use sparseCategoricalCrossentropy";
  invalid(`${owner} hold ${values[index]} in example ${example}, but ${name} needs ${wanted}.`);
}
