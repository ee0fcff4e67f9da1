/** What passes only between tfn and libtensorflow. */
import { GRAPH } from "./graph.ts";

/** From config.proto, rewriter_config.proto, tensorflow_server.proto and cluster.proto. */
export const CONFIG = {
  ConfigProto: {
    deviceCount: [1, "int", "map"],
    intraOpParallelismThreads: [2, "int"],
    interOpParallelismThreads: [5, "int"],
    gpuOptions: [6, "GPUOptions"],
    allowSoftPlacement: [7, "bool"],
    graphOptions: [10, "GraphOptions"],
  },
  GPUOptions: { allowGrowth: [4, "bool"], experimental: [9, "GPUOptions.Experimental"] },
  "GPUOptions.Experimental": {
    virtualDevices: [1, "GPUOptions.Experimental.VirtualDevices", "repeated"],
  },
  "GPUOptions.Experimental.VirtualDevices": { memoryLimitMb: [1, "float", "repeated"] },
  GraphOptions: { rewriteOptions: [10, "RewriterConfig"] },
  RewriterConfig: { remapping: [14, "int"] },
  ServerDef: {
    cluster: [1, "ClusterDef"],
    jobName: [2, "string"],
    /** A ConfigProto, which has been encoded already. */
    defaultSessionConfig: [4, "bytes"],
    protocol: [5, "string"],
  },
  ClusterDef: { job: [1, "JobDef", "repeated"] },
  JobDef: { name: [1, "string"], tasks: [2, "string", "array"] },
} as const;

/** And from op_def.proto and kernel_def.proto. */
export const RUNTIME = {
  ...GRAPH,
  ...CONFIG,
  OpList: { op: [1, "OpDef", "repeated"] },
  AttrDef: {
    name: [1, "string"],
    type: [2, "string"],
    defaultValue: [3, "AttrValue"],
    hasMinimum: [5, "bool"],
    minimum: [6, "int"],
    allowedValues: [7, "AttrValue"],
  },
  KernelList: { kernel: [1, "KernelDef", "repeated"] },
  KernelDef: {
    op: [1, "string"],
    deviceType: [2, "string"],
    constraint: [3, "AttrConstraint", "repeated"],
    label: [5, "string"],
  },
  AttrConstraint: { name: [1, "string"], allowedValues: [2, "AttrValue"] },
} as const;
