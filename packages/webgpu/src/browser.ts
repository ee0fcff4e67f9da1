import type { Backend } from "@tfn/core/internal";
import type { GpuBackend } from "./backend.ts";
import { startBackend, unavailable, type WebgpuOptions } from "./start.ts";

export type { Crossing } from "@tfn/compiler";
export { crossingsToCpu } from "./crossings.ts";
export type { GpuLoan } from "./interop.ts";
export type { GpuBackend, WebgpuOptions };

const findGpu = (): GPU =>
  globalThis.navigator?.gpu ??
  unavailable(
    "there is no navigator.gpu. It needs a recent browser, and a page from HTTPS or localhost.",
  );

const ADVICE = "The browser has WebGPU switched off, or has blocked this GPU or its driver.";

export const createWebgpuBackend = (
  beside: Backend | Promise<Backend>,
  options: WebgpuOptions = {},
): Promise<GpuBackend> => startBackend(findGpu, ADVICE, beside, options);
