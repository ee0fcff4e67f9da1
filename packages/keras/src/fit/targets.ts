/** Checks labels and sample weights, and puts them in the order of the outputs that they are for. */
import { invalid, isPlainObject } from "@tfn/core/internal";
import { type Columns, columnsOf, isTensorList } from "./batches.ts";
import type { Head } from "./heads.ts";
import { withListedNames } from "./inputs.ts";
import { checkLabels } from "./losses.ts";
import type { Model } from "./types.ts";

/** Use inside `tidy`. */
export function targetsOf(
  model: Model,
  outputNames: readonly string[],
  heads: readonly Head[],
  y: unknown,
  weights: unknown,
): [labels: Columns, weights: Columns] {
  const names = heads.map(({ name }) => name);
  if (y == null && names.length > 0) invalid("There are no labels: give y as well as x.");
  if (weights != null && names.length === 0)
    invalid("sampleWeight weighs the outputs' losses, and no output has one.");
  // Labels for outputs that need none may be given, and are not used.
  const forHeads = (what: string, given: unknown): Columns => {
    const isForAll =
      isPlainObject(given) || (isTensorList(given) && given.length === outputNames.length);
    if (!isForAll) return names.length > 0 ? columnsOf(what, given, names) : [];
    const all = columnsOf(what, withListedNames(model, "outputs", given), outputNames);
    return names.map((name) => all[outputNames.indexOf(name)]);
  };
  const labels = forHeads("y", y);
  heads.forEach(({ name, loss, info }, index) => {
    const owner = names.length > 1 ? `The labels of "${name}"` : "The labels";
    const column = labels[index] ?? invalid(`${owner} are missing.`);
    if (loss) checkLabels(loss, column, info.shape?.at(-1) ?? -1, owner);
  });
  if (isPlainObject(weights) || isTensorList(weights))
    return [labels, forHeads("sampleWeight", weights)];
  const [shared] = columnsOf("sampleWeight", weights, ["all"]);
  return [labels, names.map(() => shared)];
}
