/** TensorFlow's ConfigProto, for the eager context and for sessions, and its ServerDef. */
import { CONFIG, encodeMessage } from "@tfn/core/internal";

/** Which devices a context has. */
export interface DeviceSettings {
  readonly cpus?: number | undefined;
  readonly hidesGpus?: boolean | undefined;
  /** Otherwise TensorFlow takes at once all the memory that it may use. */
  readonly growsGpuMemory?: boolean | undefined;
  /** One for each GPU. */
  readonly gpuLimitsMiB?: readonly number[] | undefined;
}

function config(intraOp: number, interOp: number, settings: DeviceSettings): Uint8Array {
  const { cpus, hidesGpus, growsGpuMemory = true } = settings;
  // TensorFlow refuses more lists of virtual devices than it has GPUs.
  const gpuLimitsMiB = (!hidesGpus && settings.gpuLimitsMiB) || [];
  const deviceCount: [type: string, devices: number][] = [];
  if (cpus) deviceCount.push(["CPU", cpus]);
  if (hidesGpus) deviceCount.push(["GPU", 0]);
  return encodeMessage(CONFIG, "ConfigProto", {
    deviceCount,
    intraOpParallelismThreads: intraOp,
    interOpParallelismThreads: interOp,
    allowSoftPlacement: true,
    gpuOptions: {
      allowGrowth: growsGpuMemory,
      experimental: { virtualDevices: gpuLimitsMiB.map((limit) => ({ memoryLimitMb: [limit] })) },
    },
  });
}

/** Runs a graph's nodes on the calling thread, which spares a thread switch for each one. */
const ON_CALLING_THREAD = -1;

export const contextConfig = (threads: number, settings: DeviceSettings = {}): Uint8Array =>
  config(threads, threads, settings);

export const sessionConfig = (threads: number, settings: DeviceSettings): Uint8Array =>
  config(threads, settings.hidesGpus ? ON_CALLING_THREAD : threads, settings);

const OFF = 2;

/** For one function, in place of the context's. Remapping is the pass that fuses ops. */
export const grapplerConfig = (fuses: boolean): Uint8Array =>
  encodeMessage(CONFIG, "ConfigProto", {
    allowSoftPlacement: true,
    graphOptions: fuses ? undefined : { rewriteOptions: { remapping: OFF } },
  });

/** `jobs` holds each task's address. This process is task 0 of `ownJob`. */
export const serverDef = (
  jobs: Readonly<Record<string, readonly string[]>>,
  ownJob: string,
  ownConfig: Uint8Array,
): Uint8Array =>
  encodeMessage(CONFIG, "ServerDef", {
    cluster: { job: Object.entries(jobs).map(([name, tasks]) => ({ name, tasks })) },
    jobName: ownJob,
    defaultSessionConfig: ownConfig,
    protocol: "grpc",
  });
