/** keras.ops.rearrange, which reshapes and transposes by a pattern such as "b (h w) c -> b c h w". */

import type { Tensor } from "@tfn/core";
import { invalid } from "@tfn/core/internal";
import { inAxisOrder } from "../../math.ts";
import { camelCase } from "../../options.ts";
import { product, quotient, reshape, type Size, sizesOf } from "../../sizes.ts";

/** For each axis, the names of the factors that make it up. */
const groupsOf = (side: string): string[][] =>
  (side.match(/\([^)]*\)|\w+/g) ?? []).map((group) => (group.match(/\w+/g) ?? []).map(camelCase));

/** `lengths` has the sizes of the factors that do not follow from the shape. */
export function rearrange(
  lengths: Readonly<Record<string, Size>>,
  x: Tensor,
  pattern: string,
): Tensor {
  const [from, to] = pattern.split("->").map(groupsOf);
  if (!to || from.length !== x.rank)
    invalid(`the pattern "${pattern}" does not fit ${x.rank} axes.`);
  const sizes = new Map<string, Size>();
  sizesOf(x).forEach((whole, axis) => {
    const rest = quotient(whole, product(from[axis].map((name) => lengths[name] ?? 1)));
    for (const name of from[axis]) sizes.set(name, lengths[name] ?? rest);
  });
  const names = from.flat();
  const sizeOf = (name: string): Size =>
    sizes.get(name) ?? invalid(`the pattern's left side lacks ${name}.`);
  const merged = to.map((group) => product(group.map(sizeOf)));
  const order = to.flat().map((name) => names.indexOf(name));
  return reshape(inAxisOrder(reshape(x, names.map(sizeOf)), order), merged);
}
