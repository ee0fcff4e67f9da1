import { tensor } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import type { Padded } from "../rules/rearranging.ts";
import type { Call } from "../rules/rule.ts";
import { withItem } from "../rules/strided-view.ts";
import { minus, plus, sameSize } from "../sizes/arithmetic.ts";
import { isComplex } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/tensor.ts";

function sliceAxis(x: Tensor, axis: number, start: number, size: number): Tensor {
  const starts = x.shape.map((_, index) => (index === axis ? start : 0));
  return op("Slice", [x, starts, withItem(x.shape, axis, size)]);
}

/** Folds each border back onto the elements that it mirrored. */
function mirrorPadGrad([dy]: readonly Tensor[], call: Call<Padded & { edge: number }>): Tensor[] {
  const { paddings, edge } = call.geometry;
  const dx = paddings.reduce((x, [before, after], axis) => {
    const size = minus(x.shape[axis], plus(before, after));
    const fold = (sum: Tensor, start: number, width: number, target: number): Tensor => {
      if (sameSize(width, 0)) return sum;
      const mirrored = op("ReverseV2", [sliceAxis(x, axis, start, width), [axis]]);
      const around = paddings.map((_, i) =>
        i === axis ? [target, minus(size, plus(target, width))] : [0, 0],
      );
      // Negative zero is the one number that changes nothing when it is added.
      const filler = tensor(
        isComplex(x.dtype) ? [-0, -0] : x.dtype.includes("int") ? 0 : -0,
        [],
        x.dtype,
      );
      return op("AddV2", [sum, op("PadV2", [mirrored, around, filler])]);
    };
    const folded = fold(sliceAxis(x, axis, before, size), 0, before, edge);
    return fold(folded, plus(before, size), after, minus(size, plus(after, edge)));
  }, dy);
  return [dx];
}

export const movementDecompositions: Implementations = {
  ConjugateTranspose: implement(([x, perm]) => {
    const transposed = op("Transpose", [x, perm]);
    return [isComplex(x.dtype) ? op("Conj", [transposed]) : transposed];
  }),
  MirrorPadGrad: implement(mirrorPadGrad),
  NthElement: implement(([x], { geometry, attrs, outputs }: Call<{ n: number }>) => {
    const axis = x.rank - 1;
    const k = attrs.reverse ? geometry.n + 1 : minus(x.shape[axis], geometry.n);
    const last = sliceAxis(op("TopKV2", [x, k]), axis, minus(k, 1), 1);
    return [op("Reshape", [last, outputs[0].shape])];
  }),
  Bucketize: implement(([x], { attrs }: Call<unknown, { boundaries: number[] }>) => {
    // The boundaries are float32, and TensorFlow compares an integer with them as a float32.
    const dtype = x.dtype === "float64" ? x.dtype : "float32";
    const boundaries = tensor([attrs.boundaries.map(Math.fround)], null, dtype);
    const values = op("Reshape", [op("Cast", [x], { DstT: dtype }), [1, x.size]]);
    return [op("Reshape", [op("UpperBound", [boundaries, values]), x.shape])];
  }),
};
