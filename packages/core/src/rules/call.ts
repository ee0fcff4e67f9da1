import { argTypes, bindAttrs } from "../registry/bind.ts";
import { isControlFlow } from "../registry/effects.ts";
import { subgraphsOf } from "../registry/graph.ts";
import { opDefOf } from "../registry/lookup.ts";
import type { Attrs } from "../registry/op-def.ts";
import { findOpDef } from "../registry/snapshot.ts";
import { asAxisSize } from "../sizes/arithmetic.ts";
import { withSizes } from "../sizes/derive.ts";
import { isFree, unlessSettled } from "../sizes/scope.ts";
import { blame, invalid } from "../support/errors.ts";
import type { HostData } from "../tensor/host-tensor.ts";
import { checkShape, type Spec, specOf } from "../tensor/shape.ts";
import { RULES } from "./index.ts";
import { type Call, type Inferred, type Operand, type Rule, valueInputsOf } from "./rule.ts";

/** Seeds, hash keys and budgets use all 64 bits. With the other attributes, we do arithmetic. */
function checkSafeIntegers(attrs: Attrs): void {
  for (const name in attrs) {
    const value = attrs[name];
    if (typeof value !== "bigint" && !Array.isArray(value)) continue;
    const isWide = (Array.isArray(value) ? value : [value]).some(
      (item) => typeof item === "bigint",
    );
    if (isWide && !/seed|key|buckets|limit$|budget|fingerprint|_id$/.test(name))
      invalid(`attribute ${name} is ${value}, but must be a number below 2^53.`);
  }
}

function checkFunctions(attrs: Attrs): void {
  const [taken, given] = [attrs.Tin ?? attrs.T, attrs.Tout ?? attrs.T] as unknown[][];
  for (const body of subgraphsOf(attrs)) {
    const { name, inputs, outputs } = body;
    const results = body === attrs.cond ? 1 : given.length;
    if (inputs.length !== taken.length || outputs.length !== results) {
      invalid(
        `${name} must take ${taken.length} tensors and give ${results}, but takes ${inputs.length} and gives ${outputs.length}.`,
      );
    }
  }
}

/** A free size that turns out to be 0 or 1 must be that plain number all through the geometry. */
function inferred(rule: Rule, inputs: readonly Operand[], attrs: Attrs): Inferred {
  const geometry = rule.infer(inputs, attrs as never);
  let hasSettled = false;
  for (const shape of geometry.shapes) {
    for (const size of shape ?? [])
      if (isFree(size) && asAxisSize(size) !== size) hasSettled = true;
  }
  return hasSettled ? withSizes(geometry, unlessSettled) : geometry;
}

/**
 * Checks one use of an op. `valueOf` gives an input's elements when the rule needs them, or
 * undefined if a trace does not know them; the outputs are then unranked.
 */
export function checkCall(
  op: string,
  specs: readonly Spec[],
  given: Attrs,
  elementsOf: (input: number) => HostData | undefined,
): Call {
  const def = opDefOf(op);
  try {
    const attrs = bindAttrs(
      def,
      specs.map(({ dtype }) => dtype),
      given,
    );
    const rule = RULES.get(op);
    if (findOpDef(op)) checkSafeIntegers(attrs);
    if (isControlFlow(op)) checkFunctions(attrs);
    const inputs: Operand[] = [...specs];
    let isKnown = specs.every(({ ranked, size }) => ranked && (size !== -1 || rule?.partial));
    for (const index of valueInputsOf(rule, attrs, specs.length)) {
      const host = elementsOf(index);
      inputs[index] = { ...specs[index], host };
      isKnown &&= host !== undefined;
    }
    const geometry = isKnown && rule ? inferred(rule, inputs, attrs) : undefined;
    const outputs = argTypes(def.outputs, attrs).map((dtype, port) => {
      const shape = geometry?.shapes[port] ?? null;
      if (shape && !shape.includes(-1)) checkShape(shape);
      return specOf(dtype, shape);
    });
    return { op, def, attrs, inputs, outputs, geometry };
  } catch (error) {
    throw blame(op, error);
  }
}
