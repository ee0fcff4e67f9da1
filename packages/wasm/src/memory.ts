import { TfnError } from "@tfn/core";
import { MOST_PAGES, newMemory } from "./module.ts";

const PAGE_BYTES = 2 ** 16;

/** Takes at most half of the `addressSpace` that is left, since threads and the program need some. */
export function reserveMemory(shared: boolean, addressSpace = Infinity): WebAssembly.Memory {
  try {
    return newMemory(shared, Math.min(Math.floor(addressSpace / 2 / PAGE_BYTES), MOST_PAGES));
  } catch (cause) {
    const advice = Number.isFinite(addressSpace)
      ? " V8 wants up to 10 GiB of address space for it: raise `ulimit -v`, or run Node with --disable-wasm-trap-handler."
      : "";
    const message = `WebAssembly's memory cannot be reserved (${(cause as Error).message}).${advice}`;
    throw new TfnError("RESOURCE_EXHAUSTED", message, { cause });
  }
}
