/** Placing tensors, functions, models and training on GPUs and on other machines. */

import { type Tensor, TfnError } from "@tfn/core";
import {
  activeBackend,
  type Backend,
  checkOptions,
  invalid,
  needsLibrary,
  withBackend,
} from "@tfn/core/internal";
import type { Batches, Examples, FitOptions, History, Model } from "@tfn/keras";
import { withDataParallel } from "@tfn/keras/internal";
import type { Cluster, ClusterOptions, DeviceInfo, Devices } from "@tfn/native";
import { override } from "./gate.ts";

export type { Cluster, ClusterOptions, DeviceInfo };

const HOST = "cpu:0";

export const needsNative = (device: string | undefined): boolean =>
  device !== undefined && !["auto", "cpu", HOST].includes(device);

export function refuseOffNative(what: string): never {
  const message = `${what} needs the native backend. Run \`tfn doctor\` to see whether native can start.`;
  throw new TfnError("BACKEND_UNAVAILABLE", message);
}

/** For what the active backend cannot do. */
export function refuseWithoutLibrary(what: string): never {
  throw new TfnError("BACKEND_UNAVAILABLE", `${what} ${needsLibrary(activeBackend())}`);
}

const ownDevice = (): DeviceInfo =>
  activeBackend().info.name === "webgpu"
    ? { name: "webgpu", type: "gpu" }
    : { name: HOST, type: "cpu" };

/** Undefined on the other backends. */
export const nativeDevices = (): Devices | undefined =>
  (activeBackend() as { devices?: Devices }).devices;

/** On WebGPU, the CPU is the backend beside it. */
const ownOrBeside = (device: string): Backend =>
  (device !== "auto" && activeBackend().beside) || activeBackend();

export function backendOn(device: string): Backend {
  if (typeof device !== "string") invalid(`A device is a name such as "gpu:0", not ${device}.`);
  if (device === ownDevice().name && !nativeDevices()) return activeBackend();
  const backend = nativeDevices()?.backendFor(device);
  return (
    backend ??
    (needsNative(device) ? refuseWithoutLibrary(`The device "${device}"`) : ownOrBeside(device))
  );
}

/** This machine's devices, and those of every cluster that has been joined. */
export const listDevices = (): DeviceInfo[] => nativeDevices()?.list() ?? [ownDevice()];

/** The name of the device whose memory holds the tensor. */
export const deviceOf = (tensor: Tensor): string =>
  nativeDevices()?.deviceOf(tensor) ?? (tensor.storage.isReadable ? HOST : "webgpu");

/** The same value in a device's memory. The result belongs to the caller. */
export function toDevice(tensor: Tensor, device: string): Tensor {
  backendOn(device);
  return nativeDevices()?.copyTo(tensor, device) ?? tensor.share();
}

/** Runs the ops and `jit` functions that `body` calls on a device. Their results stay there. */
export function withDevice<Result>(device: string, body: () => Result): Result {
  if (body.constructor.name === "AsyncFunction")
    invalid("withDevice cannot follow an async function past an await. Call it around each step.");
  return withBackend(backendOn(device), body);
}

/** A layers model would otherwise run on whichever backend is active. */
export function pinModel(model: Model, backend: Backend): void {
  const [run, apply] = [model.run.bind(model), model.apply.bind(model)];
  override(model, {
    run: (...args) => withBackend(backend, () => run(...args)),
    apply: (...args) => withBackend(backend, () => apply(...args)),
  });
}

/** Adds the devices of workers that `tfn worker` started. This opens a port here too. */
export async function joinCluster(options: ClusterOptions): Promise<Cluster> {
  checkOptions("joinCluster", options, {
    workers: true,
    timeoutMs: true,
    listenOnAllInterfaces: true,
  });
  const devices = nativeDevices() ?? refuseWithoutLibrary("A cluster");
  return (await import("@tfn/native")).joinCluster(devices, options);
}

type FitArguments = [x: Examples, y: Examples, options?: FitOptions] | [Batches, FitOptions?];

/** `model.fit`, with each batch split between the devices. `batchSize` is the whole batch's. */
export async function fitOn(
  devices: readonly string[],
  model: Model,
  ...args: FitArguments
): Promise<History> {
  if (!Array.isArray(devices) || devices.length === 0)
    invalid("fitOn needs a list of devices, such as a cluster's `devices`.");
  const fit = model.fit.bind(model) as (...args: FitArguments) => Promise<History>;
  return withDataParallel(model, devices.map(backendOn), () => fit(...args));
}
