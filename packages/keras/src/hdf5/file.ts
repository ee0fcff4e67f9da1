/** What both readers of HDF5 give. */
import type { DType, Shape } from "@tfn/core";
import type { HostTensor } from "@tfn/core/internal";

/** One that cannot be read has a shape all the same. */
export interface StoredArray {
  /** Undefined if it does not hold numbers. */
  readonly dtype: DType | undefined;
  readonly shape: Shape;
  read(): HostTensor;
}

export const held = (value: HostTensor): StoredArray => ({
  dtype: value.dtype,
  shape: value.shape,
  read: () => value,
});

export interface Hdf5 {
  /** The texts of each group's attributes. The root is "". Mere labels are left out. */
  readonly attributes: ReadonlyMap<string, ReadonlyMap<string, string[]>>;
  /** Every dataset by its path, but for a legacy optimizer's. */
  readonly datasets: ReadonlyMap<string, StoredArray>;
}

/** A legacy file's optimizer state is never read. */
export const isOptimizerPath = (path: string): boolean => /^optimizer_weights(\/|$)/.test(path);

/** Keras 3 labels each layer's variables with its name, which nothing needs and is slow to read. */
export const hasOnlyLabel = (path: string): boolean => /^(layers\/.+|optimizer)\/vars$/.test(path);

/** Keras on Windows has joined names with backslashes. */
export const withSlashes = (path: string): string => path.replaceAll("\\", "/");

/**
 * Where `signature`, which starts one of the format's structures, stands in a file. Every place
 * that it could stand covers one of the bytes that are looked at, so the rest are passed over.
 */
export function offsetsOf(signature: string, bytes: Uint8Array): number[] {
  const wanted = Array.from(signature, (letter) => letter.charCodeAt(0));
  const { length } = wanted;
  const isWanted = new Uint8Array(256);
  for (const byte of wanted) isWanted[byte] = 1;
  const standsAt = (start: number): boolean =>
    wanted.every((byte, index) => bytes[start + index] === byte);
  const offsets: number[] = [];
  for (let probe = length - 1; probe < bytes.length; probe += length) {
    if (!isWanted[bytes[probe]]) continue;
    for (let start = probe - length + 1; start <= probe; start++)
      if (bytes[start] === wanted[0] && standsAt(start)) offsets.push(start);
  }
  return offsets;
}
