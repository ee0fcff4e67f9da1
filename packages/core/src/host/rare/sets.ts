/** Ops that take the last axis for a set, a sequence or a bag of values. */
import { tensor } from "../../dispatch/create.ts";
import { op } from "../../dispatch/execute-op.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../../dispatch/implementation.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { keyOfBytes } from "../../tensor/host-tensor.ts";
import { checkShape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { blank, checkSameShape, range, splitsIn, takeRows, tensorOf } from "../elements.ts";
import {
  bigintsIn,
  checkInside,
  comparePoints,
  indicesOf,
  int64s,
  offsetOf,
  type Point,
} from "../sparse/coordinates.ts";
import { lengthsOf, longestOf } from "../sparse/rows.ts";
import { groupNumbers, groupsOf, rowsOf, type Sparse, sparseIn } from "./groups.ts";

type Key = number | bigint | string;

const keysIn = (values: Tensor): ArrayLike<Key> =>
  values.dtype === "string"
    ? values.host<Uint8Array[]>().map(keyOfBytes)
    : (values.dataSync() as Int32Array);

function denseIn(x: Tensor, leastRank: number, mostRank = Infinity): Sparse {
  const shape = checkRank("a dense operand", x, leastRank, mostRank);
  const strides = shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
  const points = range(x.size).map((at) =>
    shape.map((size, axis) => BigInt(Math.floor(at / strides[axis]) % size)),
  );
  return { points, values: op("Reshape", [x, [-1]]), shape: shape.map(BigInt) };
}

function setIn(inputs: readonly Tensor[], mustBeSorted: unknown): Sparse {
  const set = sparseIn(inputs, 2);
  set.points.forEach((point, at) => {
    checkInside(point, set.shape);
    if (mustBeSorted && at > 0 && comparePoints(set.points[at - 1], point) >= 0)
      invalid(`index [${point}] is repeated or out of order. SparseReorder sorts indices.`);
  });
  return set;
}

/** The rows that either operand has, with each one's entries as positions in the joined values. */
function pairedRows(a: Sparse, b: Sparse) {
  const values = op("ConcatV2", [[a.values, b.values], 0]);
  const rows = groupsOf(rowsOf([...a.points, ...b.points])).map(({ key, members }) => ({
    key,
    first: members.filter((at) => at < a.points.length),
    second: members.filter((at) => at >= a.points.length),
  }));
  return { values, keys: keysIn(values), rows };
}

const SET_OPERATIONS = new Map<unknown, (inA: boolean, inB: boolean) => boolean>([
  ["a-b", (inA, inB) => inA && !inB],
  ["b-a", (inA, inB) => inB && !inA],
  ["intersection", (inA, inB) => inA && inB],
  ["union", () => true],
]);

const setOperation = (denseCount: number): Implementation =>
  implement((inputs, { attrs }: Call) => {
    const isKept =
      SET_OPERATIONS.get(String(attrs.set_operation).toLowerCase()) ??
      invalid(`set_operation must be one of ${[...SET_OPERATIONS.keys()].join(", ")}.`);
    const [a, b] = [0, denseCount > 0 ? 1 : 3].map((start, side) =>
      side < denseCount
        ? denseIn(inputs[start], 2)
        : setIn(inputs.slice(start), attrs.validate_indices),
    );
    const [outer, other] = rowsOf([a.shape, b.shape]);
    if (`${outer}` !== `${other}`)
      invalid(`the shapes [${a.shape}] and [${b.shape}] differ before their last axis.`);
    const { values, keys, rows } = pairedRows(a, b);
    const sets = rows.map(({ first, second }) => {
      const [inA, inB] = [first, second].map((side) => new Map(side.map((at) => [keys[at], at])));
      return [...new Map([...inA, ...inB])]
        .filter(([key]) => isKept(inA.has(key), inB.has(key)))
        .sort(([left], [right]) => (left < right ? -1 : 1))
        .map(([, at]) => at);
    });
    const points = sets.flatMap((set, row) => set.map((_, at) => [...rows[row].key, BigInt(at)]));
    const width = BigInt(longestOf(sets.map(({ length }) => length)));
    return [
      indicesOf(points, a.shape.length),
      takeRows(values, sets.flat()),
      int64s([...outer, width]),
    ];
  });

const SetSize = implement((inputs, { attrs }: Call) => {
  const { points, values, shape } = setIn(inputs, attrs.validate_indices);
  const outer = checkShape(shape.slice(0, -1).map(Number));
  const [sizes, keys] = [blank("int32", outer), keysIn(values)];
  for (const { key, members } of groupsOf(rowsOf(points)))
    sizes[offsetOf(key, outer)] = new Set(members.map((at) => keys[at])).size;
  return [tensorOf("int32", outer, sizes)];
});

function levenshtein(a: readonly Key[], b: readonly Key[]): number {
  const costs = Int32Array.from(range(b.length + 1));
  for (const item of a) {
    let diagonal = costs[0]++;
    for (let at = 1; at <= b.length; at++) {
      const replaced = diagonal + Number(item !== b[at - 1]);
      diagonal = costs[at];
      costs[at] = Math.min(replaced, costs[at] + 1, costs[at - 1] + 1);
    }
  }
  return costs[b.length];
}

const EditDistance = implement((inputs, { attrs }: Call) => {
  const [guess, truth] = [sparseIn(inputs, 2), sparseIn(inputs.slice(3), 2)];
  if (guess.shape.length !== truth.shape.length)
    invalid(`the shapes [${guess.shape}] and [${truth.shape}] differ in rank.`);
  const larger = guess.shape.map((size, axis) => Math.max(Number(size), Number(truth.shape[axis])));
  const outer = checkShape(larger.slice(0, -1));
  const distances = blank("float32", outer);
  const { keys, rows } = pairedRows(guess, truth);
  for (const { key, first, second } of rows) {
    const [a, b] = [first, second].map((side) => side.map((at) => keys[at]));
    distances[offsetOf(key, outer)] = levenshtein(a, b) / (attrs.normalize ? b.length : 1);
  }
  return [tensorOf("float32", outer, distances)];
});

type Counting = Call<unknown, { minlength: number; maxlength: number; binary_output: boolean }>;

/** `rows` has each value's row, and `outer` their number. Both are empty for a vector. */
function count(rows: Point[], outer: Point, values: Tensor, weights: Tensor, call: Counting) {
  const { minlength, maxlength, binary_output } = call.attrs;
  const { dtype } = weights;
  if (weights.size > 0) checkSameShape("weights", weights, values.shape);
  const bins = bigintsIn(values);
  if (bins.some((bin) => bin < 0)) invalid("the values to count must not be negative.");
  const kept = range(bins.length).filter((at) => maxlength < 0 || bins[at] < maxlength);
  const groups = groupsOf(kept.map((at) => [...checkInside(rows[at], outer), bins[at]]));
  const largest =
    BigInt64Array.from(kept, (at) => bins[at])
      .sort()
      .at(-1) ?? 0n;
  const needed = largest < minlength ? BigInt(minlength) : largest + 1n;
  const counts = groups.map(({ members }) => (binary_output ? 1 : members.length));
  const weigh = (): Tensor =>
    op("UnsortedSegmentSum", [
      takeRows(op("Reshape", [weights, [-1]]), kept),
      groupNumbers(groups, kept.length),
      groups.length,
    ]);
  return [
    indicesOf(
      groups.map(({ key }) => key),
      outer.length + 1,
    ),
    weights.size > 0 && !binary_output ? weigh() : tensor(counts, [counts.length], dtype),
    int64s([...outer, maxlength < 0 ? needed : BigInt(maxlength)]),
  ];
}

function countRows({ points, shape }: Sparse, values: Tensor, weights: Tensor, call: Counting) {
  const rowOf = (point: Point): Point => point.slice(0, Math.min(shape.length - 1, 1));
  return count(points.map(rowOf), rowOf(shape), values, weights, call);
}

export const setKernels: Implementations = {
  DenseToDenseSetOperation: setOperation(2),
  DenseToSparseSetOperation: setOperation(1),
  SparseToSparseSetOperation: setOperation(0),
  SetSize,
  EditDistance,
  DenseCountSparseOutput: implement(([values, weights], call: Counting) =>
    countRows(denseIn(values, 1, 2), values, weights, call),
  ),
  SparseCountSparseOutput: implement((inputs, call: Counting) =>
    countRows(sparseIn(inputs, 1), inputs[1], inputs[3], call),
  ),
  RaggedCountSparseOutput: implement(([splits, values, weights], call: Counting) => {
    const lengths = lengthsOf(splitsIn(splits, values.size));
    const rows = lengths.flatMap((length, row) => range(length).map(() => [BigInt(row)]));
    return count(rows, [BigInt(lengths.length)], values, weights, call);
  }),
};
