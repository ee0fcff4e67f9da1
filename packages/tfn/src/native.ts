import { loadRareOps, TfnError } from "@tfn/core";
import type { Backend } from "@tfn/core/internal";
import type { NativeOptions } from "@tfn/native";

/** @tfn/native is large, and may not be installed, so it loads only when it is wanted. */
export async function startNative(options: NativeOptions): Promise<Backend> {
  const { createNativeBackend } = await import("@tfn/native").catch((cause: Error) => {
    const message = `The native backend cannot be loaded (${cause.message}). Install @tfn/native, or use "wasm".`;
    throw new TfnError("BACKEND_UNAVAILABLE", message, { cause });
  });
  const backend = createNativeBackend(options);
  if (!backend.hasEveryOp) await loadRareOps();
  return backend;
}
