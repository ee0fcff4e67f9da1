/** Devices, by TensorFlow's names and by ours. */
import type { Addon } from "./addon.ts";

/** A device that can hold tensors and compute. */
export interface DeviceInfo {
  /** "cpu:0", "gpu:1", or for a worker's device, "host:port/cpu:0". */
  readonly name: string;
  readonly type: "cpu" | "gpu";
  /** How much of a GPU's memory TensorFlow may use. */
  readonly memoryBytes?: number;
  /** The address of the worker that has it, if it is remote. */
  readonly worker?: string;
}

export interface Place extends DeviceInfo {
  readonly tensorflowName: string;
}

export const HOST = "cpu:0";
export const WORKER_JOB = "worker";

/** All that a library has, if it may wait to be opened. */
const SOLE_CPU = { name: "/job:localhost/replica:0/task:0/device:CPU:0", memoryBytes: 0 };

/** A context's devices. `workers` has the address of each of its remote tasks. */
export function placesOf(addon: Addon, workers: readonly string[] = []): Place[] {
  const devices = addon.isStarted() ? addon.listDevices() : [SOLE_CPU];
  return devices.flatMap(({ name: tensorflowName, memoryBytes }): Place[] => {
    const parts = /^\/job:(\w+)\/.*task:(\d+)\/device:(CPU|GPU):(\d+)$/.exec(tensorflowName);
    if (!parts) return [];
    const [, job, task, kind, index] = parts;
    const type = kind === "GPU" ? "gpu" : "cpu";
    const worker = job === WORKER_JOB ? workers[Number(task)] : undefined;
    const name = `${worker ? `${worker}/` : ""}${type}:${index}`;
    const details = { ...(type === "gpu" && { memoryBytes }), ...(worker && { worker }) };
    return [{ name, type, ...details, tensorflowName }];
  });
}
