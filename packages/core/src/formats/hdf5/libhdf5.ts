/**
 * Reads any HDF5 file with libhdf5, through h5wasm's `Module`. Its classes would ignore a failed
 * read, refuse float16, and decode names by a label that Python gets wrong.
 */
import { type Metadata, ready } from "h5wasm";
import { type DType, isDType } from "../../dtype.ts";
import { invalid, TfnError, unsupported } from "../../errors.ts";
import {
  arrayOfBytes,
  bytesOfArray,
  dataViewOf,
  decodeText,
  type HostTensor,
  zeroedArray,
} from "../../host-tensor.ts";
import { mostUnpackedBytes } from "../../model/archive.ts";
import { checkShape, sizeOf } from "../../shape.ts";
import { type Hdf5, isOptimizerPath, offsetsOf, type StoredArray, withSlashes } from "./file.ts";

type Library = Awaited<typeof ready>;

const STDERR = 2;
const LOG = "/tfn.log";
/** The library's memory never shrinks, so values pass through it in slices. */
const SLICE_BYTES = 2 ** 22;

function redirectErrors({ FS }: Library, path: string): void {
  FS.close((FS as typeof FS & { getStream(number: number): object }).getStream(STDERR));
  // A new stream takes the lowest free number.
  FS.open(path, "w");
}

/** libhdf5 tells of a failure by printing its stack of causes, the deepest last. */
function checked<T>(library: Library, call: () => T): T {
  const throwIfLogged = (): void => {
    const log = decodeText(library.FS.readFile(LOG));
    const filter = /required filter (.*) is not registered/.exec(log);
    if (filter) {
      unsupported(
        `it is compressed with the filter ${filter[1]}, which tfn lacks. Save it again with gzip, or with no compression.`,
      );
    }
    if (log) throw new Error([...log.matchAll(/\(\): (.*)/g)].at(-1)?.[1] ?? log);
  };
  redirectErrors(library, LOG);
  try {
    return call();
  } finally {
    redirectErrors(library, "/dev/stderr");
    throwIfLogged();
  }
}

const GLOBAL_HEAP = "GCOL\x01\0\0\0";
const HEAP_HEADER_BYTES = 16;
const HEAP_SIZE_OFFSET = 8;

/** libhdf5 never returns from a heap of strings in which an object takes no room, as zeroed ones do. */
function checkHeaps(bytes: Uint8Array): void {
  const view = dataViewOf(bytes);
  // The library's sizes have 32 bits, and wrap.
  const sizeAt = (header: number): number => view.getUint32(header + HEAP_SIZE_OFFSET, true);
  for (const start of offsetsOf(GLOBAL_HEAP, bytes)) {
    const end = start + sizeAt(start);
    for (let at = start + HEAP_HEADER_BYTES; at + HEAP_HEADER_BYTES <= end; ) {
      const isFreeSpace = view.getUint16(at, true) === 0;
      const room = isFreeSpace ? sizeAt(at) : HEAP_HEADER_BYTES + 8 * Math.ceil(sizeAt(at) / 8);
      if (room === 0 || at + room > end) throw new Error(`the heap at byte ${start} is damaged`);
      at += room;
    }
  }
}

let filesOpened = 0;

class LibraryFile implements Hdf5 {
  readonly datasets = new Map<string, StoredArray>();
  private readonly groups = new Map<string, string>([["", "/"]]);
  private readonly library: Library;
  private readonly path = `/tfn.${filesOpened++}.h5`;
  private id: bigint | undefined;
  private bytesLeft: number;

  constructor(library: Library, bytes: Uint8Array) {
    this.library = library;
    this.bytesLeft = mostUnpackedBytes(bytes.length);
    checkHeaps(bytes);
    // The file in the library's folder is a view, which it only reads.
    library.FS.writeFile(this.path, bytes, { canOwn: true } as object);
    try {
      this.id = checked(library, () =>
        library.open(this.path, library.H5F_ACC_RDONLY, false, -1, -1),
      );
      for (const name of this.call((id) => library.get_names(id, "/", true))) this.list(name);
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }

  strings(group: string, attribute: string): string[] | undefined {
    const { library } = this;
    const name = this.groups.get(group);
    if (!name || !this.call((id) => library.get_attribute_names(id, name)).includes(attribute))
      return undefined;
    const metadata = this.call((id) => library.get_attribute_metadata(id, name, attribute));
    const { type, vlen, size, total_size: count } = metadata;
    // An empty list is stored as floats.
    if (count === 0 || type !== library.H5T_class_t.H5T_STRING.value) return [];
    this.spend(size * count);
    return this.withMemory(size * count, (address) => {
      this.call((id) => library.get_attribute_data(id, name, attribute, BigInt(address)));
      const bytes = library.HEAPU8.slice(address, address + size * count);
      if (!vlen) {
        return Array.from({ length: count }, (_, index) =>
          decodeText(bytes.subarray(index * size, (index + 1) * size)).replace(/\0.*/s, ""),
        );
      }
      const texts = Array.from(new Uint32Array(bytes.buffer), (at) => library.UTF8ToString(at));
      this.call((id) => library.reclaim_vlen_memory(id, name, attribute, BigInt(address)));
      return texts;
    });
  }

  [Symbol.dispose](): void {
    const { library } = this;
    if (this.id !== undefined) library.close_file(this.id);
    // After a failure the library may hold the file open, and with it the bytes.
    library.FS.truncate(this.path, 0);
    library.FS.unlink(this.path);
  }

  private call<T>(body: (id: bigint) => T): T {
    return checked(this.library, () => body(this.id as bigint));
  }

  private list(name: string): void {
    const { library } = this;
    const path = withSlashes(name);
    if (isOptimizerPath(path)) return;
    const type = this.call((id) => library.get_type(id, name));
    if (type === library.H5G_GROUP) this.groups.set(path, name);
    if (type !== library.H5G_DATASET) return;
    const metadata = this.call((id) => library.get_dataset_metadata(id, name));
    const shape = checkShape(metadata.shape ?? [0]);
    const dtype = this.dtypeOf(metadata);
    const read = (): HostTensor =>
      dtype
        ? this.read(name, { dtype, shape }, metadata)
        : invalid(`${name} does not hold numbers.`);
    this.datasets.set(path, { dtype, shape, read });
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

  private read(
    name: string,
    { dtype, shape }: Omit<HostTensor, "data">,
    metadata: Metadata,
  ): HostTensor {
    const { library } = this;
    const { size, chunks } = metadata;
    // The library would give zeros for the files that it cannot find.
    if (metadata.virtual_sources) unsupported(`${name} is a virtual dataset, held in other files.`);
    this.spend(sizeOf(shape) * size);
    const bytes = bytesOfArray(zeroedArray(dtype, shape));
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
      this.withMemory(taken * rowBytes, (at) => {
        this.call((id) => library.get_dataset_data(id, name, count, offset, strides, BigInt(at)));
        bytes.set(library.HEAPU8.subarray(at, at + taken * rowBytes), row * rowBytes);
      });
    }
    return { dtype, shape, data: arrayOfBytes(dtype, bytes) };
  }

  private spend(bytes: number): void {
    this.bytesLeft -= bytes;
    if (this.bytesLeft >= 0) return;
    const message = "it unpacks to more than the limit. Save it again with no compression.";
    throw new TfnError("RESOURCE_EXHAUSTED", message);
  }

  private withMemory<T>(bytes: number, use: (address: number) => T): T {
    const { library } = this;
    const address = bytes < library.MAXIMUM_MEMORY ? library._malloc(bytes) : 0;
    if (address === 0)
      throw new TfnError("RESOURCE_EXHAUSTED", "the HDF5 reader is out of memory.");
    try {
      return use(address);
    } finally {
      library._free(address);
    }
  }
}

/** Gives the function that opens a file. */
export async function startLibrary(): Promise<(bytes: Uint8Array) => Hdf5> {
  const library = await ready;
  return (bytes) => new LibraryFile(library, bytes);
}
