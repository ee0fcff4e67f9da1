/** A start that does not await, for Node. Workers cannot start that way, so there is one thread. */
import { setImmediate } from "node:timers/promises";
import type { Backend } from "@tfn/core/internal";
import { addressSpaceLeft } from "./address-space.ts";
import { createBackend } from "./backend.ts";
import { bestSimdLevel, binaryUrl } from "./binaries.ts";
import { WasmDevice } from "./device.ts";
import { Heap } from "./heap.ts";
import { reserveMemory } from "./memory.ts";
import type { KernelExports } from "./module.ts";
import { loadNarrowKernelsNow } from "./narrow.ts";

export function createWasmBackendSync(): Backend {
  const simd = bestSimdLevel();
  const { readFileSync } = process.getBuiltinModule("node:fs");
  const module = new WebAssembly.Module(readFileSync(binaryUrl(simd, false)));
  const memory = reserveMemory(false, addressSpaceLeft());
  const { exports } = new WebAssembly.Instance(module, { env: { memory } });
  const kernels = exports as unknown as KernelExports;
  const heap = new Heap(memory, kernels);
  const device = new WasmDevice({ kernels, heap, runner: undefined }, 1, () => setImmediate());
  const setting = { simd, isShared: false, wasmUrl: undefined, kernels, memory, channels: [] };
  device.loadNarrowKernels = () => void loadNarrowKernelsNow({ ...setting, target: device.target });
  return createBackend({ name: "wasm", device: "cpu", threads: 1, simd }, device, heap, undefined);
}
