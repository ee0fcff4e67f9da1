/** Arithmetic on sparse tensors. Only the indices are read, so the tape can follow the values. */

import { op } from "../../dispatch/execute-op.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../../dispatch/implementation.ts";
import { add, realDiv, sub } from "../../ops/arithmetic.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { checkShape, normalizeAxis, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { numbersIn, range } from "../elements.ts";
import {
  checkInside,
  comparePoints,
  indicesOf,
  int64s,
  offsetOf,
  orderOf,
  type Point,
  sumInto,
} from "../sparse/coordinates.ts";
import { zeros } from "../state/list.ts";
import { groupNumbers, groupsOf, rowsOf, sparseIn } from "./groups.ts";

const gather = (values: Tensor, places: readonly number[] | Int32Array): Tensor =>
  op("GatherV2", [values, Int32Array.from(places), 0]);

/** Two sorted operands' values at every point that either has, with zeros where it has none. */
function aligned(inputs: readonly Tensor[]) {
  const [a, b] = [sparseIn(inputs, 1), sparseIn(inputs.slice(3), 1)];
  if (`${a.shape}` !== `${b.shape}`) invalid(`the shapes [${a.shape}] and [${b.shape}] differ.`);
  const [lastA, lastB] = [a.points.length, b.points.length];
  const merged: { point: Point; from: [number, number]; isShared: boolean }[] = [];
  for (let i = 0, j = 0; i < lastA || j < lastB; ) {
    const order = i === lastA ? 1 : j === lastB ? -1 : comparePoints(a.points[i], b.points[j]);
    const point = order <= 0 ? a.points[i] : b.points[j];
    const from: [number, number] = [order <= 0 ? i++ : lastA, order >= 0 ? j++ : lastB];
    merged.push({ point, from, isShared: order === 0 });
  }
  const operands = [a, b].map(({ values }, side) =>
    gather(
      op("ConcatV2", [[values, zeros(values.dtype, [1])], 0]),
      merged.map(({ from }) => from[side]),
    ),
  );
  return { merged, operands, rank: a.shape.length };
}

const SparseAdd = implement((inputs) => {
  const { merged, operands, rank } = aligned(inputs);
  checkRank("thresh", inputs[6], 0);
  const [least] = numbersIn(inputs[6]);
  const sums = add(operands[0], operands[1]);
  const wide = (): Tensor => op("Cast", [sums], { DstT: "complex128" });
  const sizes = least > 0 && numbersIn(op("ComplexAbs", [wide()], { Tout: "float64" }));
  const kept = range(merged.length).filter(
    (at) => !sizes || !merged[at].isShared || sizes[at] >= least,
  );
  const points = kept.map((at) => merged[at].point);
  return [indicesOf(points, rank), gather(sums, kept), inputs[2]];
});

const pairwise = (name: string): Implementation =>
  implement((inputs) => {
    const { merged, operands, rank } = aligned(inputs);
    const points = merged.map(({ point }) => point);
    return [indicesOf(points, rank), op(name, operands)];
  });

/** The results are in the order of the sorted indices. */
const SparseSoftmax = implement((inputs) => {
  const { points, values } = sparseIn(inputs, 2);
  const groups = groupsOf(rowsOf(points));
  const rows = groupNumbers(groups, points.length);
  const perRow = (name: string, x: Tensor): Tensor =>
    gather(op(name, [x, rows, groups.length]), rows);
  const powers = op("Exp", [sub(values, perRow("UnsortedSegmentMax", values))]);
  return [gather(realDiv(powers, perRow("UnsortedSegmentSum", powers)), orderOf(points))];
});

/** One value for each place that has any. */
function reduceSparse(name: string, inputs: readonly Tensor[], { attrs }: Call) {
  const { points, values, shape } = sparseIn(inputs, 1);
  checkRank("reduction_axes", inputs[3], 0, 1);
  const axes = numbersIn(inputs[3]).map((axis) => normalizeAxis(axis, shape.length));
  const reduced = (point: Point, stand: bigint): Point =>
    point.flatMap((at, axis) => (axes.includes(axis) ? (attrs.keep_dims ? stand : []) : at));
  const groups = groupsOf(points.map((point) => reduced(checkInside(point, shape), 0n)));
  return {
    points: groups.map(({ key }) => key),
    values: op(name, [values, groupNumbers(groups, points.length), groups.length]),
    shape: reduced(shape, 1n),
  };
}

const toSparse = (name: string): Implementation =>
  implement((inputs, call: Call) => {
    const { points, values, shape } = reduceSparse(name, inputs, call);
    return [indicesOf(points, shape.length), values, int64s(shape)];
  });

const SparseReduceMax = implement((inputs, call: Call) => {
  const { points, values, shape } = reduceSparse("UnsortedSegmentMax", inputs, call);
  const sizes = checkShape(shape.map(Number));
  const offsets = points.map((point) => offsetOf(point, sizes));
  return [sizeOf(sizes) > 0 ? sumInto(sizes, values, offsets) : zeros(values.dtype, sizes)];
});

/** Its operands are dense: that they are mostly zeros is only a hint. */
const SparseMatMul = implement((inputs, { attrs: { transpose_a, transpose_b } }: Call) => {
  const operands = inputs.map((x) => op("Cast", [x], { DstT: "float32" }));
  return [op("MatMul", operands, { transpose_a, transpose_b })];
});

export const sparseMathKernels: Implementations = {
  SparseAdd,
  SparseSparseMaximum: pairwise("Maximum"),
  SparseSparseMinimum: pairwise("Minimum"),
  SparseSoftmax,
  SparseReduceMax,
  SparseReduceMaxSparse: toSparse("UnsortedSegmentMax"),
  SparseReduceSumSparse: toSparse("UnsortedSegmentSum"),
  SparseMatMul,
};
