/** Keeps from libtensorflow the calls that would kill the process. docs/safety.md has the design. */
import {
  type Call,
  HOST_KERNELS,
  type Implementation,
  type Node,
  type PreparedOp,
  RULES,
  runImplementation,
  sequenceExampleKernels,
  subgraphsOf,
  unsupported,
} from "@tfn/core/internal";
import { Shared } from "@tfn/models/internal";
import { hasNativeTrait } from "../traits.ts";
import { checkAttributes } from "./attributes.ts";
import { reasonToRefuseFunctions } from "./functions.ts";
import type { DataCheck } from "./guard.ts";
import { listForScatter } from "./lists.ts";
import { REFUSED } from "./refused.ts";
import { guardsOf } from "./table.ts";
import { checkOfSupply, prepareWithoutWaiting } from "./waits.ts";

export { checkOfShapes, reasonToRefuseFunctions, unsafeInFunction } from "./functions.ts";

export const reasonToRefuse = (op: string): string | undefined => REFUSED.get(op);

/** Graphs check an op's shapes before they run it, and so many kernels do not. */
export const needsShapeFunction = ({ op, attrs }: Pick<Node, "op" | "attrs">): boolean =>
  !RULES.has(op) && !hasNativeTrait(op, "needsGraph") && subgraphsOf(attrs).length === 0;

/** Throws unless the call's attributes and shapes are safe. Gives what must be checked of its data. */
export function checkGuards(call: Call): DataCheck[] {
  checkAttributes(call);
  const reason = reasonToRefuseFunctions(call);
  if (reason) unsupported(`cannot run here: ${reason}`);
  return guardsOf(call.op).flatMap((guard) => guard(call) ?? []);
}

export function prepareOnHost(call: Call): PreparedOp {
  checkGuards(call);
  const kernel = sequenceExampleKernels[call.op] ?? (HOST_KERNELS.get(call.op) as Implementation);
  return { run: (inputs) => runImplementation(kernel, inputs, call) };
}

/** An op with nothing to check of its data comes back as `prepare` made it. */
export function guarded(
  call: Call,
  prepare: (call: Call) => PreparedOp,
  mayWait: boolean,
): PreparedOp {
  const checks = checkGuards(call).concat(mayWait ? [] : (checkOfSupply(call) ?? []));
  const prepared = mayWait ? prepare(call) : prepareWithoutWaiting(call, prepare);
  const scatters = call.op === "TensorListScatterIntoExistingList";
  if (checks.length === 0 && !scatters) return prepared;
  // A check may run ops of its own, which can fill the op cache and so dispose this very op.
  const life = new Shared(() => prepared.dispose?.());
  return {
    run(inputs) {
      using _held = life.hold();
      for (const check of checks) check(inputs);
      using longer = scatters ? listForScatter(inputs) : undefined;
      return prepared.run(longer ? inputs.with(0, longer) : inputs);
    },
    dispose: () => life.dispose(),
  };
}
