/** The names that Keras makes up for layers. */
import { snakeCase } from "./options.ts";

/** Leaves out the package of a registered name, such as "Custom>Gain". */
export const stemOf = (className: string): string => snakeCase(className.replace(/.*>/, ""));

/** `stem` the first time, then "stem_1" and so on. */
export function numbered(stem: string, counts: Map<string, number>): string {
  const index = counts.get(stem) ?? 0;
  counts.set(stem, index + 1);
  return index === 0 ? stem : `${stem}_${index}`;
}
