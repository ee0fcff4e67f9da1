/** What `map_fn` and `reduce_join` over a ragged tensor need. */
import type { DType } from "../../dtype.ts";
import { invalid } from "../../errors.ts";
import { op } from "../../execute-op.ts";
import { type Implementations, implement } from "../../implementation.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { sizeOf } from "../../shape.ts";
import type { Tensor } from "../../tensor.ts";
import {
  checkDType,
  checkIndex,
  integers,
  misshapen,
  numbersIn,
  range,
  splitsIn,
  tensorOf,
} from "../elements.ts";
import { lengthsOf, splitsOf } from "../sparse/rows.ts";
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
  const leading = input.shape.slice(0, ids.rank);
  if (`${leading}` !== `${ids.shape}`) misshapen("segment_ids", ids.shape, leading);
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

export const raggedKernels: Implementations = {
  RaggedTensorToVariant,
  RaggedTensorFromVariant,
  UnsortedSegmentJoin,
};
