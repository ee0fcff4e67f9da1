/** TensorFlow's functions that slice, gather, scatter, sort and count. */

import {
  add,
  broadcastTo,
  cast,
  concat,
  type DType,
  executeOp,
  gather,
  minimum,
  reshape,
  squeeze,
  Tensor,
} from "@tfn/core";
import {
  type Span as FixedSpan,
  type IndexItem,
  invalid,
  normalizeAxis,
  op,
  sizeOf,
  sliceMasks,
} from "@tfn/core/internal";
import * as math from "../../../math.ts";
import { positions } from "../../../math.ts";
import { partlyShaped } from "../computed-sizes.ts";
import { countValues, placesOf, searchSorted, sorted } from "../searching.ts";
import { alike, byOp, type Convertible, type Functions, tensorOf } from "./arguments.ts";

type Bound = number | Tensor;
type Span = { readonly [Key in keyof FixedSpan]: Bound | null };
type Item = Bound | Span | "..." | null;

function booleanMask(given: Convertible, flags: Convertible, axis: number | null): Tensor {
  const [x, mask] = [tensorOf(given), tensorOf(flags)];
  const [at, sizes] = [normalizeAxis(axis ?? 0, x.rank), x.shape];
  const flat = reshape(x, sizes.toSpliced(at, mask.rank, sizeOf(sizes.slice(at, at + mask.rank))));
  // A constant mask gives a result of a fixed size.
  const kept = Array.isArray(flags)
    ? op("Cast", [flags.flat(8).flatMap((flag, place) => (flag ? place : []))], { DstT: "int32" })
    : squeeze(placesOf(reshape(mask, [-1])), 1);
  return partlyShaped(gather(flat, kept, at), flat.shape.with(at, -1));
}

function getItem(x: Convertible, key: Item | Item[]): Tensor {
  const items = [key].flat();
  if (items.some((item) => (item instanceof Tensor ? item.dtype : typeof item).startsWith("bool")))
    return booleanMask(x, key as Convertible, 0);
  const spans = items.map((item): Span => {
    if (item instanceof Tensor) return { start: item, stop: add(item, 1) };
    if (typeof item === "number") return { start: item, stop: item + 1 };
    return item === null || item === "..." ? {} : item;
  });
  const bounds = (part: keyof Span, absent: number): Tensor =>
    cast(tensorOf(spans.map((span) => span[part] ?? absent)), "int32");
  const outline = items.map((item) => (item instanceof Tensor ? 0 : item) as IndexItem);
  return op(
    "StridedSlice",
    [tensorOf(x), bounds("start", 0), bounds("stop", 0), bounds("step", 1)],
    sliceMasks(outline),
  );
}

function gatherNd(table: Convertible, given: Convertible, batchDims: number): Tensor {
  const indices = tensorOf(given);
  const sizes = indices.shape.with(-1, 1);
  // Each index is completed with the place in the batch at which it stands.
  const places = math.range(0, batchDims).map((axis) => {
    const along = math.expandToRank(positions(sizes[axis]), indices.rank - axis, -1);
    return broadcastTo(cast(along, indices.dtype), sizes);
  });
  return op("GatherNd", [tensorOf(table), concat([...places, indices], -1)]);
}

const sorting =
  (port: number) =>
  (x: Tensor, axis: number, direction: string): Tensor => {
    if (direction !== "ASCENDING" && direction !== "DESCENDING")
      invalid(`direction must be ASCENDING or DESCENDING, but is ${direction}.`);
    return sorted(x, axis, direction === "DESCENDING")[port];
  };

/** `select` is Select, whose condition may pick rows, or SelectV2, which broadcasts. */
const where =
  (select: string) =>
  (condition: Convertible, a: Convertible | null, b: Convertible | null): Tensor =>
    a === null || b === null
      ? placesOf(tensorOf(condition))
      : op(select, [tensorOf(condition), ...alike(a, b)]);

function bincount(
  values: Tensor,
  weights: Convertible | null,
  least: number | null,
  most: number | null,
  dtype: DType,
  axis: number | null,
  isBinary: boolean,
): Tensor {
  const byRow = (x: Tensor): Tensor => (axis === -1 ? x : reshape(x, [-1]));
  const shares = weights === null ? cast(op("OnesLike", [values]), dtype) : tensorOf(weights);
  const counts = countValues(byRow(values), byRow(shares), least ?? 0, most);
  return partlyShaped(isBinary ? minimum(counts, 1) : counts, counts.shape);
}

export const INDEXING_FUNCTIONS: Functions = {
  "__operators__.getitem": getItem,
  boolean_mask: booleanMask,
  slice: (x: Convertible, begin: Convertible, size: Convertible) =>
    op("Slice", [tensorOf(x), ...alike(begin, size)]),
  strided_slice: (
    x: Tensor,
    begin: Convertible,
    end: Convertible,
    strides: Convertible | null,
    begin_mask: number,
    end_mask: number,
    ellipsis_mask: number,
    new_axis_mask: number,
    shrink_axis_mask: number,
  ) =>
    op("StridedSlice", [x, ...alike(begin, end, strides ?? op("OnesLike", [tensorOf(begin)]))], {
      begin_mask,
      end_mask,
      ellipsis_mask,
      new_axis_mask,
      shrink_axis_mask,
    }),
  gather: (x: Convertible, indices: Convertible, axis: number | null, batch_dims: number) =>
    op("GatherV2", [tensorOf(x), tensorOf(indices), axis ?? batch_dims], { batch_dims }),
  "compat.v1.batch_gather"(x: Convertible, given: Convertible): Tensor {
    const indices = tensorOf(given);
    return op("GatherV2", [tensorOf(x), indices, indices.rank - 1], {
      batch_dims: indices.rank - 1,
    });
  },
  gather_nd: gatherNd,
  tensor_scatter_nd_update(given: Convertible, indices: Convertible, values: Convertible): Tensor {
    const [x, updates] = alike(given, values);
    return op("TensorScatterUpdate", [x, tensorOf(indices), updates]);
  },
  ...byOp("where:SelectV2 compat.v1.where:Select", where),
  sort: sorting(0),
  argsort: sorting(1),
  "math.top_k"(x: Tensor, k: Bound, isSorted: boolean, dtype: DType): Tensor[] {
    const [values, indices] = executeOp("TopKV2", [x, k], { sorted: isSorted });
    return [values, cast(indices, dtype)];
  },
  "math.in_top_k"(given: Convertible, predictions: Convertible, k: Bound): Tensor {
    const targets = tensorOf(given);
    return op("InTopKV2", [tensorOf(predictions), ...alike(targets, k)]);
  },
  searchsorted(sequence: Convertible, given: Convertible, side: string, dtype: DType): Tensor {
    const [rows, values] = alike(sequence, given);
    return cast(searchSorted(rows, values, side), dtype);
  },
  ...byOp(
    "unique:Unique unique_with_counts:UniqueWithCounts",
    (name) => (x: Tensor, out_idx: DType) =>
      executeOp(name, [x], { out_idx }).map((y, port) =>
        partlyShaped(y, port === 1 ? x.shape : [-1]),
      ),
  ),
  "math.bincount": bincount,
  histogram_fixed_width: (x: Tensor, limits: Convertible, bins: Bound, dtype: DType) =>
    op("HistogramFixedWidth", [...alike(x, limits), bins], { dtype }),
};
