import type { Explain, Value } from "@tfn/compiler";
import type { Shape } from "@tfn/core";
import { quotient } from "@tfn/core/internal";
import { CHECK_INDICES, LOCATE } from "../commands/movement.ts";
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
  count: number = quotient(indices.size, limits.length),
): Value {
  const { dtype, shape } = indices;
  const explain: Explain = (index, position) => {
    const limit = limits[position % limits.length];
    const place = shape.length > 0 ? `[${coordinatesOf(position, shape).join(", ")}]` : "";
    const fault =
      index >= 0 && index < limit ? "breaks the rising order" : `is not in [0, ${limit})`;
    return `${name}${place} = ${index} ${fault}.`;
  };
  if (dtype === "int32" && limits.length === 1 && !sorted && skips !== "negative") {
    // Read as unsigned, a negative index is 2^31 or more.
    const limit = skips === "large" ? 2 ** 31 : limits[0];
    if (skips !== "all") emit.command(CHECK_INDICES, { indices, count, limit }, explain);
    return indices;
  }
  const places = emit.temporary("int32", [count]);
  const skipsNegative = skips === "negative" || skips === "all";
  const skipsLarge = skips === "large" || skips === "all";
  emit.command(
    LOCATE,
    { indices, places, dtype, count, limits, skipsNegative, skipsLarge, sorted },
    explain,
  );
  return places;
}
