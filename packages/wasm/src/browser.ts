import { type Backend, breathe } from "@tfn/core/internal";
import { startBackend, type WasmOptions } from "./backend.ts";
import { browserWorkerScript } from "./embedded.ts";
import type { Spawn, Thread, WorkerCode } from "./host.ts";

export { Channel } from "./channel.ts";
export type { WasmOptions, WorkerCode };

export const countCores = (): number => globalThis.navigator?.hardwareConcurrency ?? 1;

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

function workerFromScript(script: string): Worker {
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  return new Worker(url);
}

/**
 * A strict content security policy allows only the file. The script serves when a bundler has left
 * the file behind, or when it is on another origin.
 */
function spawn(
  { fromFile, script }: WorkerCode,
  ...[onMessage, onError]: Parameters<Spawn>
): Thread {
  const ways = [fromFile, script && (() => workerFromScript(script))].filter((way) => !!way);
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
}

export const spawnerOf = (code: WorkerCode): Spawn | undefined =>
  typeof Worker === "undefined" ? undefined : (...listeners) => spawn(code, ...listeners);

export const createWasmBackend = (options: WasmOptions = {}): Promise<Backend> =>
  startBackend(
    {
      cores: countCores(),
      sharesMemory: globalThis.crossOriginIsolated === true,
      resolve: (url) => new URL(url, globalThis.location?.href),
      compile,
      async loadNarrowKernels(setting) {
        await (await import("./narrow.ts")).loadNarrowKernels(this, setting);
      },
      spawn: spawnerOf({ fromFile: workerFromFile, script: browserWorkerScript }),
      breathe,
    },
    options,
  );
