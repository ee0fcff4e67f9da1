import { executeOp, op } from "../../dispatch/execute-op.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../../dispatch/implementation.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { checkIndex, checkSameShape, integers, misshapen, numbersIn, range } from "../elements.ts";
import { checkInside, offsetOf, pointsIn } from "../sparse/coordinates.ts";

/** Combines each stored value with the element of a dense tensor that broadcasts to its place. */
const withDense = (name: string): Implementation =>
  implement(([indices, values, denseShape, dense]) => {
    const wanted = [checkRank("sp_values", values, 1)[0], checkRank("sp_shape", denseShape, 1)[0]];
    checkSameShape("sp_indices", indices, wanted);
    const sizes = numbersIn(denseShape);
    const skipped = sizes.length - dense.rank;
    if (skipped < 0 || dense.shape.some((size, at) => size !== 1 && size !== sizes[skipped + at]))
      misshapen("dense", dense.shape, sizes);
    const offsets = pointsIn(indices).map((point) => {
      const tail = checkInside(point, sizes).slice(skipped);
      return offsetOf(
        tail.map((at, axis) => (dense.shape[axis] === 1 ? 0n : at)),
        dense.shape,
      );
    });
    return [
      op(name, [values, op("GatherV2", [op("Reshape", [dense, [-1]]), integers(offsets), 0])]),
    ];
  });

/** The first parts are one longer where the size does not divide evenly. */
const SparseSplit = implement(
  ([splitDim, ...input], { attrs }: Call<unknown, { num_split: number }>) => {
    checkRank("split_dim", splitDim, 0);
    const [[given], sizes, count] = [numbersIn(splitDim), numbersIn(input[2]), attrs.num_split];
    const axis = checkIndex(given < 0 ? given + sizes.length : given, sizes.length, "split_dim");
    if (count > sizes[axis]) invalid(`cannot split ${sizes[axis]} into ${count} parts.`);
    const startOf = (part: number): number =>
      part * Math.floor(sizes[axis] / count) + Math.min(part, sizes[axis] % count);
    const parts = range(count).map((part) => {
      const start = sizes.map(() => 0).with(axis, startOf(part));
      const size = sizes.with(axis, startOf(part + 1) - startOf(part));
      return executeOp("SparseSlice", [...input, integers(start), integers(size)]);
    });
    return range(3).flatMap((output) => parts.map((part) => part[output]));
  },
);

export const sparseKernels: Implementations = {
  SparseSplit,
  SparseDenseCwiseAdd: withDense("AddV2"),
  SparseDenseCwiseMul: withDense("Mul"),
  SparseDenseCwiseDiv: withDense("Div"),
};
