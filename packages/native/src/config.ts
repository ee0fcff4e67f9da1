/** TensorFlow's ConfigProto, for the eager context and for sessions, and its ServerDef. */
import { encodeMessage, writeEntry, writeNested } from "@tfn/core/internal";
import type { PbfWriter } from "pbf";

/** Field numbers, by the names in tensorflow/core/protobuf. */
export const FIELDS = {
  ConfigProto: {
    device_count: 1,
    intra_op_parallelism_threads: 2,
    inter_op_parallelism_threads: 5,
    gpu_options: 6,
    allow_soft_placement: 7,
    graph_options: 10,
  },
  GPUOptions: { allow_growth: 4, experimental: 9 },
  "GPUOptions.Experimental": { virtual_devices: 1 },
  "GPUOptions.Experimental.VirtualDevices": { memory_limit_mb: 1 },
  GraphOptions: { rewrite_options: 10 },
  RewriterConfig: { remapping: 14 },
  ServerDef: { cluster: 1, job_name: 2, default_session_config: 4, protocol: 5 },
  ClusterDef: { job: 1 },
  JobDef: { name: 1, tasks: 2 },
} as const;

/** Which devices a context has. */
export interface DeviceSettings {
  readonly cpus?: number | undefined;
  readonly hidesGpus?: boolean | undefined;
  /** Otherwise TensorFlow takes at once all the memory that it may use. */
  readonly growsGpuMemory?: boolean | undefined;
  /** One for each GPU. */
  readonly gpuLimitsMiB?: readonly number[] | undefined;
}

function writeGpuOptions(pbf: PbfWriter, settings: DeviceSettings): void {
  const { growsGpuMemory = true, gpuLimitsMiB = [] } = settings;
  pbf.writeBooleanField(FIELDS.GPUOptions.allow_growth, growsGpuMemory);
  writeNested(pbf, FIELDS.GPUOptions.experimental, () => {
    for (const limit of gpuLimitsMiB) {
      writeNested(pbf, FIELDS["GPUOptions.Experimental"].virtual_devices, () =>
        pbf.writeFloatField(
          FIELDS["GPUOptions.Experimental.VirtualDevices"].memory_limit_mb,
          limit,
        ),
      );
    }
  });
}

const config = (intraOp: number, interOp: number, settings: DeviceSettings): Uint8Array =>
  encodeMessage((pbf) => {
    const { ConfigProto } = FIELDS;
    const count = (type: string, devices: number): void =>
      writeEntry(pbf, ConfigProto.device_count, type, () => pbf.writeVarintField(2, devices));
    if (settings.cpus) count("CPU", settings.cpus);
    if (settings.hidesGpus) count("GPU", 0);
    pbf.writeVarintField(ConfigProto.intra_op_parallelism_threads, intraOp);
    pbf.writeVarintField(ConfigProto.inter_op_parallelism_threads, interOp);
    pbf.writeBooleanField(ConfigProto.allow_soft_placement, true);
    writeNested(pbf, ConfigProto.gpu_options, () => writeGpuOptions(pbf, settings));
  });

/** Runs a graph's nodes on the calling thread, which spares a thread switch for each one. */
const ON_CALLING_THREAD = -1;

export const contextConfig = (threads: number, settings: DeviceSettings = {}): Uint8Array =>
  config(threads, threads, settings);

export const sessionConfig = (threads: number, settings: DeviceSettings): Uint8Array =>
  config(threads, settings.hidesGpus ? ON_CALLING_THREAD : threads, settings);

const OFF = 2;

/** For one function, in place of the context's. Remapping is the pass that fuses ops. */
export const grapplerConfig = (fuses: boolean): Uint8Array =>
  encodeMessage((pbf) => {
    pbf.writeBooleanField(FIELDS.ConfigProto.allow_soft_placement, true);
    if (fuses) return;
    writeNested(pbf, FIELDS.ConfigProto.graph_options, () =>
      writeNested(pbf, FIELDS.GraphOptions.rewrite_options, () =>
        pbf.writeVarintField(FIELDS.RewriterConfig.remapping, OFF),
      ),
    );
  });

/** `jobs` holds each task's address. This process is task 0 of `ownJob`. */
export const serverDef = (
  jobs: Readonly<Record<string, readonly string[]>>,
  ownJob: string,
  ownConfig: Uint8Array,
): Uint8Array =>
  encodeMessage((pbf) => {
    const { ServerDef, ClusterDef, JobDef } = FIELDS;
    const writeJob = (name: string, addresses: readonly string[]): void => {
      pbf.writeStringField(JobDef.name, name);
      for (const [task, address] of addresses.entries()) {
        writeNested(pbf, JobDef.tasks, () => {
          pbf.writeVarintField(1, task);
          pbf.writeStringField(2, address);
        });
      }
    };
    writeNested(pbf, ServerDef.cluster, () => {
      for (const job of Object.entries(jobs))
        writeNested(pbf, ClusterDef.job, () => writeJob(...job));
    });
    pbf.writeStringField(ServerDef.job_name, ownJob);
    pbf.writeBytesField(ServerDef.default_session_config, ownConfig);
    pbf.writeStringField(ServerDef.protocol, "grpc");
  });
