/** Checks that apply to every op of TensorFlow's own, and need no shapes. */

import type { PartialShape } from "@tfn/core";
import {
  checkShape,
  findOpDef,
  isConditionDType,
  type Node,
  RULES,
  unsupported,
} from "@tfn/core/internal";
import { checkWithin } from "./guard.ts";
import { MOST_ITEMS } from "./table.ts";

type Use = Pick<Node, "op" | "attrs">;

const MAY_BE_LARGE = /seed|key|limit|budget|bytes|max|min|buckets|capacity|mask|fingerprint|_id$/;

/** TensorFlow aborts on a shape whose size overflows, and kernels size vectors by attributes. */
export function checkAttributes({ op, attrs }: Use): void {
  for (const { name, kind, list } of findOpDef(op)?.attrs ?? []) {
    if (name === "Tcond" && !isConditionDType(attrs.Tcond as string)) {
      unsupported(`cond cannot be ${attrs.Tcond}. Cast it to bool.`);
    }
    if (kind !== "shape" && kind !== "int") continue;
    const items = (list ? attrs[name] : [attrs[name]]) as readonly PartialShape[];
    if (kind === "shape") for (const shape of items) checkShape(shape?.map(Math.abs) ?? []);
    else if (RULES.has(op) ? name === "ksize" : !MAY_BE_LARGE.test(name)) {
      checkWithin(name, items, -MOST_ITEMS, MOST_ITEMS);
    }
  }
}

export function hasSafeAttributes(use: Use): boolean {
  try {
    checkAttributes(use);
    return true;
  } catch {
    return false;
  }
}
