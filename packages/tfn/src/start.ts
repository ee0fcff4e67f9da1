/** The part of `init` that every host shares. */

import type { BackendInfo } from "@tfn/core";
import { type Backend, invalid, type OptionNames, setBackend } from "@tfn/core/internal";
import { createWasmBackend, type WasmOptions } from "@tfn/wasm";
import type { WebgpuOptions } from "@tfn/webgpu";

export interface InitOptions extends WasmOptions, WebgpuOptions {
  /** "auto", the default, prefers native, and never picks "webgpu". A backend that is named and cannot start throws. */
  readonly backend?: "auto" | "native" | "wasm" | "webgpu" | undefined;
  /** On the native backend, what runs eager ops, models and `jit`. */
  readonly engine?: "auto" | "libtensorflow" | undefined;
  /** On the native backend, the libtensorflow file to open, or false to do without. */
  readonly library?: string | false | undefined;
}

export const START_OPTIONS: OptionNames<InitOptions> = {
  backend: true,
  engine: true,
  library: true,
  threads: true,
  simd: true,
  wasmUrl: true,
  wasmModule: true,
  gpuDevice: true,
};

const BACKENDS: readonly unknown[] = ["auto", "native", "wasm", "webgpu"];

/** Each has threads and memory of its own, so asking for the same one again starts nothing. */
const wasmBackends = new Map<string, Promise<Backend>>();

/** Stands for a compiled module in a key. */
const modules: unknown[] = [];

function startWasm({ threads, simd, wasmUrl, wasmModule }: InitOptions): Promise<Backend> {
  if (!modules.includes(wasmModule)) modules.push(wasmModule);
  const key = JSON.stringify([threads, simd, wasmUrl, modules.indexOf(wasmModule)]);
  const started =
    wasmBackends.get(key) ?? createWasmBackend({ threads, simd, wasmUrl, wasmModule });
  wasmBackends.set(key, started);
  started.catch(() => wasmBackends.delete(key));
  return started;
}

type StartNative = (options: InitOptions) => Promise<Backend>;

export async function startBackend(
  options: InitOptions,
  startNative?: StartNative,
): Promise<Backend> {
  const { backend: name = "auto" } = options;
  if (!BACKENDS.includes(name)) {
    invalid(
      `backend is ${JSON.stringify(name)}, but must be "auto", "native", "wasm" or "webgpu".`,
    );
  }
  if (name === "webgpu") {
    const beside = (): Promise<Backend> => startWasm({ ...options, threads: options.threads ?? 1 });
    return (await import("./start-webgpu.ts")).startWebgpu(beside, options);
  }
  if (options.gpuDevice !== undefined) invalid('gpuDevice is only for the backend "webgpu".');
  let fallbackReason: string | undefined;
  if (name !== "wasm" && startNative) {
    try {
      return await startNative(options);
    } catch (error) {
      const { code, message } = error as { code?: string; message: string };
      if (name === "native" || code === "INVALID_ARGUMENT") throw error;
      fallbackReason = message;
    }
  }
  const backend = await startWasm(options);
  Reflect.deleteProperty(backend.info, "fallbackReason");
  if (fallbackReason) Object.assign(backend.info, { fallbackReason });
  return backend;
}

let latest: Promise<unknown> = Promise.resolve();

/** Calls take effect in the order in which they were made. */
export function initWith(options: InitOptions, startNative?: StartNative): Promise<BackendInfo> {
  const started = latest.then(async () => {
    const backend = await startBackend(options, startNative);
    setBackend(backend);
    return backend.info;
  });
  latest = started.catch(() => {});
  return started;
}
