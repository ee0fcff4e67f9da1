/** Starts a backend of tfn's at once, since programs for tfjs-node run ops straight after the import. */
import { type Backend, invalid, setBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackendSync } from "@tfn/wasm";

function create(name: string): Backend {
  if (name === "wasm") return createWasmBackendSync();
  if (name !== "native" && name !== "auto")
    invalid(`TFN_BACKEND is ${JSON.stringify(name)}, but must be "auto", "native" or "wasm".`);
  try {
    // tfjs-node's users set their threads this way. Zero means one for each core.
    return createNativeBackend({
      threads: Number(process.env.TF_NUM_INTRAOP_THREADS) || undefined,
    });
  } catch (error) {
    if (name === "native") throw error;
    const backend = createWasmBackendSync();
    Object.assign(backend.info, { fallbackReason: (error as Error).message });
    return backend;
  }
}

export function startAtOnce(): void {
  setBackend(create(process.env.TFN_BACKEND || "auto"));
}
