export { createNativeBackend } from "./backend.ts";
export { type Cluster, type ClusterOptions, joinCluster, startWorker } from "./cluster.ts";
export { type CudaFacts, cudaLink } from "./cuda.ts";
export type { DeviceOptions } from "./device-options.ts";
export type { Devices } from "./devices.ts";
export type { NativeOptions } from "./open-addon.ts";
export type { DeviceInfo } from "./places.ts";
