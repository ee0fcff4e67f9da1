import { op } from "../../execute-op.ts";
import { type Implementation, type Implementations, implement } from "../../implementation.ts";
import { checkRank } from "../../rules/rule.ts";
import { integers, misshapen, numbersIn } from "../elements.ts";
import { checkInside, offsetOf, pointsIn } from "../sparse/coordinates.ts";

/** Combines each stored value with the element of a dense tensor that broadcasts to its place. */
const withDense = (name: string): Implementation =>
  implement(([indices, values, denseShape, dense]) => {
    const wanted = [checkRank("sp_values", values, 1)[0], checkRank("sp_shape", denseShape, 1)[0]];
    if (`${indices.shape}` !== `${wanted}`) misshapen("sp_indices", indices.shape, wanted);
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

export const sparseKernels: Implementations = {
  SparseDenseCwiseAdd: withDense("AddV2"),
  SparseDenseCwiseMul: withDense("Mul"),
  SparseDenseCwiseDiv: withDense("Div"),
};
