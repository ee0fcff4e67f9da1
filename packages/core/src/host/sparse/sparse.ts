import { op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import type { Call, GeometryOf } from "../../rules/rule.ts";
import type { sparseReduce } from "../../rules/sparse.ts";
import { invalid } from "../../support/errors.ts";
import { arrayLength } from "../../tensor/host-tensor.ts";
import { tidy } from "../../tensor/lifetime.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import {
  checkIndex,
  copy,
  elementsIn,
  filled,
  integers,
  numbersIn,
  range,
  takeRows,
  tensorOf,
} from "../elements.ts";
import { zeros } from "../state/list.ts";
import {
  bigintsIn,
  checkInside,
  comparePoints,
  indicesOf,
  int64s,
  offsetOf,
  orderOf,
  type Point,
  pointsIn,
  sumInto,
} from "./coordinates.ts";

/** How many products a sparse matrix product holds at once. */
const PRODUCTS_PER_PASS = 2 ** 20;

const product = (sizes: Point): bigint => sizes.reduce((total, size) => total * size, 1n);

function denseShapeIn(tensor: Tensor): Point {
  const sizes = bigintsIn(tensor);
  return sizes.every((size) => size >= 0)
    ? sizes
    : invalid(`the shape [${sizes}] has a negative size.`);
}

function sorted(points: readonly Point[], values: Tensor, rank: number): Tensor[] {
  const order = orderOf(points);
  return [
    indicesOf(
      order.map((at) => points[at]),
      rank,
    ),
    takeRows(values, order),
  ];
}

export const sparseKernels: Implementations = {
  SparseToDense: implement(
    ([indices, , values, fallback], { attrs, outputs: [{ dtype, shape }] }: Call) => {
      const data = filled(dtype, shape, elementsIn(fallback));
      const [from, width] = [elementsIn(values), arrayLength(dtype, 1)];
      pointsIn(indices).forEach((point, at, points) => {
        if (attrs.validate_indices && at > 0 && comparePoints(points[at - 1], point) >= 0) {
          invalid(`index [${point}] is repeated or out of order. SparseReorder sorts indices.`);
        }
        copy(data, offsetOf(point, shape) * width, from, values.rank * at * width, width);
      });
      return [tensorOf(dtype, shape, data)];
    },
  ),
  SparseFillEmptyRows: implement(([indices, values, denseShape, fallback]) => {
    const points = pointsIn(indices);
    const rows = range(Number(denseShapeIn(denseShape)[0])).map((): number[] => []);
    points.forEach(([row], at) => void rows[checkIndex(Number(row), rows.length, "row")].push(at));
    const isEmpty = Uint8Array.from(rows, ({ length }) => (length ? 0 : 1));
    const origin = range(denseShape.size - 1).map(() => 0n);
    const order = rows.flatMap((row) => (row.length ? row : -1));
    const complete = rows.flatMap((row, at) =>
      row.length ? row.map((from) => points[from]) : [[BigInt(at), ...origin]],
    );
    const places = range(points.length);
    order.forEach((from, to) => {
      if (from >= 0) places[from] = to;
    });
    return [
      indicesOf(complete, denseShape.size),
      takeRows(values, order, fallback),
      tensorOf("bool", [rows.length], isEmpty),
      integers(places),
    ];
  }),
  SparseReshape: implement(([indices, inputShape, newShape]) => {
    const [from, wanted] = [denseShapeIn(inputShape), bigintsIn(newShape)];
    const rest = product(wanted.filter((size) => size !== -1n));
    const shape = wanted.map((size, axis) =>
      axis === wanted.indexOf(-1n) && rest > 0 ? product(from) / rest : size,
    );
    if (shape.some((size) => size < 0) || product(shape) !== product(from)) {
      invalid(`cannot reshape [${from}] to [${wanted}].`);
    }
    if (`${shape}` === `${from}`) return [indices, inputShape];
    const strides = shape.map((_, axis) => product(shape.slice(axis + 1)));
    const points = pointsIn(indices).map((point) => {
      if (product(from) === 0n) checkInside(point, from);
      let offset = point.reduce((sum, at, axis) => sum * from[axis] + at, 0n);
      return strides.map((stride) => {
        const coordinate = offset / stride;
        offset %= stride;
        return coordinate;
      });
    });
    return [indicesOf(points, shape.length), int64s(shape)];
  }),
  SparseReorder: implement(([indices, values, shape]) =>
    sorted(pointsIn(indices), values, denseShapeIn(shape).length),
  ),
  SparseConcat: implement((inputs, { attrs }: Call<unknown, { N: number; concat_dim: number }>) => {
    const [indices, values, shapes] = [0, 1, 2].map((arg) =>
      inputs.slice(arg * attrs.N, (arg + 1) * attrs.N),
    );
    const shape = bigintsIn(shapes[0]);
    const axis = (attrs.concat_dim + shape.length) % shape.length;
    shape[axis] = 0n;
    const points = shapes.map(denseShapeIn).flatMap((own, part) => {
      if (own.some((size, at) => at !== axis && size !== shape[at])) {
        invalid(`the shapes [${bigintsIn(shapes[0])}] and [${own}] differ outside axis ${axis}.`);
      }
      const start = shape[axis];
      shape[axis] += own[axis];
      return pointsIn(indices[part]).map((point) => point.with(axis, point[axis] + start));
    });
    return [...sorted(points, op("ConcatV2", [values, 0]), shape.length), int64s(shape)];
  }),
  SparseSlice: implement(([indices, values, denseShape, starts, sizes]) => {
    const [start, size, points] = [bigintsIn(starts), bigintsIn(sizes), pointsIn(indices)];
    const shape = denseShapeIn(denseShape).map((whole, axis) => {
      const left = whole - start[axis];
      if (left <= 0) return 0n;
      return left - size[axis] < 0 ? left : size[axis];
    });
    if (shape.some((extent) => extent < 0)) invalid(`size [${size}] is negative.`);
    const moved = points.map((point) => point.map((at, axis) => at - start[axis]));
    const kept = range(points.length).filter((row) =>
      moved[row].every((at, axis) => at >= 0 && at < size[axis]),
    );
    return [
      indicesOf(
        kept.map((row) => moved[row]),
        shape.length,
      ),
      takeRows(values, kept),
      int64s(shape),
    ];
  }),
  SparseTensorDenseAdd: implement(([indices, values, , dense]) => {
    const points = pointsIn(indices).map((point) => checkInside(point, dense.shape));
    return [points.length ? op("TensorScatterAdd", [dense, indices, values]) : dense];
  }),
  SparseTensorDenseMatMul: implement(
    ([indices, values, aShape, b], { attrs, outputs: [{ dtype, shape, size }] }: Call) => {
      let sum = zeros(dtype, shape);
      if (size === 0 || b.size === 0) return [sum];
      const sizes = numbersIn(aShape);
      const points = pointsIn(indices).map((point) => checkInside(point, sizes).map(Number));
      const matrix = attrs.adjoint_b ? op("ConjugateTranspose", [b, [1, 0]]) : b;
      const factors =
        attrs.adjoint_a && dtype.startsWith("complex") ? op("Conj", [values]) : values;
      // A pass copies the sum, so it takes at least as many entries as the sum has rows.
      const perPass = Math.max(Math.ceil(PRODUCTS_PER_PASS / shape[1]), shape[0]);
      for (let start = 0; start < points.length; start += perPass) {
        const part = points.slice(start, start + perPass);
        using before = sum;
        sum = tidy(() => {
          const along = (axis: number) =>
            integers(part.map((point) => point[attrs.adjoint_a ? 1 - axis : axis]));
          const scales = op("Slice", [factors, [start], [part.length]]);
          const terms = op("Mul", [
            op("GatherV2", [matrix, along(1), 0]),
            op("ExpandDims", [scales, 1]),
          ]);
          return op("TensorScatterAdd", [before, op("ExpandDims", [along(0), 1]), terms]);
        });
      }
      return [sum];
    },
  ),
  SparseReduceSum: implement(
    (
      [indices, values],
      { geometry, outputs: [{ shape }] }: Call<GeometryOf<typeof sparseReduce>>,
    ) => {
      const { kept, sizes } = geometry;
      const keptSizes = kept.map((axis) => sizes[axis]);
      const offsets = pointsIn(indices).map((point) =>
        offsetOf(
          kept.map((axis) => point[axis]),
          keptSizes,
        ),
      );
      return [sumInto(shape, values, offsets)];
    },
  ),
};
