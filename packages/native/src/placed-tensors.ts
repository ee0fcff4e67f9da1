import {
  type Backend,
  type Handle,
  type HostData,
  isHandle,
  type Spec,
  specOf,
} from "@tfn/core/internal";
import type { Addon } from "./addon.ts";
import { runJob } from "./jobs.ts";
import type { Place } from "./places.ts";
import { translate } from "./status.ts";
import { TensorBridge } from "./tensor-bridge.ts";

/** The tensors of a device whose memory is not the host's. */
export class PlacedTensors extends TensorBridge {
  private readonly place: Place;

  constructor(addon: Addon, backend: Backend, place: Place) {
    super(addon, backend);
    this.place = place;
  }

  override create(spec: Spec, data: HostData): Handle {
    // A GPU's kernels want int32 on the host. A worker gets its copy with the first op that needs
    // it, which keeps the round trip off this thread.
    const canWait = this.place.worker || (this.place.type === "gpu" && spec.dtype === "int32");
    return canWait ? super.create(spec, data) : this.createOnDevice(spec, data);
  }

  createOnDevice(spec: Spec, data: HostData): Handle {
    const onHost = super.create(spec, data);
    if (this.place.type === "gpu" && spec.dtype === "string") return onHost;
    return this.consume(onHost, () => this.addon.copyToDevice(onHost, this.place.tensorflowName));
  }

  async readAsync(handle: Handle, spec: Spec): Promise<HostData> {
    if (isHandle(spec.dtype)) return this.read(handle, spec);
    const copy = await runJob<number>(this.addon, (done) => this.addon.fetchTensor(handle, done));
    return this.consume(copy, () => this.read(copy, spec));
  }

  /** An ordinary view would bring the tensor back to the host. */
  protected override view(handle: Handle, source: Spec, spec: Spec): Handle {
    if (spec.dtype !== source.dtype) return super.view(handle, source, spec);
    const sizes = BigInt64Array.from(spec.shape, BigInt);
    const shape = super.create(specOf("int64", [sizes.length]), sizes);
    return this.consume(shape, () =>
      this.addon.reshapeOnDevice(handle, shape, this.place.tensorflowName),
    );
  }

  private consume<Result>(handle: Handle, use: () => Result): Result {
    try {
      return use();
    } catch (error) {
      throw translate(error);
    } finally {
      this.addon.deleteTensor(handle);
    }
  }
}
