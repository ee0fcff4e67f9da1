/** The stream from which every draw without a seed comes. */
import { untracked } from "../lifetime.ts";
import { live } from "../memory.ts";
import { randomStream, type Variable } from "../variable.ts";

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
