/** Small tensors whose elements are free sizes, such as a shape. A trace takes them as it takes constants. */
import { isFree } from "../sizes/scope.ts";
import type { HostData } from "../tensor/host-tensor.ts";
import type { Spec } from "../tensor/shape.ts";
import { Storage } from "../tensor/storage.ts";

/** Where rules and the compiler expect elements, free sizes stand in a plain array. */
export const asElements = (sizes: readonly number[]): HostData => sizes as unknown as HostData;

/** Undefined for ordinary elements. */
export const sizesIn = (data: HostData | undefined): readonly number[] | undefined =>
  Array.isArray(data) && data.some(isFree) ? data : undefined;

export class SizeStorage extends Storage {
  readonly sizes: readonly number[];
  private readonly pinned: () => HostData;

  constructor(spec: Spec, sizes: readonly number[], pinned: () => HostData) {
    super(spec, undefined);
    this.sizes = sizes;
    this.pinned = pinned;
  }

  override read(): HostData {
    return this.pinned();
  }
}
