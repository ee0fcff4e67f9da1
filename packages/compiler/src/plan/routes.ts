/** Chooses how an op runs on a target. */

import {
  type Attrs,
  argTypes,
  HOST_KERNELS,
  type Implementation,
  isControlFlow,
  isHalf,
  isObject,
  opDefIfAny,
  RULES,
} from "@tfn/core/internal";
import type { Target } from "../ir/target.ts";
import { inFloat32, onStringIndices, retyped } from "./adapters.ts";

/**
 * A lowering and a decomposition can be planned with their neighbours. A host route runs alone,
 * in TypeScript.
 */
export type Route =
  | { readonly kind: "lowering"; readonly implementation?: undefined }
  | { readonly kind: "decomposition" | "host"; readonly implementation: Implementation };

const accepts = <T extends Pick<Implementation, "supports">>(
  candidate: T | undefined,
  attrs: Attrs,
): candidate is T => candidate !== undefined && (candidate.supports?.(attrs) ?? true);

/** A graph's nodes are asked about when it is loaded, when it is compiled, and for each shape. */
const routes = new WeakMap<
  Attrs,
  { readonly target: Target; readonly op: string; readonly route: Route }
>();

/** `attrs` is complete. */
export function routeOf(target: Target, op: string, attrs: Attrs): Route | undefined {
  const known = routes.get(attrs);
  if (known?.op === op && known.target === target) return known.route;
  const route = findRoute(target, op, attrs);
  if (route && Object.isFrozen(attrs)) routes.set(attrs, { target, op, route });
  return route;
}

function findRoute(target: Target, op: string, attrs: Attrs): Route | undefined {
  const def = opDefIfAny(op);
  if (!def) return undefined;
  const dtypes = argTypes([...def.inputs, ...def.outputs], attrs);
  const hasObjects = dtypes.some(isObject);

  const lowering = RULES.has(op) ? target.lowerings.get(op) : undefined;
  if (!hasObjects && accepts(lowering, attrs)) return { kind: "lowering" };
  const decomposition = target.decompositions.get(op);
  if (accepts(decomposition, attrs))
    return { kind: hasObjects ? "host" : "decomposition", implementation: decomposition };
  const kernel = HOST_KERNELS.get(op);
  if (accepts(kernel, attrs)) return { kind: "host", implementation: kernel };

  if (lowering?.movesElements && dtypes.includes("string")) {
    return accepts(lowering, retyped(def, attrs, ["string"], "int32"))
      ? { kind: "host", implementation: onStringIndices }
      : undefined;
  }
  if (!dtypes.some(isHalf) || op === "Cast" || isControlFlow(op)) return undefined;
  const widened = retyped(def, attrs, ["float16", "bfloat16"], "float32");
  const wide = argTypes([...def.inputs, ...def.outputs], widened).some(isHalf)
    ? undefined
    : routeOf(target, op, widened);
  return (
    wide && { kind: wide.kind === "host" ? "host" : "decomposition", implementation: inFloat32 }
  );
}
