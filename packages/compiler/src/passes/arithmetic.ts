import { isComplex, isInteger, numbersOf, sameShape, sizesIn } from "@tfn/core/internal";
import { ACTIVATION, NORMALIZE } from "../fused/ops.ts";
import type { Builder, Instruction, Value } from "../ir/ir.ts";
import type { Rewriter } from "../ir/target.ts";
import { numberOf } from "../ir/values.ts";
import { asActivation } from "./activation.ts";
import { asLayerNorm, asSoftmax } from "./normalization.ts";

const isAll = (value: Value, number: number): boolean =>
  value.host !== undefined &&
  !sizesIn(value.host) &&
  // The first element settles it for nearly all weights.
  Object.is(numbersOf({ dtype: value.dtype, host: value.host.slice(0, 1) })[0], number) &&
  numbersOf(value).every((element) => Object.is(element, number));

/** Drops arithmetic that changes nothing. */
export function simplify(
  { op, inputs, outputs: [y] }: Instruction,
  build: Builder,
): readonly Value[] | undefined {
  const [a, b] = inputs;
  if (op === "Cast" && a.dtype === y.dtype) return [a];
  if (!b || isComplex(a.dtype)) return undefined;
  const without = (x: Value, other: Value, neutral: number): Value[] | undefined =>
    sameShape(x.shape, y.shape) && isAll(other, neutral) ? [x] : undefined;
  // Adding a float's +0 is no no-op: it turns -0 into +0.
  const zero = isInteger(a.dtype) ? 0 : -0;
  switch (op) {
    case "Add":
    case "AddV2":
      return without(a, b, zero) ?? without(b, a, zero);
    case "Sub":
      return without(a, b, 0);
    case "Mul":
      return without(a, b, 1) ?? without(b, a, 1);
    case "Div":
    case "RealDiv":
      return without(a, b, 1);
    case "Pow": {
      const power = sameShape(a.shape, y.shape) && numberOf(b);
      if (power !== 2 && power !== 3) return without(a, b, 1);
      const square = build.op("Square", [a]);
      return power === 2 ? square : build.op("Mul", [...square, a]);
    }
    default:
      return undefined;
  }
}

/** The ops in which the formulas below may end. */
const LAST_STEPS: ReadonlySet<string> = new Set([
  "Add",
  "AddV2",
  "Sub",
  "Mul",
  "Div",
  "RealDiv",
  "SelectV2",
]);

/** Finds what exports leave in pieces. */
export function recognize(
  { op, outputs: [y] }: Instruction,
  build: Rewriter,
): readonly Value[] | undefined {
  if (!LAST_STEPS.has(op) || y.dtype !== "float32" || y.size === 0) return undefined;
  const { lowerings, fusedLowerings } = build.target;
  return (
    (fusedLowerings.has(ACTIVATION.name) ? asActivation(y, build) : undefined) ??
    (fusedLowerings.has(NORMALIZE.name) ? asLayerNorm(y, build) : undefined) ??
    (lowerings.has("Softmax") ? asSoftmax(y, build) : undefined)
  );
}
