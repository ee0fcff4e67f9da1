/** `fit`'s `classWeight`. */
import { add, argMax, cast, mul, squeeze, sub, sum, type Tensor } from "@tfn/core";
import { invalid, isLess, isPlainObject, op } from "@tfn/core/internal";
import type { ResolvedLoss } from "./losses.ts";
import type { FitOptions } from "./types.ts";

/** Each class's weight, as text, so that a trace can depend on it. */
export function classTable(classWeight: FitOptions["classWeight"]): string | undefined {
  if (classWeight != null && !isPlainObject(classWeight) && !Array.isArray(classWeight))
    invalid("classWeight must be a plain object, such as { 0: 1, 1: 5 }.");
  const table: number[] = [];
  for (const [key, weight] of Object.entries(classWeight ?? {})) {
    if (!/^\d{1,6}$/.test(key) || !(weight >= 0 && weight < Infinity))
      invalid(`classWeight maps class numbers to weights of 0 or more, but has ${key}: ${weight}.`);
    table[Number(key)] = weight;
  }
  return table.length > 0 ? JSON.stringify(Array.from(table, (weight) => weight ?? 1)) : undefined;
}

export function weightsOfClasses(table: string, y: Tensor, loss: ResolvedLoss | undefined): Tensor {
  const weights: number[] = JSON.parse(table);
  const last = y.rank > 1 ? y.shape[y.rank - 1] : undefined;
  const isOneHot = last !== undefined && isLess(1, last) && !loss?.name.startsWith("sparse");
  const classes = isOneHot ? argMax(y, -1) : last === 1 ? squeeze(y, -1) : y;
  const whole = cast(classes.dtype.includes("float") ? op("Round", [classes]) : classes, "int32");
  const chosen = op("OneHot", [whole, weights.length, 1, 0], { T: "float32" });
  // A class past the table's end chooses nothing, and so weighs 1.
  return add(sum(mul(chosen, weights), -1), sub(1, sum(chosen, -1)));
}
