import type { TensorLike } from "../dispatch/create.ts";
import type { Like, Operand } from "../dispatch/deferred.ts";
import { applyOp, NO_ATTRS } from "../dispatch/dispatch.ts";
import { op } from "../dispatch/execute-op.ts";
import { unary } from "../ops/apply.ts";
import { checkRank } from "../rules/rule.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { isComplex } from "../tensor/dtype.ts";
import { Tensor } from "../tensor/tensor.ts";
import { axesBelow, compose } from "./operands.ts";

const swapLastAxes = (x: Tensor): Tensor =>
  op("Transpose", [x, [...axesBelow(x.rank - 2), x.rank - 1, x.rank - 2]]);

/**
 * The matrix product over the last two axes. Any axes before them broadcast.
 *
 * @example
 * tfn.matMul([[1, 2]], [[3], [4]]); // [[11]]
 */
export function matMul<A extends Operand, B extends Operand>(
  a: A,
  b: B,
  transposeA = false,
  transposeB = false,
): Like<A, B> {
  if (!(a instanceof Tensor && b instanceof Tensor)) {
    return compose("matMul", [a, b], (left, right) => matMul(left, right, transposeA, transposeB));
  }
  const isPlain = !transposeA && !transposeB;
  if (a.spec.shape.length === 2 && b.spec.shape.length === 2) {
    return applyOp(
      "MatMul",
      [a, b],
      isPlain ? NO_ATTRS : { transpose_a: transposeA, transpose_b: transposeB },
    )[0] as Like<A, B>;
  }
  if (isPlain || !isComplex(a.dtype))
    return applyOp("BatchMatMulV2", [a, b], { adj_x: transposeA, adj_y: transposeB })[0] as Like<
      A,
      B
    >;
  // The op's own flags would conjugate too.
  return compose("matMul", [], () =>
    matMul(transposeA ? swapLastAxes(a) : a, transposeB ? swapLastAxes(b) : b),
  );
}

/**
 * The product of vectors and matrices: the last axis of `a` meets the first of `b`.
 *
 * @example
 * tfn.dot([1, 2], [3, 4]); // 11
 */
export const dot = <A extends Operand, B extends Operand>(a: A, b: B): Like<A, B> =>
  compose("dot", [a, b], (left, right) => {
    const shape = [
      ...checkRank("a", left, 1, 2).slice(0, -1),
      ...checkRank("b", right, 1, 2).slice(1),
    ];
    const rows = left.rank === 1 ? op("ExpandDims", [left, 0]) : left;
    const columns = right.rank === 1 ? op("ExpandDims", [right, 1]) : right;
    return op("Reshape", [matMul(rows, columns), shape]);
  });

/**
 * Every element of one vector times every element of another.
 *
 * @example
 * tfn.outerProduct([1, 2], [3, 4]); // [[3, 4], [6, 8]]
 */
export const outerProduct = (a: TensorLike, b: TensorLike): Tensor =>
  compose("outerProduct", [a, b], (left, right) => {
    checkRank("a", left, 1);
    checkRank("b", right, 1);
    return op("Mul", [op("ExpandDims", [left, 1]), right]);
  });

const labelsOf = (term: string): string[] => term.match(/\.\.\.|./g) ?? [];

/** NumPy's rule: the ellipsis, then in alphabetical order the labels that occur once. */
const impliedOutput = (labels: readonly string[]): string =>
  [...new Set(labels)]
    .filter((label) => label === "..." || labels.indexOf(label) === labels.lastIndexOf(label))
    .sort()
    .join("");

/**
 * Sums products in Einstein's notation, as NumPy does. More than two operands are contracted from
 * left to right.
 *
 * @example
 * tfn.einsum("ij,j->i", [[1, 2], [3, 4]], [1, 1]); // [3, 7]
 * tfn.einsum("i,i,i", [1, 2], [3, 4], [5, 6]); // 63
 */
export const einsum = (equation: string, ...operands: TensorLike[]): Tensor =>
  compose("einsum", operands, (...tensors) => {
    checkType("the equation", equation, "string");
    const [left, given, extra] = equation.replace(/\s/g, "").split("->");
    const terms = left.split(",");
    if (terms.length !== tensors.length || extra !== undefined) {
      invalid(`"${equation}" is not an equation for ${tensors.length} operands.`);
    }
    const output = given ?? impliedOutput(terms.flatMap(labelsOf));
    while (terms.length > 2) {
      const pair = terms.splice(0, 2);
      const needed = [...terms, output].flatMap(labelsOf);
      const kept = [...new Set(pair.flatMap(labelsOf))]
        .filter((label) => needed.includes(label))
        .join("");
      tensors.unshift(op("Einsum", [tensors.splice(0, 2)], { equation: `${pair}->${kept}` }));
      terms.unshift(kept);
    }
    return op("Einsum", [tensors], { equation: `${terms}->${output}` });
  });

/**
 * The sum of each matrix's diagonal.
 *
 * @example
 * tfn.trace([[1, 2], [3, 4]]); // 5
 */
export const trace = (x: TensorLike): Tensor =>
  compose("trace", [x], (matrices) => op("Sum", [unary("MatrixDiagPart", matrices), -1]));
