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

export const held = (value: HostTensor): StoredArray => ({ ...value, read: () => value });

export interface Hdf5 {
  /** The texts of each group's attributes. The root is "". */
  readonly attributes: ReadonlyMap<string, ReadonlyMap<string, string[]>>;
  /** Every dataset by its path, but for an optimizer's. */
  readonly datasets: ReadonlyMap<string, StoredArray>;
}

/** An optimizer's state, which can be twice the weights, is never read. */
export const isOptimizerPath = (path: string): boolean => /^optimizer(_weights)?(\/|$)/.test(path);

/** Keras on Windows has joined names with backslashes. */
export const withSlashes = (path: string): string => path.replaceAll("\\", "/");

/** Where `signature`, which starts one of the format's structures, stands in a file. */
export function* offsetsOf(signature: string, bytes: Uint8Array): Generator<number> {
  const [first, ...rest] = Array.from(signature, (letter) => letter.charCodeAt(0));
  for (let at = bytes.indexOf(first); at >= 0; at = bytes.indexOf(first, at + 1)) {
    if (rest.every((byte, index) => bytes[at + 1 + index] === byte)) yield at;
  }
}
