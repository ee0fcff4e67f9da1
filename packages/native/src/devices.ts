/** Each device is a backend of its own, so placing work is only choosing the active backend. */

import { Tensor, TfnError } from "@tfn/core";
import { type Backend, type Handle, invalid, Storage } from "@tfn/core/internal";
import type { Addon } from "./addon.ts";
import { type CudaFacts, cudaFacts, obstaclesToCompiling, obstaclesToGpu } from "./cuda.ts";
import type { Opened } from "./open-addon.ts";
import { PlacedTensors } from "./placed-tensors.ts";
import { type DeviceInfo, HOST, type Place, placesOf } from "./places.ts";
import type { Runtime } from "./runtime.ts";

export interface DeviceBackend extends Backend {
  readonly runtime: Runtime;
}

interface Entry {
  readonly addon: Addon;
  readonly place: Place;
  backend?: DeviceBackend;
}

type MakeBackend = (addon: Addon, place: Place) => DeviceBackend;

/** The devices that one JavaScript thread can use. */
export class Devices {
  readonly opened: Opened;
  private readonly makeBackend: MakeBackend;
  private readonly entries = new Map<string, Entry>();

  constructor(opened: Opened, makeBackend: MakeBackend) {
    this.opened = opened;
    this.makeBackend = makeBackend;
    this.add(opened.addon, placesOf(opened.addon));
  }

  /** Gives what takes them away again. */
  add(addon: Addon, places: readonly Place[]): () => void {
    for (const place of places) this.entries.set(place.name, { addon, place });
    return () => {
      for (const { name } of places)
        if (this.entries.get(name)?.addon === addon) this.entries.delete(name);
    };
  }

  list(): DeviceInfo[] {
    return [...this.entries.values()].map(({ place: { tensorflowName: _, ...info } }) => info);
  }

  get hasGpu(): boolean {
    return this.entries.has("gpu:0");
  }

  cudaFacts(): CudaFacts {
    const { addon, probe, library } = this.opened;
    return cudaFacts(addon, probe, library);
  }

  /** Empty if there is a GPU that can run every op. */
  obstaclesToGpu(): string[] {
    return (this.hasGpu ? obstaclesToCompiling : obstaclesToGpu)(this.cudaFacts());
  }

  allowTf32(isAllowed: boolean): void {
    // It would open libtensorflow, for a setting that only GPUs heed.
    if (!this.opened.addon.isStarted()) return;
    const isSet = this.opened.addon.setTf32(isAllowed) !== undefined;
    // NVIDIA's libraries heed this, whatever TensorFlow asks of them.
    if (!isSet && !isAllowed && this.hasGpu) process.env.NVIDIA_TF32_OVERRIDE ??= "0";
  }

  backendFor(device: string): DeviceBackend {
    if (device === "auto") return this.backendFor(this.hasGpu ? "gpu" : HOST);
    const entry = this.entries.get(device) ?? this.entries.get(`${device}:0`);
    if (!entry) return this.refuse(device);
    entry.backend ??= this.makeBackend(entry.addon, entry.place);
    return entry.backend;
  }

  /** Asks TensorFlow whose memory holds the tensor. */
  deviceOf(tensor: Tensor): string {
    const { backend, handle } = tensor.storage as unknown as {
      backend?: Partial<DeviceBackend>;
      handle: Handle;
    };
    if (!backend?.runtime || tensor.storage.host) return HOST;
    const { addon, place } = backend.runtime;
    const holder = addon.deviceOfTensor(handle);
    if (holder === place.tensorflowName) return place.name;
    const isHolder = (entry: Entry): boolean =>
      entry.addon === addon && entry.place.tensorflowName === holder;
    return [...this.entries.values()].find(isHolder)?.place.name ?? HOST;
  }

  copyTo(tensor: Tensor, device: string): Tensor {
    const backend = this.backendFor(device);
    if (this.deviceOf(tensor) === backend.runtime.place.name) return tensor.share();
    const { tensors } = backend.runtime;
    using source = tensor.share();
    // As the storage has them, since the tensor may be a view with another dtype.
    const [{ spec }, data] = [source.storage, source.host()];
    const handle =
      tensors instanceof PlacedTensors
        ? tensors.createOnDevice(spec, data)
        : tensors.create(spec, data);
    // With the same id it is the same value to a gradient tape.
    return new Tensor(source.spec, new Storage(spec, undefined, backend, handle), source.id);
  }

  private refuse(device: string): never {
    const known = [...this.entries.keys()].join(", ");
    if (!/^gpu(:\d+)?$/.test(device))
      invalid(`There is no device ${JSON.stringify(device)}. The devices: ${known}.`);
    const reasons = this.hasGpu ? [`The devices: ${known}.`] : this.obstaclesToGpu();
    throw new TfnError("BACKEND_UNAVAILABLE", [`There is no ${device}.`, ...reasons].join("\n- "));
  }
}
