/** A worker's side of a Channel. It imports nothing of core, so a page downloads little twice. */
import type { Envelope, Reply, Request, RunAnswer } from "./messages.ts";
import {
  instantiate,
  type KernelExports,
  link,
  NARROW_ERA,
  newMemory,
  placeLibrary,
  recoverFromTrap,
} from "./module.ts";
import { Store } from "./store.ts";

/** Returns the listener for the worker's messages. */
export function serve(
  post: (reply: Reply, transfer: ArrayBuffer[]) => void,
): (envelope: Envelope) => Promise<void> {
  let kernels: KernelExports;
  let memory: WebAssembly.Memory;
  let helps = false;
  let store: Store;
  let stackTop: number;

  async function answer(request: Request): Promise<unknown> {
    switch (request.kind) {
      case "join":
        ({ memory, helps } = request);
        kernels = await instantiate(request.module, memory);
        kernels.__stack_pointer.value = stackTop = request.stackTop;
        return undefined;
      case "link": {
        const { library, base = placeLibrary(kernels, memory, library) } = request;
        return link(kernels, memory, library, base);
      }
      case "replay":
        return kernels.tfn_replay(...request.args);
      case "start": {
        memory = newMemory(false);
        kernels = await instantiate(request.module, memory);
        stackTop = kernels.__stack_pointer.value;
        store = new Store(kernels, memory);
        return undefined;
      }
      case "store":
        return store.keep(request.block, request.byteLength, request.contents);
      case "write":
        return store.write(request.block, request.byteOffset, request.contents);
      case "free":
        return store.free(request.block);
      case "run":
        return store.run(request.replay, request.task);
      case "pause":
        return store.pause(request.replay);
      case "drop":
        return store.drop(request.replay);
    }
  }

  return async ({ id, request }) => {
    try {
      const given = await answer(request);
      const results = request.kind === "run" ? (given as RunAnswer).results : [];
      if (id !== undefined)
        post(
          { id, answer: given },
          results.map(({ buffer }) => buffer),
        );
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) recoverFromTrap(kernels, stackTop);
      const code = error instanceof RangeError ? "RESOURCE_EXHAUSTED" : "INTERNAL";
      return id === undefined
        ? undefined
        : post({ id, error: { code, message: (error as Error).message } }, []);
    }
    if (!helps) return;
    try {
      kernels.tfn_worker(request.kind === "link" ? NARROW_ERA : 0);
    } catch {
      kernels.tfn_worker_trapped();
    }
  };
}
