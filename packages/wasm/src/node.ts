import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { loadRareOps } from "@tfn/core";
import { type Backend, coresWithinQuota } from "@tfn/core/internal";
import { addressSpaceLeft } from "./address-space.ts";
import { startBackend, type WasmOptions } from "./backend.ts";
import { nodeWorkerScript } from "./embedded.ts";
import type { Host, Spawn, WorkerCode } from "./host.ts";
import { loadNarrowKernels, loadNarrowKernelsNow } from "./narrow.ts";

export { createWasmBackendSync } from "./at-once.ts";
export { Channel } from "./channel.ts";
export type { WasmOptions, WorkerCode };

// A worker compiles hardly any JavaScript, and V8 would reserve up to 512 MiB for it.
const resourceLimits = { codeRangeSizeMb: 16 };

// Importing node:fs or node:worker_threads would load Node's streams, even for the native backend.
export const countCores = (): number =>
  coresWithinQuota(availableParallelism(), process.getBuiltinModule("node:fs").readFileSync);

export function spawnerOf({ script }: WorkerCode): Spawn | undefined {
  if (!script) return undefined;
  return (onMessage, onError) => {
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    // A script, unlike a file, survives bundling. The program's own flags, such as --input-type or
    // --import, are not meant for it.
    const worker = new Worker(script, { eval: true, execArgv: [], resourceLimits })
      .on("message", onMessage)
      .on("error", onError);
    return {
      post: (message, transfer) => worker.postMessage(message, transfer),
      setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
      terminate: () => void worker.terminate(),
    };
  };
}

const host: Host = {
  get cores() {
    return countCores();
  },
  sharesMemory: true,
  addressSpaceLeft,
  resolve: (location) =>
    location.startsWith("file:") ? new URL(location) : pathToFileURL(location),
  compile: async (url) => WebAssembly.compile(await readFile(url)),
  loadNarrowKernels: (setting) =>
    loadNarrowKernelsNow(setting) ? undefined : loadNarrowKernels(host, setting),
  get spawn() {
    return spawnerOf({ script: nodeWorkerScript() });
  },
  breathe: () => setImmediate(),
};

export async function createWasmBackend(options: WasmOptions = {}): Promise<Backend> {
  await loadRareOps();
  return startBackend(host, options);
}
