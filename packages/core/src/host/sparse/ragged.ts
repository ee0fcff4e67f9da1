import { hostTensor } from "../../dispatch/create.ts";
import { op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import type { Call } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { isFloat } from "../../tensor/dtype.ts";
import { arrayLength } from "../../tensor/host-tensor.ts";
import { type Shape, sizeOf } from "../../tensor/shape.ts";
import { fromHost, type Tensor } from "../../tensor/tensor.ts";
import {
  blank,
  checkCount,
  checkIndex,
  copy,
  elementsIn,
  filled,
  integers,
  numbersIn,
  range,
  splitsIn,
  takeRows,
  tensorOf,
} from "../elements.ts";
import { mergeShapes } from "../state/list.ts";
import { bigintsIn, sumInto } from "./coordinates.ts";
import { lengthsOf, longestOf, splitsOf } from "./rows.ts";

/** The row splits of each level, outermost first. */
const levelsIn = (nested: readonly Tensor[], values: Tensor): number[][] =>
  nested.map((splits, level) =>
    splitsIn(splits, nested[level + 1] ? nested[level + 1].size - 1 : values.shape[0]),
  );

/** The row lengths of each level. */
function partitionsIn(tensors: Tensor[], types: readonly string[], valueCount: number): number[][] {
  const sizeOfLevel = (level: number): number =>
    tensors[level] ? tensors[level].size - Number(types[level] === "ROW_SPLITS") : valueCount;
  return types.flatMap((type, level) => {
    if (type === "FIRST_DIM_SIZE") return [];
    if (type === "ROW_SPLITS") return [lengthsOf(splitsIn(tensors[level], sizeOfLevel(level + 1)))];
    const above = tensors[level - 1];
    const aboveCount = types[level - 1] === "VALUE_ROWIDS" ? above.size : numbersIn(above).at(-1);
    const lengths = range(checkIndex(aboveCount ?? -1, Infinity, "the row count")).fill(0);
    numbersIn(tensors[level]).forEach((row, at, rows) => {
      if (row < rows[at - 1])
        invalid(`value_rowids must be sorted, but ${row} follows ${rows[at - 1]}.`);
      lengths[checkIndex(row, lengths.length, "row")]++;
    });
    if (tensors[level].size !== sizeOfLevel(level + 1)) {
      invalid(
        `there are ${tensors[level].size} value_rowids for ${sizeOfLevel(level + 1)} values.`,
      );
    }
    return [lengths];
  });
}

/** Counts, or sums the weights of, the values in each row. */
function bincount(
  shape: Shape,
  rows: number[],
  values: Tensor,
  weights: Tensor,
  isBinary: unknown,
): Tensor[] {
  const [bins, { dtype }] = [shape[shape.length - 1], weights];
  const offsets = numbersIn(values).map((value, at) =>
    checkIndex(value, Infinity, "value") < bins ? rows[at] * bins + value : -1,
  );
  const counted = isBinary ? [...new Set(offsets)] : offsets;
  const ones = () =>
    fromHost(
      hostTensor(
        counted.map(() => 1),
        undefined,
        dtype,
      ),
    );
  return [
    sumInto(shape, weights.size && !isBinary ? op("Reshape", [weights, [-1]]) : ones(), counted),
  ];
}

export const raggedKernels: Implementations = {
  RaggedTensorToTensor: implement(([wanted, values, fallback, ...partitions], { attrs }: Call) => {
    const levels = partitionsIn(partitions, attrs.row_partition_types as string[], values.shape[0]);
    const { dtype } = values;
    const inner = values.shape.slice(1);
    const natural = [levels[0].length, ...levels.map(longestOf)];
    const given = mergeShapes(
      [...natural.map(() => -1), ...inner],
      wanted.rank ? numbersIn(wanted) : null,
    ) as Shape;
    const shape = given.map((size, axis) => (size < 0 ? natural[axis] : size));
    const pattern = fallback.size === 1 ? fallback : op("BroadcastTo", [fallback, integers(inner)]);
    const data = filled(dtype, shape, elementsIn(pattern));
    // Where each row of a level starts in the output, or -1 if it is cut off.
    const places = levels.reduce(
      (parents, lengths, level) =>
        lengths.flatMap((length, row) =>
          range(length).map((at) =>
            parents[row] >= 0 && at < shape[level + 1] ? parents[row] * shape[level + 1] + at : -1,
          ),
        ),
      range(natural[0]).map((row) => (row < shape[0] ? row : -1)),
    );
    const [from, width] = [elementsIn(values), arrayLength(dtype, sizeOf(inner))];
    places.forEach((place, row) => {
      if (place >= 0) copy(data, place * width, from, row * width, width);
    });
    return [tensorOf(dtype, shape, data)];
  }),
  RaggedTensorToSparse: implement((inputs) => {
    const values = inputs[inputs.length - 1];
    const levels = levelsIn(inputs.slice(0, -1), values).map(lengthsOf);
    const inner = values.shape.slice(1);
    let points = range(levels[0].length).map((row) => [row]);
    for (const level of [...levels, ...inner]) {
      points = points.flatMap((point, row) =>
        range(typeof level === "number" ? level : level[row]).map((at) => [...point, at]),
      );
    }
    const shape = [levels[0].length, ...levels.map(longestOf), ...inner];
    return [
      integers(points.flat(), "int64", [points.length, shape.length]),
      tensorOf(values.dtype, [values.size], values.host()),
      integers(shape),
    ];
  }),
  RaggedRange: implement((inputs, { outputs: [splits, { dtype }] }: Call) => {
    // Numbers and bigints take the same arithmetic, in which only division differs.
    const columns = inputs.map(
      isFloat(dtype) ? numbersIn : (bigintsIn as never as typeof numbersIn),
    );
    const round = dtype === "float32" ? Math.fround : (value: number) => value;
    const rows = range(splits.size - 1).map((row) =>
      columns.map((column) => column[row] ?? column[0]),
    );
    const lengths = rows.map(([start, limit, delta]) => {
      if (!delta) invalid("a delta is zero.");
      const span = round(limit - start);
      const whole = Number(round(span / delta));
      const isCutShort = !isFloat(dtype) && span % delta && span > 0 === delta > 0;
      return Math.max(Math.ceil(whole) + (isCutShort ? 1 : 0), 0);
    });
    const starts = splitsOf(lengths);
    const total = starts[rows.length];
    if (!(total < 2 ** 31)) invalid(`the ranges would hold ${total} values; the limit is 2^31.`);
    const data = blank(dtype, [total]);
    rows.forEach(([start, , delta], row) => {
      for (
        let at = starts[row], value = start;
        at < starts[row + 1];
        at++, value = round(value + delta)
      ) {
        data[at] = dtype === "int32" ? Number(value) : value;
      }
    });
    return [integers(starts, splits.dtype), tensorOf(dtype, [data.length], data)];
  }),
  RaggedGather: implement((inputs) => {
    const [values, indices] = inputs.slice(-2);
    const levels = levelsIn(inputs.slice(0, -2), values);
    let rows = numbersIn(indices).map((row) => checkIndex(row, levels[0].length - 1));
    const nested = indices.shape
      .slice(1)
      .map((size, axis) => range(sizeOf(indices.shape.slice(0, axis + 1))).fill(size));
    for (const splits of levels) {
      const lengths = rows.map((row) => splits[row + 1] - splits[row]);
      checkCount(splitsOf(lengths)[rows.length]);
      nested.push(lengths);
      rows = rows.flatMap((row, at) => range(lengths[at]).map((column) => splits[row] + column));
    }
    // A scalar index takes one row, which needs no splits of its own.
    const kept = nested.slice(indices.rank ? 0 : 1);
    return [
      ...kept.map((lengths) => integers(splitsOf(lengths), inputs[0].dtype)),
      takeRows(values, rows),
    ];
  }),
  RaggedBincount: implement(
    ([splits, values, , weights], { attrs, outputs: [{ shape }] }: Call) => {
      const rows = lengthsOf(splitsIn(splits, values.size)).flatMap((length, row) =>
        range(length).fill(row),
      );
      return bincount(shape, rows, values, weights, attrs.binary_output);
    },
  ),
  SparseBincount: implement(
    ([indices, values, , , weights], { attrs, outputs: [{ shape }] }: Call) => {
      const coordinates = numbersIn(indices);
      const rows = range(values.size).map((at) =>
        shape.length > 1 ? checkIndex(coordinates[at * indices.shape[1]], shape[0], "row") : 0,
      );
      return bincount(shape, rows, values, weights, attrs.binary_output);
    },
  ),
};
