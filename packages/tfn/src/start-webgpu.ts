/** Apart, so that a page which does not ask for WebGPU does not download it. */

import type { Backend } from "@tfn/core/internal";
import { createWebgpuBackend, type GpuBackend, type WebgpuOptions } from "@tfn/webgpu";

/** Asking for the same one again starts nothing, unless its device has failed. */
let latest: { backend: GpuBackend; given: GPUDevice | undefined } | undefined;

export async function startWebgpu(
  startBeside: () => Promise<Backend>,
  { gpuDevice }: WebgpuOptions,
): Promise<Backend> {
  if (latest && !latest.backend.hasFailed && latest.given === gpuDevice)
    if (latest.backend.beside === (await startBeside())) return latest.backend;
  latest = { backend: await createWebgpuBackend(startBeside(), { gpuDevice }), given: gpuDevice };
  return latest.backend;
}
