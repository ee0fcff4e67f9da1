/** Gathers and scatters. */

import type { DType } from "@tfn/core";
import { CHECK_INDICES, GATHER, LOCATE, SCATTER } from "@tfn/cpu";
import { bitsOf, bitsOfWidth, typeOf } from "../shader/elements.ts";
import {
  forEachItem,
  type GpuKernel,
  type Launch,
  launchItems,
  powerOfTwoAbove,
  standIn,
  variants,
} from "../shader/shader.ts";
import { checkIndices, readIndex } from "./checks.ts";

const checkPlaces = standIn(CHECK_INDICES, ({ indices, count, limit }) =>
  checkIndices(indices, Number(count), [limit], { skipsLarge: limit === 2 ** 31 }),
);

const locateShader = variants((dtype: DType) =>
  forEachItem(
    { name: "Locate", reads: { indices: dtype }, writes: { places: "int32" }, integers: ["depth"] },
    `var place = 0;
    var isSkipped = false;
    for (var axis = 0; axis < p.depth; axis++) {
      ${readIndex(dtype, "i * p.depth + axis")}
      isSkipped |= !is_inside(index, item(axis));
      place = place * item(axis) + index;
    }
    set_places(i, select(place, -1, isSkipped));`,
  ),
);

const locate = standIn(LOCATE, (fields) => {
  const { indices, skipsNegative, skipsLarge, sorted } = fields;
  const [count, limits] = [Number(fields.count), fields.limits as readonly number[]];
  const depth = limits.length;
  const places = launchItems(locateShader(indices.dtype), { ...fields, depth }, count, limits);
  if (skipsNegative && skipsLarge) return places;
  const rule = { skipsNegative, skipsLarge, sorted };
  return [checkIndices(indices, count * depth, limits, rule), places];
});

const gatherShader = variants((dtype: DType) =>
  forEachItem(
    {
      name: "Gather",
      reads: { x: dtype, places: "int32" },
      writes: { y: dtype },
      integers: ["outer", "limit", "count", "slice"],
    },
    `let slice = over(i, p.slice);
    let table = over(slice, p.count);
    let place = get_places(over(table, p.outer) * p.count + within(slice, p.count));
    var value = ${typeOf(dtype)}();
    if (is_inside(place, p.limit)) { value = get_x((table * p.limit + place) * p.slice + within(i, p.slice)); }
    set_y(i, value);`,
  ),
);

const gather = standIn(GATHER, (fields) =>
  launchItems(gatherShader(bitsOfWidth(Number(fields.width))), fields, fields.y.size),
);

function combination(combiner: string, type: string): string {
  const [a, b] = combiner === "min" ? ["value", "old"] : ["old", "value"];
  const expressions: Record<string, string> = {
    assign: "value",
    add: `${type}_add(old, value)`,
    subtract: `${type}_sub(old, value)`,
    multiply: `${type}_mul(old, value)`,
  };
  if (combiner in expressions) return expressions[combiner];
  if (type !== "f32") return `${type}_${combiner}(old, value)`;
  return `either(is_below(${a}, ${b}) || (p.prefersX != 0 && !is_below(${b}, ${a})), value, old)`;
}

/**
 * Each thread owns one column of some of y's slices, and takes their updates in order. Atomic sums
 * would be quicker for many indices, but would not give the same bits twice.
 */
const scatterShader = variants((dtype: DType, combiner: string) =>
  forEachItem(
    {
      name: "Scatter",
      reads: { x: dtype, sources: "int32", places: "int32" },
      writes: { y: dtype },
      integers:
        "hasSources prefersX limit count slice xStride yBatchStride yStride yStep owners start end".split(
          " ",
        ),
    },
    `let column = within(i, p.slice);
    let owner = over(i, p.slice) & (p.owners - 1);
    let batch = over(i, p.slice * p.owners);
    // With a step, no two updates meet, so a thread need not look at the others'.
    let isApart = p.yStep != 0;
    for (var n = p.start + select(0, owner, isApart); n < p.end; n += select(1, p.owners, isApart)) {
      let update = batch * p.count + n;
      let place = get_places(update);
      if (is_inside(place, p.limit) && (isApart || (place & (p.owners - 1)) == owner)) {
        let value = get_x(select(update * p.xStride, get_sources(update) * p.slice, p.hasSources != 0) + column);
        let at = batch * p.yBatchStride + place * p.yStride + n * p.yStep + column;
        let old = get_y(at);
        set_y(at, ${combination(combiner, typeOf(dtype))});
      }
    }`,
  ),
);

const SCATTERING_THREADS = 1 << 14;
/** A driver ends a dispatch that takes seconds. */
const MOST_UPDATES_IN_TURN = 1 << 14;

const scatter = standIn(SCATTER, (fields) => {
  const { dtype, combiner, sources, yStep } = fields;
  const [count, columns] = [Number(fields.count), Number(fields.batches) * Number(fields.slice)];
  const shader = scatterShader(combiner === "assign" ? bitsOf(dtype) : dtype, combiner);
  const owners = powerOfTwoAbove(
    yStep ? count : Math.min(SCATTERING_THREADS / columns, Number(fields.limit), count),
  );
  const turn = yStep ? count : MOST_UPDATES_IN_TURN;
  const launches: Launch[] = [];
  for (let start = 0; start < count; start += turn) {
    const end = Math.min(start + turn, count);
    const own = { ...fields, hasSources: sources !== undefined, owners, start, end };
    launches.push(launchItems(shader, own, columns * owners));
  }
  return launches;
});

export const INDEXING_KERNELS: readonly GpuKernel[] = [checkPlaces, locate, gather, scatter];
