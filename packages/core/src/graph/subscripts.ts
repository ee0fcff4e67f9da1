import type { Node, ValueId } from "../registry/graph.ts";
import type { TypedBuilder } from "./typed-builder.ts";

/** Python's `x[t]` and `x[:, t]` in a loop. As a StridedSlice, a plan would hold for one `t` only. */
export function asGathers(
  to: TypedBuilder,
  { op, attrs }: Node,
  [x, begin, , strides]: readonly ValueId[],
  turn: ValueId,
): ValueId[] | undefined {
  if (op !== "StridedSlice" || attrs.ellipsis_mask || attrs.new_axis_mask) return undefined;
  const { op: source, inputs: starts = [] } = to.producerOf(begin) ?? {};
  const has = (mask: string, axis: number): boolean => ((attrs[mask] as number) & (1 << axis)) > 0;
  const isPicked = (axis: number): boolean => has("shrink_axis_mask", axis);
  const isWhole = (axis: number): boolean => has("begin_mask", axis) && has("end_mask", axis);
  const isPlain = (stride: number, axis: number): boolean =>
    stride === 1 && isPicked(axis) !== isWhole(axis);
  if (source !== "Pack" || attrs.Index !== "int32" || !to.integersAt(strides)?.every(isPlain))
    return undefined;
  const picked = starts.reduceRight((rest, index, axis) => {
    if (!isPicked(axis)) return rest;
    const fromEnd = to.op("AddV2", index, to.sizeAlong(x, axis));
    const wrapped = to.op("SelectV2", to.op("Less", index, to.integers(0)), fromEnd, index);
    return to.op("GatherV2", rest, index === turn ? index : wrapped, to.integers(axis));
  }, x);
  return [picked];
}
