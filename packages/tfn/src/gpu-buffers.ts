/** Tensors and GPUBuffers, on the WebGPU backend. */

import { type DType, type Shape, type Tensor, TfnError } from "@tfn/core";
import { activeBackend } from "@tfn/core/internal";
import type { GpuBackend, GpuLoan } from "@tfn/webgpu";

export type { GpuLoan };

function gpuBackend(): GpuBackend {
  const backend = activeBackend();
  if (backend.info.name === "webgpu") return backend as GpuBackend;
  const message = `This needs the WebGPU backend, but "${backend.info.name}" is running. Call \`await tfn.init({ backend: "webgpu" })\`.`;
  throw new TfnError("FAILED_PRECONDITION", message);
}

/** The WebGPU backend's device. Buffers that are to meet tensors must be made on it. */
export const gpuDevice = (): GPUDevice => gpuBackend().gpuDevice;

/**
 * A tensor over the start of your buffer, whose usage must have STORAGE and COPY_SRC. The buffer stays
 * yours: do not write to it or destroy it while the tensor, or a reshape of it, is in use.
 */
export const fromGpuBuffer = (buffer: GPUBuffer, shape: Shape, dtype: DType = "float32"): Tensor =>
  gpuBackend().wrapBuffer(buffer, shape, dtype);

/** Lends the tensor's own buffer, with no copy. Work that you submit from now on sees its values. */
export const toGpuBuffer = (tensor: Tensor): GpuLoan => gpuBackend().bufferOf(tensor);
