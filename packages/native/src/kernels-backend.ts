/** The native backend where there is no libtensorflow. It runs what WebAssembly does, in the same way. */
import { Compiler } from "@tfn/compiler";
import { type Backend, isObject, unsupported } from "@tfn/core/internal";
import type { Addon } from "./addon.ts";
import { NativeDevice } from "./device.ts";
import { TensorBridge } from "./tensor-bridge.ts";

export function kernelsBackend(addon: Addon, howToGetEveryOp: string): Backend {
  const backend: Backend = {
    get info() {
      return info;
    },
    howToGetEveryOp,
    create: (spec, data) =>
      isObject(spec.dtype)
        ? unsupported(`tfn's kernels cannot hold a ${spec.dtype} tensor.`)
        : tensors.create(spec, data),
    allocate: (spec) => tensors.allocate(spec),
    lend: (handle, spec, use) => tensors.inPlace(handle, spec, use),
    read: (handle, spec) => tensors.read(handle, spec),
    release: (handle) => addon.deleteTensor(handle),
    supports: (op, attrs) => compiler.supports(op, attrs),
    prepare: (call) => compiler.prepare(call),
    compile: (graph) => compiler.compile(graph),
    counts: () => ({ handles: addon.getNumOfTensors() - device.blockCount, sessions: 0 }),
  };
  const tensors = new TensorBridge(addon, backend);
  const device = new NativeDevice({ addon, tensors });
  const compiler = new Compiler(backend, device);
  const info = {
    name: "native",
    device: "cpu",
    threads: addon.threads,
    simd: device.simd,
  } as const;
  return backend;
}
