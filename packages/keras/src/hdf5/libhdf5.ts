/**
 * Reads any HDF5 file with libhdf5, through h5wasm's `Module`. Its classes would ignore a failed
 * read, refuse float16, and decode names by a label that Python gets wrong.
 */

import { type DType, type Shape, TfnError } from "@tfn/core";
import {
  bytesOfArray,
  checkShape,
  decodeText,
  type HostTensor,
  invalid,
  isDType,
  sizeOf,
  unsupported,
  zeroedArray,
} from "@tfn/core/internal";
import { mostUnpackedBytes } from "@tfn/models/internal";
import type { Metadata } from "h5wasm";
import {
  type Hdf5,
  hasOnlyLabel,
  held,
  isOptimizerPath,
  type StoredArray,
  withSlashes,
} from "./file.ts";
import { type Call, type Library, startLibrary, withFile } from "./session.ts";

/** The library's memory never shrinks, so values pass through it in slices. */
const SLICE_BYTES = 2 ** 22;

function tooLarge(): never {
  const message = "it unpacks to more than the limit. Save it again with no compression.";
  throw new TfnError("RESOURCE_EXHAUSTED", message);
}

class Reader {
  private readonly library: Library;
  private readonly call: Call;
  private bytesLeft: number;
  private scratch = 0;

  constructor(library: Library, call: Call, mostBytes: number) {
    this.library = library;
    this.call = call;
    this.bytesLeft = mostBytes;
  }

  readAll(): Hdf5 {
    const { library, call } = this;
    const attributes = new Map([["", this.attributesOf("/")]]);
    const datasets = new Map<string, StoredArray>();
    for (const name of call((file) => library.get_names(file, "/", true))) {
      const path = withSlashes(name);
      if (isOptimizerPath(path)) continue;
      const type = call((file) => library.get_type(file, name));
      if (type === library.H5G_GROUP && !hasOnlyLabel(path))
        attributes.set(path, this.attributesOf(name));
      if (type === library.H5G_DATASET) datasets.set(path, this.dataset(name));
    }
    return { attributes, datasets };
  }

  private attributesOf(group: string): Map<string, string[]> {
    const names = this.call((file) => this.library.get_attribute_names(file, group));
    return new Map(names.map((name) => [name, this.strings(group, name)]));
  }

  private strings(group: string, name: string): string[] {
    const { library, call } = this;
    const metadata = call((file) => library.get_attribute_metadata(file, group, name));
    const { type, vlen, size, total_size: count } = metadata;
    // An empty list is stored as floats.
    if (count === 0 || type !== library.H5T_class_t.H5T_STRING.value) return [];
    if (!this.spend(size * count)) tooLarge();
    const bytes = this.filled(size * count, (file, address) =>
      library.get_attribute_data(file, group, name, address),
    ).slice();
    if (vlen) return Array.from(new Uint32Array(bytes.buffer), (at) => library.UTF8ToString(at));
    return Array.from({ length: count }, (_, index) =>
      decodeText(bytes.subarray(index * size, (index + 1) * size)).replace(/\0.*/s, ""),
    );
  }

  /** What cannot be read fails only if it is wanted, once its shape has proved right. */
  private dataset(name: string): StoredArray {
    const metadata = this.call((file) => this.library.get_dataset_metadata(file, name));
    const shape = checkShape(metadata.shape ?? [0]);
    const dtype = this.dtypeOf(metadata);
    // The library would give zeros for the files that it cannot find.
    if (metadata.virtual_sources) unsupported(`${name} is a virtual dataset, held in other files.`);
    if (!dtype) return { dtype, shape, read: () => invalid(`${name} does not hold numbers.`) };
    if (!this.spend(sizeOf(shape) * metadata.size)) return { dtype, shape, read: tooLarge };
    return held(this.values(name, dtype, shape, metadata));
  }

  private dtypeOf({ type, size, signed, enum_type: members }: Metadata): DType | undefined {
    const { H5T_FLOAT, H5T_INTEGER, H5T_OPAQUE } = this.library.H5T_class_t;
    const kinds: Record<number, string> = {
      [H5T_FLOAT.value]: "float",
      [H5T_INTEGER.value]: signed ? "int" : "uint",
      // HDF5 has no bfloat16, so Keras stores each as two opaque bytes.
      [H5T_OPAQUE.value]: "bfloat",
    };
    // h5py's booleans are an enumeration.
    const dtype = members && size === 1 ? "bool" : `${kinds[type]}${8 * size}`;
    return isDType(dtype) ? dtype : undefined;
  }

  private values(name: string, dtype: DType, shape: Shape, { size, chunks }: Metadata): HostTensor {
    const data = zeroedArray(dtype, shape);
    const bytes = bytesOfArray(data);
    const [rows = 1, ...rest] = shape;
    const rowBytes = sizeOf(rest) * size;
    // A slice holds whole chunks, so that each is inflated once.
    const chunkRows = chunks?.[0] || 1;
    const step = chunkRows * Math.ceil(SLICE_BYTES / (chunkRows * rowBytes));
    for (let row = 0; row * rowBytes < bytes.length; row += step) {
      const taken = Math.min(step, rows - row);
      const [count, offset, strides] = [
        [taken, ...rest],
        [row, ...rest.map(() => 0)],
        shape.map(() => 1),
      ].map((sizes) => (taken === rows ? null : sizes.map(BigInt)));
      const slice = this.filled(taken * rowBytes, (file, address) =>
        this.library.get_dataset_data(file, name, count, offset, strides, address),
      );
      bytes.set(slice, row * rowBytes);
    }
    return { dtype, shape, data };
  }

  /** Whether so many more bytes are within the limit. */
  private spend(bytes: number): boolean {
    if (bytes > this.bytesLeft) return false;
    this.bytesLeft -= bytes;
    return true;
  }

  /** What `fill` writes into the library's memory. It is good until the next call. */
  private filled(size: number, fill: (file: bigint, address: bigint) => unknown): Uint8Array {
    const { library } = this;
    library._free(this.scratch);
    this.scratch = size < library.MAXIMUM_MEMORY ? library._malloc(size) : 0;
    if (this.scratch === 0)
      throw new TfnError("RESOURCE_EXHAUSTED", "the HDF5 reader is out of memory.");
    this.call((file) => fill(file, BigInt(this.scratch)));
    return library.HEAPU8.subarray(this.scratch, this.scratch + size);
  }
}

/** Gives the function that reads a file. */
export async function libraryReader(): Promise<(bytes: Uint8Array) => Hdf5> {
  const library = await startLibrary();
  return (bytes) =>
    withFile(library, bytes, (call) =>
      new Reader(library, call, mostUnpackedBytes(bytes.length)).readAll(),
    );
}
