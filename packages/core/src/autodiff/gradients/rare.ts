/** The ops that a page loads on demand. Most are made of ops that have gradients. */
import { mul } from "../../api/arithmetic.ts";
import { cast } from "../../api/creation.ts";
import { gatherND } from "../../api/indexing.ts";
import { greater, less, logicalOr } from "../../api/logic.ts";
import { neg } from "../../api/math.ts";
import { sum } from "../../api/reductions.ts";
import { expandDims, pad } from "../../api/shapes.ts";
import { slice, stack, unstack } from "../../api/slicing.ts";
import { op } from "../../dispatch/execute-op.ts";
import type { Implementation } from "../../dispatch/implementation.ts";
import { checkCallOn } from "../../dispatch/symbolic.ts";
import { aliasKernels } from "../../host/aliases.ts";
import { lstmKernels } from "../../host/rare/block-lstm.ts";
import { iteratedRoot } from "../../host/rare/linalg.ts";
import { sparseMathKernels } from "../../host/rare/sparse-math.ts";
import { forOps } from "../../rules/rule.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradient, type Gradients, gradient } from "../gradient.ts";
import { copiesElements, definedAs, differentiateAs } from "./helpers.ts";

/** Runs the op's kernel again, under the tape. */
const throughKernel = ({ run }: Implementation): Gradient =>
  gradient("inputs", (_, given, step) => {
    const call = checkCallOn(step.op, given, step.attrs);
    return differentiateAs(step, (inputs) => run(inputs, call as never));
  });

/** Unlike the kernel, this does not read the indices, and so works under `jit`. */
const withDense = (name: string): Gradient =>
  definedAs(([indices, values, , dense]) => {
    const skipped = indices.shape[1] - dense.rank;
    const varies = dense.shape.map((size) => Number(size !== 1));
    const places = mul(slice(indices, [0, skipped], [-1, -1]), varies);
    return op(name, [values, dense.rank > 0 ? gatherND(dense, places) : dense]);
  });

/** As in TensorFlow, rounding passes the gradient on, and only V4 stops it outside the range. */
const ofRounding = gradient("inputs", (dy, [x, low, high], { op: name }) => {
  const isOutside = name === "QuantizeAndDequantizeV4" && logicalOr(less(x, low), greater(x, high));
  return [isOutside ? op("SelectV2", [isOutside, 0, dy]) : dy, null, null];
});

/** Element i of the result is element i + `by` along the axis, or zero past the ends. */
function shifted(x: Tensor, axis: number, by: number): Tensor {
  const at = x.rank + axis;
  const padded = pad(
    x,
    x.shape.map((_, each) => (each === at ? [1, 1] : [0, 0])),
  );
  return slice(padded, x.shape.map(() => 0).with(at, 1 + by), x.shape);
}

const ofTridiagonalSolve = gradient("all", (dy, [diagonals], { y }) => {
  const [above, main, below] = unstack(diagonals, -2);
  const transposed = stack([shifted(below, -1, 1), main, shifted(above, -1, -1)], -2);
  const byRhs = op("TridiagonalSolve", [transposed, dy]);
  const byDiagonal = (by: number): Tensor => sum(mul(byRhs, shifted(y, -2, by)), -1);
  return [() => neg(stack([1, 0, -1].map(byDiagonal), -2)), byRhs];
});

export const rareGradients = (): Gradients => ({
  ...Object.fromEntries(
    Object.entries({ ...lstmKernels, ...aliasKernels, ...sparseMathKernels }).map(
      ([name, kernel]) => [name, throughKernel(kernel)],
    ),
  ),
  SparseDenseCwiseAdd: withDense("AddV2"),
  SparseDenseCwiseMul: withDense("Mul"),
  SparseDenseCwiseDiv: withDense("RealDiv"),
  ...forOps("QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4", ofRounding),
  RaggedFillEmptyRows: copiesElements,
  CTCLoss: gradient("outputs", (dy, _, { outputs }) => mul(expandDims(dy, -1), outputs[1])),
  TridiagonalSolve: ofTridiagonalSolve,
  MatrixSquareRoot: definedAs(([x]) => cast(iteratedRoot(cast(x, "float64")), x.dtype)),
});
