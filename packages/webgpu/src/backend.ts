/** The backend over a GPUDevice. */

import { Compiler } from "@tfn/compiler";
import { type BackendInfo, dispose, type Tensor } from "@tfn/core";
import {
  applyOp,
  type Backend,
  type Call,
  type Executable,
  isInteger,
  isObject,
  type PreparedOp,
  SMALL_CONSTANT_SIZE,
  unsupported,
  withBackend,
} from "@tfn/core/internal";
import { GpuDevice } from "./device/device.ts";
import { Frames } from "./frames.ts";
import { bufferOf, type GpuLoan, wrapBuffer } from "./interop.ts";
import { FORWARD_TILES } from "./kernels/convolution.ts";
import { DEPTHWISE_SHADER } from "./kernels/depthwise.ts";
import { PRODUCT_TILES } from "./kernels/product.ts";

export interface GpuBackend extends Backend {
  readonly gpuDevice: GPUDevice;
  /** Once it has, only a new backend helps. */
  readonly hasFailed: boolean;
  readonly wrapBuffer: (...args: WithoutFirst<Parameters<typeof wrapBuffer>>) => Tensor;
  bufferOf(tensor: Tensor): GpuLoan;
  readonly frames: Frames;
}

type WithoutFirst<List> = List extends [unknown, unknown, ...infer Rest] ? Rest : never;

/** A caller that never reads may get this many runs ahead of the GPU. */
const MOST_RUNS_AHEAD = 3;

const SOFTWARE = /llvmpipe|lavapipe|swiftshader|software|basic render/i;

function infoOf({ adapterInfo }: GPUDevice, { threads }: BackendInfo): BackendInfo {
  const { vendor, architecture, device, description, isFallbackAdapter } = adapterInfo;
  const adapter = [...new Set([vendor, architecture, device, description])]
    .filter(Boolean)
    .join(" ");
  const isSoftware = isFallbackAdapter || SOFTWARE.test(adapter);
  return { name: "webgpu", device: "gpu", threads, adapter, isSoftware };
}

/** Eager arithmetic on a few integers that the host has is mostly on shapes, and its result is needed at once. */
const mayBeOnShapes = ({ inputs, outputs }: Call): boolean =>
  inputs.length > 0 &&
  [...inputs, ...outputs].every(
    ({ dtype, size }) => (isInteger(dtype) || dtype === "bool") && size <= SMALL_CONSTANT_SIZE,
  );

/** `beside` runs host ops, and those that have no WGSL kernel. */
export function backendOver(gpuDevice: GPUDevice, beside: Backend): GpuBackend {
  const device = new GpuDevice(gpuDevice);
  const { queue, memory, pipelines } = device;
  const runsAhead: Promise<unknown>[] = [];

  /** A run that the device refuses rejects. Hearing of that overlaps with the GPU's work. */
  async function judged(running: Promise<Tensor[]>): Promise<Tensor[]> {
    const results = await running;
    queue.submit();
    runsAhead.push(gpuDevice.queue.onSubmittedWorkDone().catch(() => {}));
    await Promise.all([
      queue.whenJudged(),
      ...runsAhead.splice(0, runsAhead.length - MOST_RUNS_AHEAD),
    ]);
    if (!queue.failure) return results;
    dispose(results);
    memory.dropIdle();
    throw queue.failure.error;
  }

  function prepare(call: Call): PreparedOp {
    const prepared = compiler.prepare(call);
    const { op, attrs } = call;
    if (!mayBeOnShapes(call) || compiler.routeOf(op, attrs)?.kind !== "lowering") return prepared;
    return {
      run: (inputs) =>
        inputs.every(({ storage }) => storage.isReadable)
          ? withBackend(beside, () => applyOp(op, inputs, attrs))
          : prepared.run(inputs),
      dispose: () => prepared.dispose?.(),
    };
  }

  const info = infoOf(gpuDevice, beside.info);
  const backend: GpuBackend = {
    info,
    beside,
    gpuDevice,
    get hasFailed() {
      return queue.failure !== undefined;
    },
    create(spec, data) {
      if (isObject(spec.dtype)) unsupported(`A GPU cannot hold a ${spec.dtype} tensor.`);
      device.target.checkSize(spec as never);
      return device.allocateBlock(spec.byteLength, data, spec.dtype);
    },
    allocate: (spec) => device.allocate(spec),
    readAsync: (handle, spec) => device.read(handle, spec),
    release: (handle) => device.freeBlock(handle),
    supports: (op, attrs) => compiler.supports(op, attrs),
    prepare,
    compile(graph): Executable {
      const executable = compiler.compile(graph);
      return {
        runSync: (inputs) => executable.runSync(inputs),
        run: (inputs, signal, usage) => judged(executable.run(inputs, signal, usage)),
        dispose: () => executable.dispose(),
      };
    },

    expectModel() {
      const tiles = [PRODUCT_TILES, FORWARD_TILES].flatMap((each) => each.usualShaders());
      for (const shader of [...tiles, DEPTHWISE_SHADER]) void pipelines.prepare(shader);
    },
    counts: () => ({ handles: device.blocks.size, sessions: 0 }),
    wrapBuffer: (...args) => wrapBuffer(device, backend, ...args),
    bufferOf: (tensor) => bufferOf(device, backend, tensor),
    frames: new Frames(device, () => backend, info.isSoftware === true),
  };
  const compiler = new Compiler(backend, device);
  return backend;
}
