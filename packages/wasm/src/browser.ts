import { type Backend, breathe } from "@tfn/core/internal";
import { startBackend, type WasmOptions } from "./backend.ts";
import { browserWorkerScript } from "./embedded.ts";
import type { Host, Thread } from "./host.ts";

export type { WasmOptions };

async function compile(url: URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // Streaming lets the browser cache the compiled code, but needs the right type.
  if (response.headers.get("Content-Type") === "application/wasm")
    return WebAssembly.compileStreaming(response);
  const bytes = await response.arrayBuffer();
  if (new TextDecoder().decode(bytes.slice(0, 256)).trimStart().startsWith("<"))
    throw new Error("the server sent an HTML page");
  return WebAssembly.compile(bytes);
}

const workerFromFile = (): Worker =>
  new Worker(new URL("./browser-worker.js", import.meta.url), { type: "module" });

/** A browser may end a worker that nothing refers to, and nobody speaks to a helper once it has joined. */
const running = new Set<Thread>();

let scriptUrl: string | undefined;

function workerFromScript(): Worker {
  if (!browserWorkerScript) throw new Error("browser-worker.js is not served.");
  scriptUrl ??= URL.createObjectURL(new Blob([browserWorkerScript], { type: "text/javascript" }));
  return new Worker(scriptUrl);
}

/**
 * A strict content security policy allows only the file. The script serves when a bundler has left
 * the file behind, or when it is on another origin.
 */
const spawn: Host["spawn"] = (onMessage, onError) => {
  const ways = [workerFromFile, workerFromScript];
  let worker: Worker | undefined;
  /** What to send again if this worker never starts. A first request transfers nothing. */
  let unanswered: unknown[] | undefined = [];

  function adopt(started: Worker): void {
    worker = started;
    worker.onmessage = ({ data }) => {
      unanswered = undefined;
      onMessage(data);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      tryNext(event);
    };
    for (const message of unanswered ?? []) worker.postMessage(message);
  }

  function tryNext(failure?: unknown): void {
    const way = unanswered && ways.shift();
    try {
      if (way) adopt(way());
      else onError(failure);
    } catch (error) {
      queueMicrotask(() => tryNext(error));
    }
  }

  tryNext();
  const thread: Thread = {
    post(message, transfer = []) {
      unanswered?.push(message);
      worker?.postMessage(message, transfer);
    },
    setBusy() {},
    terminate() {
      running.delete(thread);
      worker?.terminate();
    },
  };
  running.add(thread);
  return thread;
};

export const createWasmBackend = (options: WasmOptions = {}): Promise<Backend> =>
  startBackend(
    {
      cores: globalThis.navigator?.hardwareConcurrency ?? 1,
      sharesMemory: globalThis.crossOriginIsolated === true,
      resolve: (url) => new URL(url, globalThis.location?.href),
      compile,
      async loadNarrowKernels(setting) {
        await (await import("./narrow.ts")).loadNarrowKernels(this, setting);
      },
      spawn: typeof Worker === "undefined" ? undefined : spawn,
      breathe,
    },
    options,
  );
