import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { type Backend, TfnError } from "@tfn/core/internal";
import { startBackend, type WasmOptions } from "./backend.ts";
import type { Host } from "./host.ts";

export type { WasmOptions };

const WORKER = new URL(
  `node-worker${import.meta.url.endsWith(".ts") ? ".ts" : ".js"}`,
  import.meta.url,
);

const host: Host = {
  cores: availableParallelism(),
  sharesMemory: true,
  resolve: (location) =>
    location.startsWith("file:") ? new URL(location) : pathToFileURL(location),
  async compile(url) {
    try {
      return await WebAssembly.compile(await readFile(url));
    } catch (cause) {
      const message = `cannot load the kernels (${(cause as Error).message}). If the .wasm files are elsewhere, set wasmUrl.`;
      throw new TfnError("BACKEND_UNAVAILABLE", message, { file: url.href, cause });
    }
  },
  spawn(onMessage, onError) {
    // The program's own flags, such as --input-type or --import, are not meant for this worker.
    const worker = new Worker(WORKER, { execArgv: [] })
      .on("message", onMessage)
      .on("error", onError);
    return {
      post: (message, transfer) => worker.postMessage(message, transfer),
      setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
      terminate: () => void worker.terminate(),
    };
  },
  breathe: () => setImmediate(),
};

export const createWasmBackend = (options: WasmOptions = {}): Promise<Backend> =>
  startBackend(host, options);
