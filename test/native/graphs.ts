import { executeOp, raw } from "@tfn/core";
import { trace } from "@tfn/core/internal";

/** Traces `body` over inputs of these dtypes and unknown shapes. */
export const graphOf = (dtypes, body) =>
  trace(
    dtypes.map((dtype) => ({ dtype, shape: null })),
    (inputs) => body(...inputs),
    { keepDynamic: true },
  ).graph;

export const loopAttrs = () => ({
  cond: graphOf(["int64", "int64"], (count, limit) => [raw.Less({ x: count, y: limit })]),
  body: graphOf(["int64", "int64"], (count, limit) => [raw.AddV2({ x: count, y: 1 }), limit]),
});

/** Counts from its first input up to its second. */
export function countingLoop() {
  const attrs = loopAttrs();
  return graphOf(["int64", "int64"], (...inputs) =>
    executeOp("While", [inputs], attrs).slice(0, 1),
  );
}
