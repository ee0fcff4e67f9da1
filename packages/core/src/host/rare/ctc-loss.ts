/** The loss of connectionist temporal classification, which OCR models often give as a score. */
import { tensor } from "../../dispatch/create.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { zeroedArray } from "../../tensor/host-tensor.ts";
import { checkIndex, checkSameShape, numbersIn } from "../elements.ts";
import { examplesIn } from "./ctc.ts";

function logSum(terms: readonly number[]): number {
  const top = terms.reduce((a, b) => Math.max(a, b), -Infinity);
  if (top === -Infinity) return top;
  return top + Math.log(terms.reduce((sum, term) => sum + Math.exp(term - top), 0));
}

/** For each step and place in `path`, the log probability of getting there, without that step's. */
function arrivals(
  steps: readonly number[][],
  path: readonly number[],
  merges: boolean,
): number[][] {
  const [blank] = path;
  const rows = [path.map((_, at) => (at < 2 ? 0 : -Infinity))];
  for (const scores of steps.slice(0, -1)) {
    const left = rows[rows.length - 1].map((arrival, at) => arrival + scores[path[at]]);
    const from = (at: number, isOpen: boolean): number =>
      isOpen && at >= 0 ? left[at] : -Infinity;
    rows.push(
      path.map((label, at) =>
        logSum([
          from(at, merges || label === blank),
          from(at - 1, true),
          from(at - 2, label !== blank && !(merges && label === path[at - 2])),
        ]),
      ),
    );
  }
  return rows;
}

const CTCLoss = implement(([logits, indices, values, lengths], { attrs }: Call) => {
  const examples = examplesIn(logits, lengths);
  const [, batch, classes] = logits.shape;
  const blank = classes - 1;
  checkSameShape("labels_indices", indices, [checkRank("labels_values", values, 1)[0], 2]);
  const [places, labelsOf] = [numbersIn(indices), examples.map((): number[] => [])];
  numbersIn(values).forEach((label, at) => {
    const labels = labelsOf[checkIndex(places[2 * at], batch, "row")];
    if (!attrs.preprocess_collapse_repeated || labels.at(-1) !== label)
      labels.push(checkIndex(label, blank, "label"));
  });
  const merges = attrs.ctc_merge_repeated as boolean;
  const gradient = zeroedArray("float64", logits.shape) as Float64Array;
  const losses = examples.map((example, row) => {
    const labels = labelsOf[row];
    const isShort = example.length < labels.length;
    if (isShort && !attrs.ignore_longer_outputs_than_inputs)
      invalid(`example ${row} has ${labels.length} labels, but only ${example.length} steps.`);
    if (isShort || example.length === 0) return 0;
    const steps = example.map((scores) => {
      const total = logSum([...scores]);
      return Array.from(scores, (score) => score - total);
    });
    const path = [blank, ...labels.flatMap((label) => [label, blank])];
    const forward = arrivals(steps, path, merges);
    const backward = arrivals(steps.toReversed(), path.toReversed(), merges).reverse();
    const through = (step: number): number[] =>
      path.map(
        (label, at) =>
          forward[step][at] + steps[step][label] + backward[step][path.length - 1 - at],
      );
    const total = logSum(through(0));
    steps.forEach((scores, step) => {
      const start = (step * batch + row) * classes;
      gradient.set(scores.map(Math.exp), start);
      if (total === -Infinity) return;
      for (const [at, share] of through(step).entries())
        gradient[start + path[at]] -= Math.exp(share - total);
    });
    return -total;
  });
  return [tensor(losses, [batch], logits.dtype), tensor(gradient, logits.shape, logits.dtype)];
});

export const ctcLossKernels: Implementations = { CTCLoss };
