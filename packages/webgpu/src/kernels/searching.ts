/** The k largest, and searches in sorted rows. */

import type { Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { IN_TOP_K, SEARCH_SORTED } from "@tfn/cpu";
import { bitsOf, typeOf } from "../shader/elements.ts";
import {
  defineKernel,
  forEachItem,
  type GpuKernel,
  launchItems,
  standIn,
  variants,
} from "../shader/shader.ts";

const IS_LESS: Readonly<Record<string, string>> = {
  f32: "is_below(a, b)",
  i32: "a < b",
  vec2u: "is_long_below(a, b)",
};

const lessThan = (dtype: DType): string => {
  const type = typeOf(dtype);
  return `fn is_less(a: ${type}, b: ${type}) -> bool { return ${IS_LESS[type]}; }`;
};

const asIndex = (dtype: DType, index: string): string =>
  typeOf(dtype) === "vec2u" ? `long_of_int(${index})` : index;

/** Larger values come first, NaN before all, and ties in their own order. */
const precedence = (dtype: DType): string => /* wgsl */ `${lessThan(dtype)}
fn outranks(a: ${typeOf(dtype)}, b: ${typeOf(dtype)}) -> bool {
  return is_less(b, a)${typeOf(dtype) === "f32" ? " || (is_nan(a) && !is_nan(b))" : ""};
}
fn precedes(start: i32, a: i32, b: i32) -> bool {
  let first = get_x(start + a);
  let second = get_x(start + b);
  return outranks(first, second) || (a < b && !outranks(second, first));
}`;

const FIRST_RUN = 64;
const IN_ROW = "let at = within(i, p.length); let start = i - at;";

/** Sorts short runs of each row: an element's place is the count of those that precede it. */
const rankShader = variants((dtype: DType) =>
  forEachItem(
    { name: "TopK", reads: { x: dtype }, writes: { order: "int32" }, integers: ["length"] },
    `${IN_ROW}
    let first = at - within(at, ${FIRST_RUN});
    var place = first;
    for (var other = first; other < min(first + ${FIRST_RUN}, p.length); other++) {
      place += i32(precedes(start, other, at));
    }
    set_order(start + place, at);`,
    precedence(dtype),
  ),
);

/** Merges pairs of sorted runs: each element finds its place in the other run by bisection. */
const mergeShader = variants((dtype: DType) =>
  forEachItem(
    {
      name: "TopK",
      reads: { x: dtype, runs: "int32" },
      writes: { order: "int32" },
      integers: ["length", "span"],
    },
    `${IN_ROW}
    let own = get_runs(i);
    let first = at & -p.span;
    let other = min(first ^ p.span, p.length);
    var low = other;
    for (var high = min(other + p.span, p.length); low < high;) {
      let middle = low + (high - low) / 2;
      if (precedes(start, get_runs(start + middle), own)) { low = middle + 1; } else { high = middle; }
    }
    set_order(start + (first & ~p.span) + (at - first) + (low - other), own);`,
    precedence(dtype),
  ),
);

const pickShader = variants((dtype: DType, index: DType) =>
  forEachItem(
    {
      name: "TopK",
      reads: { x: dtype, order: "int32" },
      writes: { values: dtype, indices: index },
      integers: ["length", "k"],
    },
    `let start = over(i, p.k) * p.length;
    let at = get_order(start + within(i, p.k));
    set_values(i, get_x(start + at));
    set_indices(i, ${asIndex(index, "at")});`,
  ),
);

/** `order` and `spare` each have room for an int32 for each of x. */
interface TopK extends Record<"x" | "values" | "indices" | "order" | "spare", Value> {
  readonly length: number;
  readonly k: number;
}

export const TOP_K: GpuKernel<TopK> = defineKernel("TopK", (fields) => {
  const { x, values, indices, length } = fields;
  let { order, spare } = fields;
  const launches = [launchItems(rankShader(x.dtype), fields, x.size)];
  const merge = mergeShader(x.dtype);
  for (let span = FIRST_RUN; span < length; span *= 2) {
    [order, spare] = [spare, order];
    launches.push(launchItems(merge, { ...fields, runs: spare, order, span }, x.size));
  }
  const pick = pickShader(bitsOf(x.dtype), indices.dtype);
  return [
    ...launches,
    { ...launchItems(pick, { ...fields, order }, values.size), siblings: [merge] },
  ];
});

const searchShader = variants((dtype: DType, index: DType) =>
  forEachItem(
    {
      name: "SearchSorted",
      reads: { sorted: dtype, values: dtype },
      writes: { y: index },
      integers: ["length", "count", "afterEqual"],
    },
    `let start = over(i, p.count) * p.length;
    let value = get_values(i);
    var low = 0;
    for (var high = p.length; low < high;) {
      let middle = low + (high - low) / 2;
      let there = get_sorted(start + middle);
      if (select(is_less(there, value), !is_less(value, there), p.afterEqual != 0)) { low = middle + 1; } else { high = middle; }
    }
    set_y(i, ${asIndex(index, "low")});`,
    lessThan(dtype),
  ),
);

const inTopShader = variants((kType: DType) =>
  forEachItem(
    {
      name: "InTopK",
      reads: { predictions: "float32", targets: "int32", k: kType },
      writes: { y: "bool" },
      integers: ["length"],
    },
    `let wanted = get_predictions(i * p.length + get_targets(i));
    var isSound = is_inside(get_targets(i), p.length);
    var better = 0;
    for (var at = i * p.length; at < (i + 1) * p.length; at++) {
      isSound &= is_finite(get_predictions(at));
      better += i32(get_predictions(at) > wanted);
    }
    let k = ${typeOf(kType) === "vec2u" ? "get_k(0)" : "long_of_int(get_k(0))"};
    set_y(i, i32(isSound && is_long_below(long_of_int(better), k)));`,
  ),
);

export const SEARCHING_KERNELS: readonly GpuKernel[] = [
  standIn(SEARCH_SORTED, (fields) =>
    launchItems(searchShader(fields.dtype, fields.y.dtype), fields, fields.y.size),
  ),
  standIn(IN_TOP_K, (fields) => launchItems(inTopShader(fields.kType), fields, fields.y.size)),
];
