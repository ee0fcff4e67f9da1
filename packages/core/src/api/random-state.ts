/** The stream from which every draw without a seed comes. */

import { randomStream, type Variable } from "../dispatch/variable.ts";
import { untracked, unwatch, watch } from "../tensor/lifetime.ts";
import { live } from "../tensor/memory.ts";
import { Storage } from "../tensor/storage.ts";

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

/** Runs `body` on a stream of its own, so that its draws depend on nothing that happens meanwhile. */
export function withSeed<Result>(seed: number, body: () => Result): Result {
  const stream = stateVariable();
  const saved = stream.storage;
  stream.held = new Storage(stream.spec, BigInt64Array.of(BigInt(seed), 0n)).retain();
  try {
    return body();
  } finally {
    stream.storage.release();
    unwatch(stream);
    stream.held = saved;
    watch(stream);
  }
}
