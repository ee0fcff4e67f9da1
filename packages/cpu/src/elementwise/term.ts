/** Expressions over whole tensors, which `emitTerms` turns into one elementwise program. */

import type { Value } from "@tfn/compiler";
import type { DType, Shape } from "@tfn/core";
import { DTYPES, isFree } from "@tfn/core/internal";
import { STEPS } from "../commands/elementwise.ts";

/** Either a tensor that is read, or a step on other terms. */
export interface Term {
  readonly dtype: DType;
  readonly value?: Value;
  /** The shape in which `value` broadcasts to the result. */
  readonly shape?: Shape;
  readonly step?: string;
  readonly operands?: readonly (Term | number)[];
  /** For a bool, the zeros and ones that it was narrowed from. */
  readonly truth?: Term;
}

export const read = (value: Value, shape: Shape = value.shape): Term => ({
  dtype: value.dtype.replace(/^q/, "") as DType,
  value,
  shape,
});

export const isNumber = (operand: Term | number): operand is number =>
  typeof operand === "number" || isFree(operand);

/** A number takes the dtype of the terms that it meets. */
export type Step = (...operands: (Term | number)[]) => Term;

export const steps: Readonly<Record<string, Step>> = Object.fromEntries(
  STEPS.map((step) => [
    step,
    (...operands: (Term | number)[]): Term => ({
      dtype: (operands.find((operand) => !isNumber(operand)) as Term).dtype,
      step,
      operands,
    }),
  ]),
);

export function convert(term: Term, dtype: DType): Term {
  if (term.dtype === dtype) return term;
  return term.truth ? convert(term.truth, dtype) : { dtype, step: "cast", operands: [term] };
}

/** The dtype that steps compute in, which holds every value of `dtype`. */
export function widened(dtype: DType): DType {
  const { kind, bytes } = DTYPES[dtype];
  if (kind === "complex") return "complex128";
  if (bytes < 4) return kind === "float" ? "float32" : "int32";
  return dtype === "uint32" ? "int64" : dtype;
}
