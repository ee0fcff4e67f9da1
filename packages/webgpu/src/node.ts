import { createRequire } from "node:module";
import type { Backend } from "@tfn/core/internal";
import type { GpuBackend } from "./backend.ts";
import { startBackend, unavailable, type WebgpuOptions } from "./start.ts";

export type { Crossing } from "@tfn/compiler";
export { crossingsToCpu } from "./crossings.ts";
export type { GpuLoan } from "./interop.ts";
export type { GpuBackend, WebgpuOptions };

/** Held for good: Dawn ends the process if this is collected before its devices are. */
let dawn: GPU | undefined;

function openDawn(): GPU {
  try {
    return createRequire(import.meta.url ?? __filename)("webgpu").create([]);
  } catch (cause) {
    const [reason] = (cause as Error).message.split("\n");
    return unavailable(`Node needs Dawn, from \`npm install webgpu\` (${reason}).`, cause);
  }
}

function findGpu(): GPU {
  dawn ??= globalThis.navigator?.gpu ?? openDawn();
  return dawn;
}

const ADVICE = "Check that the GPU's driver is installed, and on Linux, Vulkan's loader too.";

export const createWebgpuBackend = (
  beside: Backend | Promise<Backend>,
  options: WebgpuOptions = {},
): Promise<GpuBackend> => startBackend(findGpu, ADVICE, beside, options);
