/** What the CPU target gains for narrow numbers. A page loads it only for a graph that has any. */

import { LEVEL_PASSES, NARROW_LINEAR_PASSES } from "@tfn/compiler/quantized";
import type { Cpu } from "../lowering.ts";
import { levelLowerings } from "./elementwise.ts";
import { lowerNarrowLinear } from "./linear.ts";
import { packingLowerings } from "./packing.ts";
import { prunedLowerings, skipZeros } from "./pruned.ts";

/** For a target whose device has the kernels in kernels/quantized. A second call does nothing. */
export function addNarrowOps(target: Cpu): void {
  if (target.fusedLowerings.has(lowerNarrowLinear[0])) return;
  const lowerings = [lowerNarrowLinear, ...levelLowerings, ...packingLowerings, ...prunedLowerings];
  Object.assign(target, {
    firstPasses: LEVEL_PASSES,
    passes: [
      { direction: "backward", rewrite: skipZeros },
      ...NARROW_LINEAR_PASSES,
      ...target.passes,
    ],
    fusedLowerings: new Map([...target.fusedLowerings, ...lowerings]),
  } satisfies Partial<Cpu>);
}
