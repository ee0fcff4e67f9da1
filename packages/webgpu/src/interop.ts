/** Tensors over the user's GPUBuffers, and the other way round. */

import type { DType, Shape, Tensor } from "@tfn/core";
import {
  type Backend,
  checkShape,
  formatShape,
  fromHandle,
  invalid,
  isDType,
  isObject,
  specOf,
  untracked,
} from "@tfn/core/internal";
import type { GpuDevice } from "./device/device.ts";
import { COPY_SOURCE, STORAGE } from "./device/flags.ts";
import { pageOf } from "./device/pool.ts";

/** A tensor's buffer, which is yours to read until you dispose of the loan. Never write to it. */
export interface GpuLoan extends Disposable {
  /** It may be longer than the tensor, whose elements come first. */
  readonly buffer: GPUBuffer;
  readonly byteLength: number;
  /** Ends the loan. */
  dispose(): void;
}

/** Shaders load whole vectors. */
const VECTOR_BYTES = 16;

/** The same buffer keeps its identity, and so its bind groups. */
const pages = new WeakMap<GPUBuffer, ReturnType<typeof pageOf>>();

export function wrapBuffer(
  device: GpuDevice,
  backend: Backend,
  buffer: GPUBuffer,
  shape: Shape,
  dtype: DType,
): Tensor {
  const { queue, memory } = device;
  if (!isDType(dtype) || isObject(dtype)) invalid(`A GPUBuffer cannot hold the dtype "${dtype}".`);
  const spec = specOf(dtype, checkShape(shape));
  const what = `${dtype} ${formatShape(shape)}`;
  const usage = STORAGE | COPY_SOURCE;
  if ((buffer?.usage & usage) !== usage)
    invalid("A tensor needs a GPUBuffer whose usage has STORAGE and COPY_SRC.");
  if (buffer.mapState !== "unmapped") invalid("The GPUBuffer is mapped. Call its unmap() first.");
  const needed = 4 * Math.ceil(spec.byteLength / 4);
  if (buffer.size < needed)
    invalid(`${what} needs ${needed} bytes, but the GPUBuffer has ${buffer.size}.`);
  if (needed > memory.pageBytes)
    invalid(`${what} is over this GPU's limit of ${memory.pageBytes} bytes in one buffer.`);
  queue.checkAlive();
  if (buffer.size % VECTOR_BYTES === 0 && buffer.size > 0) {
    const page = pages.get(buffer) ?? pageOf(buffer);
    pages.set(buffer, page);
    const block = { pages: [page], pool: undefined, batch: queue.batch };
    return fromHandle(spec, backend, device.adopt(block));
  }
  const copy = memory.allocate(needed);
  queue.copy(buffer, copy.pages[0].buffer, needed);
  queue.submit();
  return fromHandle(spec, backend, device.adopt(copy));
}

export function bufferOf(device: GpuDevice, backend: Backend, tensor: Tensor): GpuLoan {
  const { byteLength } = tensor.spec;
  device.queue.checkAlive();
  if (byteLength > device.memory.pageBytes)
    invalid(`A tensor of ${byteLength} bytes lies in several buffers. Split it first.`);
  const [{ buffer }] = device.blockOf(tensor.storage.handleOn(backend)).pages;
  device.queue.submit();
  const held = untracked(() => tensor.share());
  const dispose = (): void => held.dispose();
  return { buffer, byteLength, dispose, [Symbol.dispose]: dispose };
}
