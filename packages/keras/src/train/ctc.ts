/** Connectionist temporal classification, as the forward algorithm in logarithms. Gradients follow from its ops. */
import {
  add,
  cast,
  cumsum,
  equal,
  exp,
  gather,
  greater,
  less,
  log,
  logicalAnd,
  logicalOr,
  logSoftmax,
  max,
  maximum,
  mul,
  neg,
  notEqual,
  onesLike,
  pad,
  reshape,
  slice,
  stack,
  stopGradient,
  sub,
  sum,
  type Tensor,
  type TensorLike,
  transpose,
  where,
  zerosLike,
} from "@tfn/core";
import { checkRank, compose, formatShape, invalid, sameSize, scan } from "@tfn/core/internal";
import { checkLabelValues, type LossOptions, reduceLosses } from "./labels.ts";
import { asPredictions, optionsOf } from "./loss-frame.ts";

/** Stands for the logarithm of 0, whose gradient would be NaN. */
const NEVER = -1e30;

function logSum(terms: readonly Tensor[]): Tensor {
  const largest = stopGradient(terms.reduce((a, b) => maximum(a, b)));
  const total = terms.map((term) => exp(sub(term, largest))).reduce((a, b) => add(a, b));
  return add(largest, log(total));
}

/** Moves each row's places up by `steps`. */
const shifted = (rows: Tensor, steps: number, filling: number): Tensor =>
  slice(
    pad(
      rows,
      [
        [0, 0],
        [steps, 0],
      ],
      filling,
    ),
    [0, 0],
    [-1, rows.shape[1]],
  );

function pathLosses(labels: Tensor, logits: Tensor): Tensor {
  // A blank before each label, and one at the end.
  const pairs = reshape(stack([zerosLike(labels), labels], 2), [labels.shape[0], -1]);
  const path = pad(pairs, [
    [0, 0],
    [0, 1],
  ]);
  const places = cumsum(onesLike(path), 1, true);
  const maySkip = logicalAnd(notEqual(path, 0), notEqual(path, shifted(path, 2, 0)));
  const logs = maximum(logSoftmax(logits), NEVER);
  const emitted = transpose(gather(logs, path, 2, 1), [1, 0, 2]);
  const start = mul(cast(greater(places, 0), logits.dtype), NEVER);
  const [reached] = scan([emitted], [start], ([step], [before]) => {
    const ways = [
      before,
      shifted(before, 1, NEVER),
      where(maySkip, shifted(before, 2, NEVER), NEVER),
    ];
    return [maximum(add(logSum(ways), step), NEVER)];
  });
  const last = mul(sum(cast(notEqual(labels, 0), "int32"), 1, true), 2);
  const ends = where(logicalOr(equal(places, last), equal(places, sub(last, 1))), reached, NEVER);
  const best = stopGradient(max(ends, 1, true));
  const total = reshape(add(best, log(sum(exp(sub(ends, best)), 1, true))), [-1]);
  return where(less(total, NEVER / 2), Infinity, neg(total));
}

/**
 * The loss of sequences of labels that are not aligned with the steps. It takes labels of
 * [batch, length], padded with 0, and logits of [batch, steps, classes], whose class 0 is the blank.
 * Labels that need more steps than there are give Infinity.
 *
 * @example
 * tfn.losses.ctc([[1]], [[[0, 0], [0, 0]]]); // 0.2877
 */
export const ctc = (labels: TensorLike, logits: TensorLike, options: LossOptions = {}): Tensor =>
  compose("ctc", [logits], (raw) => {
    const own = optionsOf("ctc", options);
    const [p, y] = [asPredictions(raw), cast(labels, "float32")];
    const [batch, , classes] = checkRank("the logits", p, 3);
    if (y.rank !== 2 || !sameSize(y.shape[0], batch))
      invalid(
        `the labels must be [batch, length], but are ${formatShape(y.shape)} for logits of ${formatShape(p.shape)}.`,
      );
    checkLabelValues(
      y,
      { low: 0, high: classes - 1, isWhole: true },
      `whole numbers from 0 to ${classes - 1}`,
    );
    return reduceLosses(pathLosses(cast(y, "int32"), p), own);
  });
