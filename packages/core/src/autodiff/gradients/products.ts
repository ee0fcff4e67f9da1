/** Matrix products and einsum. */

import { mul } from "../../api/arithmetic.ts";
import { cast, eye } from "../../api/creation.ts";
import { gather, unsortedSegmentSum } from "../../api/indexing.ts";
import { sum } from "../../api/reductions.ts";
import { expandDims, transpose } from "../../api/shapes.ts";
import { unstack } from "../../api/slicing.ts";
import { op } from "../../dispatch/execute-op.ts";
import { forOps } from "../../rules/rule.ts";
import { sameSize } from "../../sizes/arithmetic.ts";
import { unsupported } from "../../support/errors.ts";
import { sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradients, gradient, type InputGradient, type Step } from "../gradient.ts";
import { conjugate, spreadTo, withShape } from "./helpers.ts";

type Product = (a: Tensor, b: Tensor, flipA: boolean, flipB: boolean) => Tensor;

const plain: Product = (a, b, transpose_a, transpose_b) =>
  op("MatMul", [a, b], { transpose_a, transpose_b });

/** Flipping also conjugates here. */
export const batched: Product = (a, b, adj_x, adj_y) =>
  op("BatchMatMulV2", [a, b], { adj_x, adj_y });

/** The operands are functions, since each is read only for the other's gradient. */
const ofProduct = (
  times: Product,
  dy: Tensor,
  a: () => Tensor,
  b: () => Tensor,
  flipA: boolean,
  flipB: boolean,
): (() => Tensor)[] => [
  () => (flipA ? times(b(), dy, flipB, true) : times(dy, b(), false, !flipB)),
  () => (flipB ? times(dy, a(), true, flipA) : times(a(), dy, !flipA, false)),
];

const asRows = (x: Tensor): Tensor =>
  withShape(x, [sizeOf(x.shape.slice(0, -1)), x.shape[x.rank - 1]]);

function ofBatchedProduct(
  given: Tensor,
  [a, b]: readonly Tensor[],
  { attrs }: Step<{ adj_x: boolean; adj_y: boolean }>,
): InputGradient[] {
  const { adj_x, adj_y } = attrs;
  const dy = cast(given, a.dtype);
  if (b.rank > 2 || adj_x)
    return ofProduct(
      batched,
      dy,
      () => a,
      () => b,
      adj_x,
      adj_y,
    );
  // Weights that the batch shares: one tall product, with no gradient for each example to add up.
  const [byA, byB] = ofProduct(
    batched,
    asRows(dy),
    () => asRows(a),
    () => b,
    false,
    adj_y,
  );
  return [() => withShape(byA(), a.shape), byB];
}

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/**
 * One letter for each axis of the operands and then the result. An axis of size 1 that an ellipsis
 * broadcasts gets a letter of its own, so that no broadcasting is left.
 */
function spellOut(equation: string, tensors: readonly Tensor[]): string[][] {
  const spare = [...LETTERS].filter((letter) => !equation.includes(letter));
  const fresh = (): string =>
    spare.pop() ?? unsupported("its gradient has more axes than there are letters.");
  const terms = equation
    .replace(/\s/g, "")
    .split(/,|->/)
    .map((term) => term.split("..."));
  const covered = terms.map(([before, after], index) => {
    const { shape } = tensors[index];
    return after === undefined ? [] : shape.slice(before.length, shape.length - after.length);
  });
  const full = covered[covered.length - 1];
  const shared = full.map(fresh);
  return terms.map(([before, after = ""], index) => {
    const offset = full.length - covered[index].length;
    const middle = covered[index].map((size, axis) =>
      sameSize(size, full[offset + axis]) ? shared[offset + axis] : fresh(),
    );
    return [...before, ...middle, ...after];
  });
}

function ofEinsum(
  dy: Tensor,
  inputs: readonly Tensor[],
  { attrs }: Step<{ equation: string }>,
): InputGradient[] {
  const terms = spellOut(attrs.equation, [...inputs, dy]);
  return inputs.map(({ shape }, index) => () => {
    const own = terms[index];
    const known = terms.toSpliced(index, 1).reverse();
    const isFound = own.map(
      (label, axis) => own.indexOf(label) === axis && known.some((term) => term.includes(label)),
    );
    const equation = `${known.map((term) => term.join(""))}->${own.filter((_, axis) => isFound[axis]).join("")}`;
    const found = op("Einsum", [[dy, ...inputs.toSpliced(index, 1).map(conjugate)]], { equation });
    // Axes that were summed away get copies, and a repeated label keeps only its diagonal.
    let dx = spreadTo(
      withShape(
        found,
        shape.map((size, axis) => (isFound[axis] ? size : 1)),
      ),
      shape,
    );
    own.forEach((label, axis) => {
      const first = own.indexOf(label);
      if (first === axis) return;
      const diagonal = eye(shape[axis], shape[axis], [], dy.dtype);
      dx = mul(
        dx,
        withShape(
          diagonal,
          shape.map((size, other) => (other === axis || other === first ? size : 1)),
        ),
      );
    });
    return dx;
  });
}

function ofSparseProduct(
  dy: Tensor,
  [indices, values, , b]: readonly Tensor[],
  { attrs }: Step<{ adjoint_a: boolean; adjoint_b: boolean }>,
): InputGradient[] {
  const { adjoint_a, adjoint_b } = attrs;
  const coordinates = unstack(indices, 1);
  const [rows, columns] = adjoint_a ? coordinates.reverse() : coordinates;
  const flip = (x: Tensor): Tensor => (adjoint_b ? transpose(x, null, true) : x);
  const ofA = (x: Tensor): Tensor => (adjoint_a ? conjugate(x) : x);
  const picked = gather(dy, rows);
  return [
    null,
    () => ofA(sum(mul(picked, conjugate(gather(flip(b), columns))), 1)),
    null,
    () =>
      flip(
        unsortedSegmentSum(
          mul(picked, expandDims(conjugate(ofA(values)), 1)),
          columns,
          b.shape[adjoint_b ? 1 : 0],
        ),
      ),
  ];
}

export const productGradients = (): Gradients => ({
  MatMul: gradient(
    "others",
    (dy, [a, b], { attrs }: Step<{ transpose_a: boolean; transpose_b: boolean }>) =>
      ofProduct(
        plain,
        dy,
        () => conjugate(a),
        () => conjugate(b),
        attrs.transpose_a,
        attrs.transpose_b,
      ),
  ),
  ...forOps("BatchMatMul BatchMatMulV2 BatchMatMulV3", gradient("others", ofBatchedProduct)),
  Einsum: gradient("others", ofEinsum),
  SparseTensorDenseMatMul: gradient("others", ofSparseProduct),
});
