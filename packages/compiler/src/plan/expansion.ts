/** What a plan's trace records in place of a call. */

import { cast, TfnError } from "@tfn/core";
import {
  type Call,
  COUNTED_LOOP,
  type Graph,
  type Implementation,
  implement,
  interpret,
  op,
  sameShape,
} from "@tfn/core/internal";
import type { Target } from "../ir/target.ts";
import { routeOf } from "./routes.ts";

const UNPLANNABLE = "cannot be planned, because it depends on the data.";

function refuse(): never {
  throw new TfnError("INTERNAL", UNPLANNABLE);
}

export const isUnplannable = (error: unknown): boolean =>
  error instanceof TfnError && error.message.endsWith(UNPLANNABLE);

/** An If inside a loop: both branches are computed, and the condition selects among their results. */
const bothBranches = implement(([condition, ...args], { attrs }: Call) => {
  const [ifTrue, ifFalse] = [attrs.then_branch, attrs.else_branch].map((branch) =>
    interpret(branch as Graph, args),
  );
  const isAlike = ifTrue.every(({ shape }, port) => sameShape(shape, ifFalse[port].shape));
  if (condition.rank > 0 || !isAlike) refuse();
  const isTrue = cast(condition, "bool");
  return ifTrue.map((result, port) => op("SelectV2", [isTrue, result, ifFalse[port]]));
});

export function expand(target: Target, call: Call): Implementation | undefined {
  const { op, attrs, outputs, geometry } = call;
  if (attrs.then_branch) return bothBranches;
  if (op === COUNTED_LOOP) return geometry ? undefined : refuse();
  const route = routeOf(target, op, attrs);
  const isKnown = outputs.every(({ size }) => size !== -1);
  return route && route.kind !== "host" && isKnown ? route.implementation : refuse();
}
