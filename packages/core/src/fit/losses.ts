/** Finds the loss that `compile` names, and checks labels against it. */
import { cast } from "../api/creation.ts";
import { notEqual } from "../api/logic.ts";
import { reshape } from "../api/shapes.ts";
import { activeInterceptor, applyOp, withInterceptor } from "../dispatch.ts";
import { isObject } from "../dtype.ts";
import { invalid } from "../errors.ts";
import { dispose, keep } from "../lifetime.ts";
import { numbersOf } from "../rules/rule.ts";
import type { Tensor } from "../tensor.ts";
import {
  firstBadLabel,
  type LossOptions,
  reduceLosses,
  withCheckedLabels,
} from "../train/labels.ts";
import * as losses from "../train/losses.ts";
import type { Loss, LossFunction } from "./types.ts";

type Options = LossOptions & { fromLogits?: boolean; ignoreClass?: number | null };
type BuiltIn = (labels: Tensor, predictions: Tensor, options: Options) => Tensor;

export interface ResolvedLoss {
  /** Ours for a built-in loss, and "" for any other. */
  readonly name: string;
  readonly options: Options;
  readonly compute: BuiltIn;
}

const SHORT_NAMES = {
  mse: "meanSquaredError",
  mae: "meanAbsoluteError",
  mape: "meanAbsolutePercentageError",
  msle: "meanSquaredLogarithmicError",
  kld: "klDivergence",
  kullbackleiblerdivergence: "klDivergence",
  bce: "binaryCrossentropy",
  huberloss: "huber",
  cosineproximity: "cosineSimilarity",
};

/** The op after which each loss would take a logarithm. */
const UNDOES: Readonly<Record<string, string>> = {
  binaryCrossentropy: "Sigmoid",
  categoricalCrossentropy: "Softmax",
  sparseCategoricalCrossentropy: "Softmax",
};

/** Keras and TF.js spell the same names differently. */
export const plainName = (name: string): string => `${name}`.replaceAll("_", "").toLowerCase();

export function findLoss(given: Loss): ResolvedLoss | undefined {
  const all = Object.entries(losses) as [string, BuiltIn][];
  if (typeof given === "function") {
    const [name, compute] = all.find(([, each]) => each === given) ?? ["", withoutOptions(given)];
    return { name, compute, options: {} };
  }
  const { name: wanted, ...options } = typeof given === "object" ? given : { name: given };
  const full = new Map(Object.entries(SHORT_NAMES)).get(plainName(wanted)) ?? wanted;
  const found = all.find(([name]) => plainName(name) === plainName(full));
  return found && { name: found[0], compute: found[1], options };
}

const withoutOptions =
  (loss: LossFunction): BuiltIn =>
  (labels, predictions) => {
    const values = loss(labels, predictions);
    return values?.spec ? values : invalid("A loss or metric function must return a tensor.");
  };

export const resolveLoss = (given: Loss): ResolvedLoss =>
  findLoss(given) ??
  invalid(
    `There is no loss ${JSON.stringify(given)}. The losses: ${Object.keys(losses).join(", ")}.`,
  );

/**
 * Remembers what went into each softmax and sigmoid. As in Keras, a cross-entropy is computed from
 * that: from clipped probabilities, a confident mistake would have no gradient.
 */
export class Logits implements Disposable {
  private readonly found = new Map<string, Tensor>();

  watch<T>(body: () => T): T {
    const outer = activeInterceptor();
    const apply: typeof applyOp = (op, inputs, attrs) => {
      const outputs = withInterceptor(outer, () => applyOp(op, inputs, attrs));
      if (op === "Softmax" || op === "Sigmoid")
        this.found.set(op + outputs[0].id, keep(inputs[0].share()));
      return outputs;
    };
    const { notice, follows, recordCustom } = outer ?? {};
    return withInterceptor(
      {
        apply,
        notice: notice?.bind(outer),
        follows: follows?.bind(outer),
        recordCustom: recordCustom?.bind(outer),
      },
      body,
    );
  }

  behind(predictions: Tensor, { name }: ResolvedLoss): Tensor | undefined {
    return this.found.get(UNDOES[name] + predictions.id);
  }

  [Symbol.dispose](): void {
    dispose(this.found);
  }
}

const isCrossentropy = (name: string): boolean => /crossentropy/i.test(name);

/** Each example's loss. */
export function lossValues(loss: ResolvedLoss, y: Tensor, p: Tensor, logits?: Tensor): Tensor {
  const options: Options = { ...loss.options, reduction: "none" };
  const compute = (): Tensor =>
    logits && !options.fromLogits
      ? loss.compute(y, logits, { ...options, fromLogits: true })
      : loss.compute(y, p, options);
  return isCrossentropy(loss.name) ? withCheckedLabels(compute) : compute();
}

export interface Weighting {
  readonly sampleWeight: Tensor | undefined;
  readonly mask: Tensor | undefined;
}

export function reduceLoss(
  { options }: ResolvedLoss,
  values: Tensor,
  labels: Tensor,
  { sampleWeight, mask }: Weighting,
): Tensor {
  if (values.rank === 0 && (sampleWeight || mask))
    invalid("To be weighted or masked, a loss function must give a value for each example.");
  const { ignoreClass, reduction } = options;
  const counted = [
    mask && alongLeadingAxes(mask, values),
    ignoreClass == null ? undefined : reshape(notEqual(labels, ignoreClass), values.shape),
  ].flatMap((flags) => (flags ? [cast(flags, values.dtype)] : []));
  const both = counted.length > 1 ? applyOp("Mul", counted)[0] : counted[0];
  return reduceLosses(values, { reduction, sampleWeight }, both);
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
  if (!isCrossentropy(name)) return;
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
