/** keras.ops.rearrange, which reshapes and transposes by a pattern such as "b (h w) c -> b c h w". */

import { reshape, type Tensor } from "@tfn/core";
import { invalid, quotient, sizeOf } from "@tfn/core/internal";
import { inAxisOrder } from "../../math.ts";
import { camelCase } from "../../options.ts";

/** For each axis, the names of the factors that make it up. */
const groupsOf = (side: string): string[][] =>
  (side.match(/\([^)]*\)|\w+/g) ?? []).map((group) => (group.match(/\w+/g) ?? []).map(camelCase));

/** `lengths` has the sizes of the factors that do not follow from the shape. */
export function rearrange(
  lengths: Readonly<Record<string, number>>,
  x: Tensor,
  pattern: string,
): Tensor {
  const [from, to] = pattern.split("->").map(groupsOf);
  if (!to || from.length !== x.rank)
    invalid(`the pattern "${pattern}" does not fit ${x.rank} axes.`);
  const sizes = new Map<string, number>();
  x.shape.forEach((whole, axis) => {
    const rest = quotient(whole, sizeOf(from[axis].map((name) => lengths[name] ?? 1)));
    for (const name of from[axis]) sizes.set(name, lengths[name] ?? rest);
  });
  const names = from.flat();
  const lengthOf = (name: string): number =>
    sizes.get(name) ?? invalid(`the pattern's left side lacks ${name}.`);
  const merged = to.map((group) => sizeOf(group.map(lengthOf)));
  const order = to.flat().map((name) => names.indexOf(name));
  return reshape(inAxisOrder(reshape(x, names.map(lengthOf)), order), merged);
}
