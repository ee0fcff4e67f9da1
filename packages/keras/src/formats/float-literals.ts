/** Python tells 1.0 from 1, and where a call has no float tensor, that decides its dtype. */

import type { Values } from "@tfn/core";
import { hostTensor, isComplex, isFloat } from "@tfn/core/internal";
import { symbolsIn } from "../layers/symbolic-tensor.ts";
import { isWrittenAsFloat } from "./config.ts";

/** Whether the JSON at `holder[key]` has a whole number that was written as a float. */
export function hasWholeFloat(holder: object, key: string | number): boolean {
  const value = (holder as Record<string, unknown>)[key];
  if (typeof value !== "object" || value === null) return isWrittenAsFloat(holder, key);
  return Object.keys(value).some((inner) => hasWholeFloat(value, inner));
}

const isNumeric = (value: unknown): boolean =>
  Array.isArray(value) ? value.every(isNumeric) : typeof value === "number";

/** Makes constants of the arguments that `isFloatLiteral` picks, unless they will meet a float anyway. */
export function keepingFloats(
  args: Readonly<Record<string, unknown>>,
  isFloatLiteral: (name: string) => boolean,
): Record<string, unknown> {
  // A condition lends its dtype to nothing.
  const { condition: _, ...operands } = args;
  const meetsFloat = symbolsIn(operands).some(({ dtype }) => isFloat(dtype) || isComplex(dtype));
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => {
      const isKept = !meetsFloat && isNumeric(value) && isFloatLiteral(name);
      return [name, isKept ? hostTensor(value as Values, undefined, "float32") : value];
    }),
  );
}
