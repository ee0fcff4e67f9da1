import { type HostData, type HostTensor, NarrowTensor } from "@tfn/core/internal";

const copies = new WeakMap<HostData, HostData>();

// Not `slice`, which gives a view if the array is one of Node's Buffers.
const copyOf = <T extends ArrayBufferView>(array: T): T =>
  new (array.constructor as new (from: T) => T)(array);

/** A view keeps all of a file in memory, so what is not narrowed has to move out of it. */
export function apart(weight: HostTensor): HostTensor {
  if (weight instanceof NarrowTensor) {
    const levels = apart(weight.levels);
    return levels === weight.levels
      ? weight
      : new NarrowTensor(levels, weight.quantization, weight.shape);
  }
  const { dtype, shape, data } = weight;
  const isView = ArrayBuffer.isView(data);
  if (isView && data.byteLength === data.buffer.byteLength) return weight;
  const copy = copies.get(data) ?? (isView ? copyOf(data) : (data as Uint8Array[]).map(copyOf));
  copies.set(data, copy).set(copy, copy);
  return { dtype, shape, data: copy };
}
