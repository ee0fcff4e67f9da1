/** The types of what native/src/devices.cc exports. Devices have TensorFlow's names here. */
import type { Addon, JobCallback, JobId } from "./addon.ts";

export interface DeviceAddon {
  listDevices(): { name: string; memoryBytes: number }[];
  /** The device whose memory holds the tensor. */
  deviceOfTensor(id: number): string;
  copyToDevice(id: number, device: string): number;
  /** `shape` is a tensor's id. Unlike `executeOp`, this leaves `exchange` alone. */
  reshapeOnDevice(id: number, shape: number, device: string): number;
  /** Copies a tensor to the host on another thread, and gives the copy's id. */
  fetchTensor(id: number, done: JobCallback<number>): JobId;
  /** Gives the setting as TensorFlow then reports it, or undefined if this build hides it. */
  setTf32(isAllowed: boolean): boolean | undefined;

  /** Another context, with ids of its own, that lasts as long as the process. */
  openContext(config: Uint8Array): Addon;
  /** Listens on every interface until the process ends. Gives "grpc://host:port". */
  startServer(serverDef: Uint8Array): string;
  /** This listens in the same way. */
  joinCluster(
    serverDef: Uint8Array,
    keepAliveSeconds: number,
    timeoutMs: number,
    done: JobCallback<undefined>,
  ): JobId;
}

export interface CudaDriver {
  /** The newest CUDA that it runs, as 1000 * major + 10 * minor. */
  readonly version: number;
  /** The CUresult of starting it. */
  readonly status: number;
  readonly gpus: number;
}

/** What the addon can find out with no libtensorflow. */
export interface SystemProbe {
  probeCudaDriver(): CudaDriver | undefined;
  canOpenLibrary(name: string): boolean;
}
