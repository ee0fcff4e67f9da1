/** Recognises the activations that exports leave in pieces. */

import { sameShape } from "@tfn/core/internal";
import { ACTIVATION, type Activation } from "../fused/ops.ts";
import {
  type Builder,
  hasSoleUser,
  type Instruction,
  isConstant,
  producerOf,
  type Value,
} from "../ir/ir.ts";
import { numberOf } from "../ir/values.ts";
import { computes, ingredients } from "./algebra.ts";

/** The activation is `outer(x, gate(inner(x)))`. */
type Form = [
  curve: Activation["curve"],
  inner: (x: number) => number,
  outer: (x: number, gate: number) => number,
];

const halfOpen = (x: number, gate: number): number => (x * (1 + gate)) / 2;

const FORMS_BY_GATE = new Map<string | undefined, Form>([
  ["Sigmoid", ["swish", (x) => x, (x, gate) => x * gate]],
  ["Relu6", ["hardSwish", (x) => x + 3, (x, gate) => (x * gate) / 6]],
  ["Erf", ["gelu", (x) => x / Math.SQRT2, halfOpen]],
  ["Erfc", ["gelu", (x) => -x / Math.SQRT2, (x, gate) => (x * gate) / 2]],
  ["Tanh", ["geluTanh", (x) => Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3), halfOpen]],
]);

const operandOf = (value: Value, op: string): Value | undefined => producerOf(value, op)?.inputs[0];

function asGated(y: Value, build: Builder): readonly Value[] | undefined {
  for (const gate of ingredients(y)) {
    const form = FORMS_BY_GATE.get(gate.producer?.op);
    if (!form || !hasSoleUser(gate)) continue;
    const [curve, inner, outer] = form;
    const [argument] = (gate.producer as Instruction).inputs;
    const x = ingredients(argument).find(
      (x) =>
        sameShape(x.shape, y.shape) &&
        computes(argument, [x], inner) &&
        computes(y, [x, gate], outer),
    );
    if (x) return build.fused(ACTIVATION, [x], { curve }, [y]);
  }
  return undefined;
}

/** relu(x) - slopes * relu(-x), or a choice between x and slopes * x. */
function asParametricRelu(y: Value, build: Builder): readonly Value[] | undefined {
  const leaky = (x: Value, slopes: Value): readonly Value[] | undefined =>
    sameShape(x.shape, y.shape)
      ? build.fused(ACTIVATION, [x, slopes], { curve: "leaky" }, [y])
      : undefined;
  const { op, inputs } = y.producer as Instruction;
  if (op === "SelectV2") {
    const [condition, x, scaled] = inputs;
    const test = producerOf(condition, "Greater")?.inputs;
    const slopes = producerOf(scaled, "Mul")?.inputs.find(isConstant);
    const isLeaky = test?.[0] === x && numberOf(test[1]) === 0 && slopes;
    return isLeaky && computes(scaled, [x, slopes], (a, b) => a * b) ? leaky(x, slopes) : undefined;
  }
  const parts = ingredients(y);
  const below = parts.find((part) => producerOf(operandOf(part, "Relu") ?? y, "Neg") && part !== y);
  const x = below && operandOf(operandOf(below, "Relu") ?? y, "Neg");
  const above = x && parts.find((part) => operandOf(part, "Relu") === x);
  const slopes = parts.find(isConstant);
  if (!above || !slopes) return undefined;
  const variables = [above, below, slopes];
  if (computes(y, variables, (a, b, slope) => a - slope * b)) return leaky(x, slopes);
  const isNegated = computes(y, variables, (a, b, slope) => a + slope * b);
  return isNegated ? leaky(x, build.op("Neg", [slopes])[0]) : undefined;
}

export const asActivation = (y: Value, build: Builder): readonly Value[] | undefined =>
  asGated(y, build) ?? asParametricRelu(y, build);
