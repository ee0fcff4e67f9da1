/** The stream from which every draw without a seed comes. */

import { randomStream, type Variable } from "../dispatch/variable.ts";
import { untracked } from "../tensor/lifetime.ts";
import { live } from "../tensor/memory.ts";

let state: Variable | undefined;

/** The seed, and the number of draws made from it. */
export function stateVariable(): Variable {
  if (!state) {
    const [seed] = crypto.getRandomValues(new BigInt64Array(1));
    state = untracked(() => randomStream("random state", seed));
    // It is the library's own, and must not look like the caller's leak.
    live.tensors--;
    live.bytes -= state.size * BigInt64Array.BYTES_PER_ELEMENT;
  }
  return state;
}
