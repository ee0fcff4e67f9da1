/** What `map_fn`, `reduce_join`, crosses and embeddings of ragged tensors need. */

import { executeOp, op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { groupByArg } from "../../registry/bind.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import { sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import {
  checkDType,
  checkIndex,
  checkSameShape,
  integers,
  numbersIn,
  range,
  splitsIn,
  tensorOf,
} from "../elements.ts";
import { lengthsOf, sparseLayout, splitsOf } from "../sparse/rows.ts";
import { objectsIn } from "../state/handle.ts";
import { List, split, unstack, zeros } from "../state/list.ts";
import { rawOf, rawsIn, strings, textOp } from "../text/bytes.ts";

/** An encoded ragged tensor is a list of its values and its levels' splits, so lists can hold it. */
function encode(values: Tensor, levels: readonly Tensor[]): List {
  const list = new List(values.dtype, null);
  for (const part of [values, ...levels]) list.set(list.length, part);
  return list;
}

const rowCountOf = (values: Tensor, splits: Tensor | undefined): number =>
  splits ? splits.size - 1 : checkRank("the values", values, 1, Infinity)[0];

const RaggedTensorToVariant = implement((inputs, { attrs }: Call) => {
  const [nested, values] = [inputs.slice(0, -1), inputs[inputs.length - 1]];
  const levels = nested.map((splits, at) => splitsIn(splits, rowCountOf(values, nested[at + 1])));
  if (!attrs.batched_input) return [tensorOf("variant", [], [encode(values, nested)])];
  const count = rowCountOf(values, nested[0]);
  const rows = range(count).map((row) => {
    let [start, end] = [row, row + 1];
    const own = levels.map((splits) => {
      const part = splits.slice(start, end + 1);
      [start, end] = [splits[start], splits[end]];
      return part.map((at) => at - start);
    });
    return { length: end - start, levels: own.slice(1).map((splits) => integers(splits)) };
  });
  const lengths = rows.map(({ length }) => length);
  const parts = nested.length > 0 ? split(values, lengths) : unstack(values);
  const encoded = parts.map((part, row) => encode(part, rows[row].levels));
  return [tensorOf("variant", [count], encoded)];
});

type FromVariant = Call<unknown, { output_ragged_rank: number; Tvalues: DType; Tsplits: DType }>;

const RaggedTensorFromVariant = implement(([encoded], { attrs }: FromVariant) => {
  const { output_ragged_rank: outputRank, Tvalues, Tsplits } = attrs;
  const rank = Math.max(0, outputRank - encoded.rank);
  const items = objectsIn(encoded, List).map((list) => {
    const parts = range(list.length).map((at) => list.slots.get(at));
    if (parts.length !== rank + 1 || parts.includes(undefined))
      invalid(`an element is not a ragged tensor of ragged rank ${rank}.`);
    const [values, ...nested] = parts as Tensor[];
    checkDType("an element", values.dtype, Tvalues);
    return { values, nested };
  });
  const values = items.map((item) => item.values);
  const inner = range(rank).map((level) =>
    items.flatMap(({ nested }) => lengthsOf(numbersIn(nested[level]))),
  );
  const asSplits = (lengths: number[]): Tensor => integers(splitsOf(lengths), Tsplits);
  if (encoded.rank === 0) return [...inner.map(asSplits), values[0]];
  if (outputRank < encoded.rank && (outputRank > 0 || encoded.rank > 1))
    invalid(`output_ragged_rank ${outputRank} is too low for the shape [${encoded.shape}].`);
  const none = zeros(Tvalues, [0]);
  if (outputRank === 0) return [values.length > 0 ? op("Pack", [values]) : none];
  const outer = encoded.shape
    .slice(1)
    .map((size, axis) => range(sizeOf(encoded.shape.slice(0, axis + 1))).fill(size));
  const rowCounts = items.map((item) => rowCountOf(item.values, item.nested[0]));
  const joined = values.length > 1 ? op("ConcatV2", [values, 0]) : (values[0] ?? none);
  return [...[...outer, rowCounts, ...inner].map(asSplits), joined];
});

const UnsortedSegmentJoin = textOp<{ separator: string }>(([input, ids, segments], { attrs }) => {
  checkRank("num_segments", segments, 0);
  checkRank("segment_ids", ids, 1, Infinity);
  checkSameShape("segment_ids", ids, input.shape.slice(0, ids.rank));
  const [count] = numbersIn(segments);
  if (count < 0) invalid(`num_segments ${count} is negative.`);
  const tail = input.shape.slice(ids.rank);
  const width = sizeOf(tail);
  const separator = rawOf(attrs.separator);
  const targets = numbersIn(ids).map((id) => checkIndex(id, count, "segment id"));
  const joined = range(count * width).map(() => "");
  rawsIn(input).forEach((text, at) => {
    const to = targets[Math.floor(at / width)] * width + (at % width);
    // As in TensorFlow, no separator follows empty strings at the start.
    joined[to] += joined[to] ? separator + text : text;
  });
  return [strings(joined, [count, ...tail])];
});

const RaggedFillEmptyRows = implement(([rows, values, count, fallback]) => {
  checkRank("value_rowids", rows, 1);
  checkRank("nrows", count, 0);
  const sparse = [op("ExpandDims", [rows, 1]), values, op("ExpandDims", [count, 0]), fallback];
  const [indices, ...rest] = executeOp("SparseFillEmptyRows", sparse);
  return [op("Reshape", [indices, [-1]]), ...rest];
});

/** A sparse cross, whose columns may come in any order of their kinds. */
const RaggedCross = implement((inputs, { def, attrs }: Call) => {
  const [raggedValues, raggedSplits, ...rest] = groupByArg(def.inputs, attrs, inputs);
  const fromRows = (values: Tensor, lengths: number[]): Tensor[] =>
    sparseLayout(lengths).toSpliced(1, 0, values);
  if (raggedValues.length !== raggedSplits.length) invalid("each ragged column needs its splits.");
  if (rest[0].length !== rest[1].length) invalid("each sparse column needs its values.");
  const byKind = new Map([
    [
      "R",
      raggedValues.map((values, at) =>
        fromRows(values, lengthsOf(splitsIn(raggedSplits[at], values.size))),
      ),
    ],
    ["S", rest[0].map((indices, at) => [indices, rest[1][at], rest[2][at]])],
    [
      "D",
      rest[3].map((matrix) => {
        const [height, width] = checkRank("a dense column", matrix, 2);
        return fromRows(op("Reshape", [matrix, [-1]]), range(height).fill(width));
      }),
    ],
  ]);
  const order = String(attrs.input_order);
  const columns = [...order].map(
    (kind) => byKind.get(kind)?.shift() ?? invalid(`input_order ${order} does not fit the inputs.`),
  );
  const { hashed_output, num_buckets, hash_key, out_values_type: out_type } = attrs;
  if (hashed_output !== (out_type === "int64")) invalid("only a hashed cross gives integers.");
  const [indices, values, shape] = executeOp(
    "SparseCross",
    [...range(3).map((part) => columns.map((column) => column[part])), []],
    {
      hashed_output,
      num_buckets,
      hash_key,
      out_type,
      internal_type: columns.some(([, { dtype }]) => dtype === "int64") ? "int64" : "string",
    },
  );
  const lengths = range(numbersIn(shape)[0]).fill(0);
  numbersIn(indices).forEach((row, at) => void (at % 2 === 0 && lengths[row]++));
  return [values, integers(splitsOf(lengths), attrs.out_row_splits_type as DType)];
});

export const raggedKernels: Implementations = {
  RaggedFillEmptyRows,
  RaggedCross,
  RaggedTensorToVariant,
  RaggedTensorFromVariant,
  UnsortedSegmentJoin,
};
