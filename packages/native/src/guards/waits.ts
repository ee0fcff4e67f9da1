/**
 * Some ops wait for another thread: for a queue to fill or to empty, or for a lock. Stateful ops all
 * run on the caller's thread, so that wait would never end.
 */

import { type Tensor, TfnError } from "@tfn/core";
import {
  type Attrs,
  applyOp,
  type Call,
  invalid,
  numbersIn,
  type PreparedOp,
} from "@tfn/core/internal";
import { hasNativeTrait } from "../traits.ts";
import type { DataCheck } from "./guard.ts";

/** These only say when to wait, so without them every call that would have ended does the same. */
function withoutBounds(call: Call): Call {
  if (!hasNativeTrait(call.op, "hasCapacity")) return call;
  const bounds = call.def.attrs
    .filter(({ name }) => /^(capacity|memory_limit|min_after_dequeue)$/.test(name))
    .map((attr) => [attr.name, attr.default]);
  return { ...call, attrs: { ...call.attrs, ...Object.fromEntries(bounds) } };
}

function ask(op: string, inputs: readonly Tensor[], attrs?: Attrs): number {
  using answer = applyOp(op, inputs, attrs)[0];
  return numbersIn(answer)[0];
}

/** An area with no name takes that of the op which uses it. */
const stagedCount = ({ op, attrs }: Call): number =>
  ask("StageSize", [], { ...attrs, shared_name: attrs.shared_name || op });

function countIn(count: Tensor | undefined): number {
  if (!count) return 1;
  if (count.size !== 1) invalid(`the count must be one number, but has ${count.size}.`);
  return numbersIn(count)[0];
}

type Supply = (inputs: readonly Tensor[], call: Call) => [wanted: number, held: number];

function supplyOf(op: string): Supply | undefined {
  if (hasNativeTrait(op, "dequeues")) {
    // A closed queue gives an error of its own at once.
    return ([queue, count]) => [
      countIn(count),
      ask("QueueIsClosedV2", [queue]) ? Infinity : ask("QueueSizeV2", [queue]),
    ];
  }
  if (op === "Unstage") return (_, call) => [1, stagedCount(call)];
  if (op !== "StagePeek") return undefined;
  // TensorFlow reads a negative index as a huge one.
  return ([index], call) => [(countIn(index) >>> 0) + 1, stagedCount(call)];
}

/** With one thread, a lock excludes nobody and a batch has one member. */
const STAND_INS = new Map<string, (inputs: readonly Tensor[], attrs: Attrs) => Tensor[]>([
  ["MutexLock", () => applyOp("OptionalNone", [])],
  ["ConsumeMutexLock", () => []],
  [
    "BatchFunction",
    (inputs, { f, Tout }) =>
      applyOp("StatefulPartitionedCall", inputs, {
        f,
        Tin: inputs.map(({ dtype }) => dtype),
        Tout,
      }),
  ],
]);

export function prepareWithoutWaiting(call: Call, prepare: (call: Call) => PreparedOp): PreparedOp {
  const standIn = STAND_INS.get(call.op);
  return standIn ? { run: (inputs) => standIn(inputs, call.attrs) } : prepare(withoutBounds(call));
}

/** What must hold before a call that takes items, if this is one. */
export function checkOfSupply(call: Call): DataCheck | undefined {
  const supply = supplyOf(call.op);
  return (
    supply &&
    ((inputs) => {
      const [wanted, held] = supply(inputs, call);
      if (wanted <= held) return;
      const message = `it needs ${wanted} items and has ${held}, so it would wait for ever. Add the items first.`;
      throw new TfnError("FAILED_PRECONDITION", message);
    })
  );
}
