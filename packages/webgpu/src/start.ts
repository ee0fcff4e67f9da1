/** Finds a device, on any host. */

import { TfnError } from "@tfn/core";
import { type Backend, invalid } from "@tfn/core/internal";
import { backendOver, type GpuBackend } from "./backend.ts";

export interface WebgpuOptions {
  /** A device of your own, so that tensors and your buffers can meet. By default tfn asks for one. */
  readonly gpuDevice?: GPUDevice | undefined;
}

export function unavailable(reason: string, cause?: unknown): never {
  const message = `WebGPU cannot start: ${reason} Use backend "wasm" or "auto" instead.`;
  throw new TfnError("BACKEND_UNAVAILABLE", message, { cause });
}

/** WebGPU's defaults are enough, but with the adapter's own, large tensors need fewer buffers. */
const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
] as const;

async function requestDevice(gpu: GPU, advice: string): Promise<GPUDevice> {
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) unavailable(`there is no adapter. ${advice}`);
  const requiredLimits = Object.fromEntries(
    RAISED_LIMITS.map((name) => [name, adapter.limits[name]]),
  );
  return adapter
    .requestDevice({ requiredLimits })
    .catch((cause) => unavailable(`the adapter gives no device (${cause.message}).`, cause));
}

/** `advice` says what to do where there is no adapter. */
export async function startBackend(
  findGpu: () => GPU,
  advice: string,
  beside: Backend | Promise<Backend>,
  { gpuDevice }: WebgpuOptions,
): Promise<GpuBackend> {
  if (gpuDevice !== undefined && typeof gpuDevice?.createComputePipeline !== "function")
    invalid("gpuDevice must be a GPUDevice, from `await adapter.requestDevice()`.");
  const finding = async (): Promise<GPUDevice> => gpuDevice ?? requestDevice(findGpu(), advice);
  const [device, cpu] = await Promise.all([finding(), beside]);
  const { maxComputeInvocationsPerWorkgroup: threads } = device.limits;
  if (threads < 256)
    unavailable(`the device has workgroups of ${threads} threads, and tfn needs 256.`);
  return backendOver(device, cpu);
}
