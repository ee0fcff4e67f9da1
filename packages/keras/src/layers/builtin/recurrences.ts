/** The arithmetic of one recurrent step, whichever layer holds the weights. */
import { add, concat, executeOp, matMul, mul, split, sub, type Tensor } from "@tfn/core";
import type { ActivationFunction } from "../activations.ts";
import type { Cell, Step } from "../cell.ts";
import { biasAdd, project } from "./core.ts";

/** Dropout's masks: none, one for all gates, or one for each. */
export type Masks = readonly Tensor[];

/** Each half is made once for a sequence. */
export interface Recurrence {
  readonly stateSizes: Cell["stateSizes"];
  projector(masks: Masks, training: boolean): (x: Tensor) => Tensor;
  stepper(masks: Masks): Step;
}

/** The gates lie side by side along the last axis of each. */
export interface Kernels {
  readonly kernel: Tensor;
  readonly recurrent: Tensor;
  readonly bias: Tensor | undefined;
}

export interface Gating {
  readonly activate: ActivationFunction;
  readonly gate: ActivationFunction;
}

export type Product = (x: Tensor, kernel: Tensor, bias: Tensor | undefined) => Tensor;

const recall: Product = (h, kernel, bias) => biasAdd(matMul(h, kernel), bias);

/** One product for all the gates, unless each has a mask of its own. `axis` is the result's gates'. */
export function throughMasks(
  product: Product,
  masks: Masks,
  kernel: Tensor,
  bias?: Tensor,
  axis = -1,
): (x: Tensor) => Tensor {
  if (masks.length === 0) return (x) => product(x, kernel, bias);
  if (masks.length === 1) return (x) => product(mul(x, masks[0]), kernel, bias);
  const kernels = split(kernel, masks.length, -1);
  const biases = bias && split(bias, masks.length, -1);
  return (x) =>
    concat(
      masks.map((mask, at) => product(mul(x, mask), kernels[at], biases?.[at])),
      axis,
    );
}

export const simpleRecurrence = (
  { kernel, recurrent, bias }: Kernels,
  activate: ActivationFunction,
): Recurrence => ({
  stateSizes: ([batch]) => [[batch, recurrent.shape[0]]],
  projector: (masks) => throughMasks(project, masks, kernel, bias),
  stepper(masks) {
    const recalled = throughMasks(recall, masks, recurrent);
    return (projected, [h]) => [activate(add(recalled(h), projected))];
  },
});

/** `sums` has the four gates along `axis`. */
export function updateLstm(
  { activate, gate }: Gating,
  sums: Tensor,
  memory: Tensor,
  axis: number,
): Tensor[] {
  const [input, forget, candidate, output] = split(sums, 4, axis);
  const next = add(mul(gate(forget), memory), mul(gate(input), activate(candidate)));
  return [mul(gate(output), activate(next)), next];
}

export const lstmRecurrence = (
  units: number,
  kernels: () => Kernels,
  gating: Gating,
): Recurrence => ({
  stateSizes: ([batch]) => [0, 1].map(() => [batch, units]),
  projector(masks) {
    const { kernel, bias } = kernels();
    return throughMasks(project, masks, kernel, bias);
  },
  stepper(masks) {
    const recalled = throughMasks(recall, masks, kernels().recurrent);
    return (projected, [h, memory]) => updateLstm(gating, add(recalled(h), projected), memory, -1);
  },
});

export interface GruGating extends Gating {
  /** The reset gate acts on the recurrent product, which then has the second of two biases. */
  readonly resetAfter: boolean;
  /** `gate` may take both gates at once. */
  readonly isElementwise: boolean;
}

export function gruRecurrence(
  units: number,
  kernels: () => Kernels,
  { activate, gate, resetAfter, isElementwise }: GruGating,
): Recurrence {
  /** Parts the update and reset gates from the candidate. */
  const parted = (x: Tensor): Tensor[] =>
    executeOp("SplitV", [x, [2 * units, units], -1], { num_split: 2 });
  const biasesOf = ({ bias }: Kernels): (Tensor | undefined)[] =>
    bias && resetAfter ? executeOp("Unpack", [bias], { num: 2 }) : [bias];
  const open = (sums: Tensor): Tensor[] =>
    isElementwise ? split(gate(sums), 2, -1) : split(sums, 2, -1).map((part) => gate(part));
  const blend = (update: Tensor, previous: Tensor, sum: Tensor): Tensor[] => [
    add(mul(update, previous), mul(sub(1, update), activate(sum))),
  ];

  const resettingAfter = (weights: Kernels, masks: Masks): Step => {
    const recalled = throughMasks(recall, masks, weights.recurrent, biasesOf(weights)[1]);
    return (projected, [h]) => {
      const [gates, candidate] = parted(projected);
      const [recalledGates, recalledCandidate] = parted(recalled(h));
      const [update, reset] = open(add(gates, recalledGates));
      return blend(update, h, add(candidate, mul(reset, recalledCandidate)));
    };
  };
  const resettingBefore = (weights: Kernels, masks: Masks): Step => {
    const [toGates, toCandidate] = parted(weights.recurrent);
    const recalledGates = throughMasks(recall, masks.slice(0, 2), toGates);
    const recalledCandidate = throughMasks(recall, masks.slice(-1), toCandidate);
    return (projected, [h]) => {
      const [gates, candidate] = parted(projected);
      const [update, reset] = open(add(gates, recalledGates(h)));
      return blend(update, h, add(candidate, recalledCandidate(mul(reset, h))));
    };
  };
  return {
    stateSizes: ([batch]) => [[batch, units]],
    projector(masks) {
      const weights = kernels();
      return throughMasks(project, masks, weights.kernel, biasesOf(weights)[0]);
    },
    stepper: (masks) => (resetAfter ? resettingAfter : resettingBefore)(kernels(), masks),
  };
}
