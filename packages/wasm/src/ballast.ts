/**
 * To the collector, a tensor in WebAssembly's memory weighs a few words, and there is no call to say
 * otherwise. So as tensors pile up, ArrayBuffers are made to stand for them. Nothing touches their
 * pages, and each is kept only until it is old enough to count towards a full collection.
 */
import { backendIfAny, type MemoryReporter } from "@tfn/core/internal";

/** glibc would take one of 32 MiB or less from its heap, and zero it by writing to every page. */
const BALLAST_BYTES = 2 ** 26;
const MOST_KEPT = 2;
const MOST_MADE_AT_ONCE = 32;
const MEMORY_BYTES = 2 ** 32;

const ballast: ArrayBuffer[] = [];
let weighedBytes = 0;

/** What a program disposes is not counted off, so using that memory again prompts nothing. */
function afterCollection(heldBytes: number): void {
  weighedBytes = Math.min(weighedBytes, heldBytes);
}

function afterTask(heldBytes: number): void {
  // An engine with a large heap lets gigabytes pass before it collects, and knows nothing of the
  // cap on this memory. So the less room is left, the more each byte weighs.
  const scarcity = MEMORY_BYTES / Math.max(MEMORY_BYTES - heldBytes, BALLAST_BYTES);
  const count = Math.floor(((heldBytes - weighedBytes) * scarcity) / BALLAST_BYTES);
  if (count < 1 || backendIfAny()?.info.name !== "wasm") return;
  weighedBytes += (count * BALLAST_BYTES) / scarcity;
  try {
    for (let left = Math.min(count, MOST_MADE_AT_ONCE); left > 0; left--) {
      if (ballast.push(new ArrayBuffer(BALLAST_BYTES)) > MOST_KEPT) ballast.shift();
    }
  } catch {
    // An engine collects before it refuses memory, which is all that was wanted.
  }
}

export const BALLAST: MemoryReporter = { afterTask, afterCollection };
