import type { Shape } from "@tfn/core/internal";
import { LOCATE } from "../commands/movement.ts";
import type { Value } from "../ir.ts";
import type { Emitter } from "../lowering.ts";

export interface LocateOptions {
  /** The input's name, for errors. */
  readonly name?: string;
  /** Which indices out of range are passed over. Any other is an error. */
  readonly skips?: "negative" | "large" | "all" | undefined;
  readonly sorted?: boolean;
}

function coordinatesOf(position: number, shape: Shape): number[] {
  const coordinates = [...shape];
  for (let axis = shape.length - 1, rest = position; axis >= 0; axis--) {
    coordinates[axis] = rest % shape[axis];
    rest = Math.floor(rest / shape[axis]);
  }
  return coordinates;
}

/** Checks `count` tuples of indices into `limits`, and gives the row-major place of each. */
export function locate(
  emit: Emitter,
  indices: Value,
  limits: Shape,
  { name = "indices", skips, sorted = false }: LocateOptions = {},
  count: number = indices.size / limits.length,
): Value {
  const { dtype, shape } = indices;
  const places = emit.temporary("int32", [count]);
  const skipsNegative = skips === "negative" || skips === "all";
  const skipsLarge = skips === "large" || skips === "all";
  emit.command(
    LOCATE,
    { indices, places, dtype, count, limits, skipsNegative, skipsLarge, sorted },
    (index, position) => {
      const limit = limits[position % limits.length];
      const place = shape.length > 0 ? `[${coordinatesOf(position, shape).join(", ")}]` : "";
      const fault =
        index >= 0 && index < limit ? "breaks the rising order" : `is not in [0, ${limit})`;
      return `${name}${place} = ${index} ${fault}.`;
    },
  );
  return places;
}
