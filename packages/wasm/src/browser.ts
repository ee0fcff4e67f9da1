import { type Backend, TfnError } from "@tfn/core/internal";
import { startBackend, type WasmOptions } from "./backend.ts";
import type { Host } from "./host.ts";

export type { WasmOptions };

async function compile(url: URL): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(url);
    const type = response.headers.get("Content-Type") ?? "";
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    if (type.includes("html")) throw new Error("the server sent an HTML page");
    // Streaming lets the browser cache the compiled code, but needs the right type.
    return await (type === "application/wasm"
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer()));
  } catch (cause) {
    const message = `cannot load the kernels (${(cause as Error).message}). Serve @tfn/wasm's binaries folder, and set wasmUrl to it.`;
    throw new TfnError("BACKEND_UNAVAILABLE", message, { file: url.href, cause });
  }
}

const spawn: Host["spawn"] = (onMessage, onError) => {
  const worker = new Worker(new URL("./browser-worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => onMessage(data);
  worker.onerror = (event) => {
    event.preventDefault();
    onError(event);
  };
  return {
    post: (message, transfer = []) => worker.postMessage(message, transfer),
    setBusy() {},
    terminate: () => worker.terminate(),
  };
};

/** A message, because timers are clamped to 4 ms, and to a second in a hidden tab. */
const breathe = (): Promise<void> =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });

export const createWasmBackend = (options: WasmOptions = {}): Promise<Backend> =>
  startBackend(
    {
      cores: globalThis.navigator?.hardwareConcurrency ?? 1,
      sharesMemory: globalThis.crossOriginIsolated === true,
      resolve: (url) => new URL(url, globalThis.location?.href),
      compile,
      spawn: typeof Worker === "undefined" ? undefined : spawn,
      breathe,
    },
    options,
  );
