/** Looks for bad data, such as an index out of range, and reports the first as the CPU's kernels do. */

import type { DType } from "@tfn/core";
import type { HostData } from "@tfn/core/internal";
import { typeOf } from "../shader/elements.ts";
import {
  type Details,
  GROUP_THREADS,
  type Launch,
  launch,
  type Operand,
  variants,
} from "../shader/shader.ts";

/** A run's first fault: the check's number, from 1; the position; and the value, as an int64. */
export const FAULT_WORDS = 4;

/** Declares `value`, an int64, and `index`, which is that held to the range of an int32. */
export const readIndex = (dtype: DType, position: string): string => {
  const read = `get_indices(${position})`;
  return `let value = ${typeOf(dtype) === "vec2u" ? read : `long_of_int(${read})`};
  let index = select(select(0x7fffffff, -1, i32(value.y) < 0), i32(value.x), all(value == long_of_int(i32(value.x))));`;
};

const shaderOf = variants((dtype: DType) => ({
  name: "Check",
  reads: { indices: dtype },
  writes: { faults: "int32" },
  integers: ["check", "count", "depth", "skipsNegative", "skipsLarge", "sorted"],
  code: /* wgsl */ `
var<workgroup> first: atomic<i32>;
fn index_at(position: i32) -> i32 { ${readIndex(dtype, "position")} return index; }
fn run(group: i32, thread: i32) {
  if (thread == 0) { atomicStore(&first, p.count); }
  workgroupBarrier();
  for (var position = thread; position < p.count; position += ${GROUP_THREADS}) {
    let index = index_at(position);
    let isTooLarge = index >= item(within(position, p.depth)) && p.skipsLarge == 0;
    let isUnsorted = p.sorted != 0 && position > 0 && index < index_at(position - 1);
    if ((index < 0 && p.skipsNegative == 0) || isTooLarge || isUnsorted) {
      atomicMin(&first, position);
      break;
    }
  }
  workgroupBarrier();
  let position = atomicLoad(&first);
  if (thread == 0 && position < p.count && get_faults(0) == 0) {
    ${readIndex(dtype, "position")}
    set_faults(0, p.check);
    set_faults(1, position);
    set_faults(2, i32(value.x));
    set_faults(3, i32(value.y));
  }
}`,
}));

/** Where a check's number goes among its words: after the groups and its two operands. */
export const CHECK_NUMBER_WORD = 3;

interface Rule {
  readonly skipsNegative?: number | boolean;
  readonly skipsLarge?: number | boolean;
  readonly sorted?: number | boolean;
}

/** The indices come in tuples, with a limit for each place. */
export function checkIndices(
  indices: Operand,
  count: number,
  limits: readonly number[],
  rule: Rule = {},
): Launch {
  function checkOnHost(elements: HostData): Details | undefined {
    const numbers = elements as ArrayLike<number | bigint>;
    for (let position = 0; position < count; position++) {
      const index = numbers[position];
      const isOutside =
        index < 0
          ? !rule.skipsNegative
          : index >= limits[position % limits.length] && !rule.skipsLarge;
      if (isOutside || (rule.sorted && index < numbers[position - 1]))
        return [Number(index), position];
    }
    return undefined;
  }
  const fields = { ...rule, indices, count, depth: limits.length };
  return { ...launch(shaderOf(indices.dtype), fields, Number(count > 0), limits), checkOnHost };
}
