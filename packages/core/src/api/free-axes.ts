/** Which axes of a function's arguments may change size without a new trace. */
import { Variable } from "../dispatch/variable.ts";
import { invalid } from "../support/errors.ts";
import { refuseName } from "../support/options.ts";
import { isPlainObject, tensorsIn } from "../tensor/nesting.ts";
import { partsOf } from "../trace/signature.ts";

/**
 * A list of axes, which counts for every tensor at its place that has them; "all"; or an array or
 * object that mirrors the arguments, with one of these, or null for none, at each place.
 */
export type FreeAxes =
  | "all"
  | readonly number[]
  | readonly (FreeAxes | null | undefined)[]
  | { readonly [key: string]: FreeAxes | null | undefined };

const isAxisList = (axes: unknown): axes is readonly number[] =>
  Array.isArray(axes) && axes.every(Number.isInteger);

export function checkFreeAxes(axes: unknown, depth = 0): void {
  if (axes == null || axes === "all" || isAxisList(axes)) return;
  if (depth > 32 || !(Array.isArray(axes) || isPlainObject(axes))) {
    const got =
      typeof axes === "string" ? `"${axes}"` : typeof axes === "number" ? axes : typeof axes;
    invalid(
      `freeAxes takes "all", a list of axes such as [0, 1], or one of those for each argument, such as [[0], null, "all"], but holds ${got}.`,
    );
  }
  for (const inner of Object.values(axes)) checkFreeAxes(inner, depth + 1);
}

/** For each tensor that `signatureOf` meets in `value`, whether each of its axes is free. */
export function freedomIn(value: unknown, axes: FreeAxes | null | undefined): boolean[][] {
  if (axes == null || axes === "all" || isAxisList(axes)) {
    return tensorsIn(value).flatMap((tensor) => {
      if (tensor instanceof Variable) return [];
      const isFree = (_: number, axis: number): boolean =>
        axes === "all" || (axes ?? []).some((each) => each === axis || each === axis - tensor.rank);
      return partsOf(tensor).map(({ shape }) => shape.map(isFree));
    });
  }
  if (value == null) return [];
  const isList = Array.isArray(axes);
  if (isList ? !Array.isArray(value) : !(isPlainObject(value) || value instanceof Map)) {
    invalid(
      `freeAxes holds ${JSON.stringify(axes)} where the arguments hold no ${isList ? "array" : "object"}.`,
    );
  }
  const items = value instanceof Map ? [...value] : Object.entries(value);
  const keys = items.map(([key]) => key);
  const stray = isList ? undefined : Object.keys(axes).find((key) => !keys.includes(key));
  if (stray !== undefined) refuseName("key of freeAxes", stray, keys.map(String));
  return items.flatMap(([key, item]) =>
    freedomIn(item, Object.hasOwn(axes, key) ? axes[key as never] : null),
  );
}
