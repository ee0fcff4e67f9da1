import { isComplex, isInteger, numbersOf, sameShape } from "@tfn/core/internal";
import { asActivation } from "../elementwise/activation.ts";
import { asChain, notePosition } from "../elementwise/chain.ts";
import { asLayerNorm, asSoftmax } from "../elementwise/normalization.ts";
import type { Fusion } from "../fusion.ts";
import type { Builder, Instruction, Value } from "../ir.ts";
import { numberOf } from "../values.ts";

const isAll = (value: Value, number: number): boolean =>
  value.host !== undefined &&
  // The first element settles it for nearly all weights.
  Object.is(numbersOf({ dtype: value.dtype, host: value.host.slice(0, 1) })[0], number) &&
  numbersOf(value).every((element) => Object.is(element, number));

function simplify(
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

function recognize(
  { op, outputs: [y] }: Instruction,
  build: Builder,
): readonly Value[] | undefined {
  if (
    !/^(Add|AddV2|Sub|Mul|Div|RealDiv|SelectV2)$/.test(op) ||
    y.dtype !== "float32" ||
    y.size === 0
  )
    return undefined;
  return asActivation(y, build) ?? asLayerNorm(y, build) ?? asSoftmax(y, build);
}

export const elementwiseFusions: readonly Fusion[] = [
  { stage: 10, direction: "forward", rewrite: simplify },
  { stage: 20, direction: "backward", rewrite: recognize },
  { stage: 50, direction: "forward", rewrite: notePosition },
  { stage: 51, direction: "backward", rewrite: asChain },
];
