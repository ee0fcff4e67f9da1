import { sameSize } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import type { PartialShape } from "../tensor/shape.ts";
import { checkRank, type Operand, type Rule, rule } from "./rule.ts";

/**
 * Checks inputs against a signature such as "indices:2 values:1 weights shape:0-1 tensor:1-".
 * An input with no rank, or past the signature's end, may have any.
 */
export function checkRanks(signature: string, inputs: readonly Operand[]): void {
  signature.split(" ").forEach((item, index) => {
    const [name, least, most = least] = item.split(/[:-]/);
    if (least) checkRank(name, inputs[index], Number(least), most ? Number(most) : Infinity);
  });
}

/** A rule for an op whose output shapes are always the same. */
export const ranked = (signature: string, ...shapes: PartialShape[]): Rule =>
  rule((inputs) => {
    checkRanks(signature, inputs);
    return { shapes };
  });

export function checkSameLength(names: string, a: Operand, b: Operand): void {
  const [first, second] = [a.shape[0], b.shape[0]];
  if (!sameSize(first, second))
    invalid(`${names} must be equally long, but have ${first} and ${second} rows.`);
}
