/**
 * Some ops wait for another thread: for a queue to fill or to empty, or for a lock. Stateful ops all
 * run on the caller's thread, so that wait would never end.
 */
import {
  type Attrs,
  applyOp,
  type Call,
  invalid,
  numbersIn,
  type PreparedOp,
  type Tensor,
  TfnError,
} from "@tfn/core/internal";
import type { DataCheck } from "./guard.ts";

const HAS_CAPACITY = /QueueV2$|^(Stage(Clear|Peek|Size)?|Unstage)$/;

/** These only say when to wait, so without them every call that would have ended does the same. */
function withoutBounds(call: Call): Call {
  if (!HAS_CAPACITY.test(call.op)) return call;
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

const SUPPLIES: readonly (readonly [RegExp, Supply])[] = [
  [
    /^QueueDequeue/,
    // A closed queue gives an error of its own at once.
    ([queue, count]) => [
      countIn(count),
      ask("QueueIsClosedV2", [queue]) ? Infinity : ask("QueueSizeV2", [queue]),
    ],
  ],
  [/^Unstage$/, (_, call) => [1, stagedCount(call)]],
  [
    /^StagePeek$/,
    // TensorFlow reads a negative index as a huge one.
    ([index], call) => [(countIn(index) >>> 0) + 1, stagedCount(call)],
  ],
];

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
  const supply = SUPPLIES.find(([ops]) => ops.test(call.op))?.[1];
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
