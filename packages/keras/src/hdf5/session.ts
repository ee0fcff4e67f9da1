/** Runs libhdf5 on a file that may be spoilt, so that neither this load nor a later one suffers. */

import { dataViewOf, decodeText, unsupported } from "@tfn/core/internal";
import { ready } from "h5wasm";
import { offsetsOf } from "./file.ts";

export type Library = Awaited<typeof ready>;

/** Calls the library on the open file. It throws if the library fails. */
export type Call = <T>(body: (file: bigint) => T) => T;

/** Paths in the library's own folder, which is in memory. */
const [FILE, LOG] = ["/tfn.h5", "/tfn.log"];
const STDERR = 2;

/** Emscripten's, which h5wasm's types leave out. */
type Streams = Library["FS"] & { readonly streams: readonly ({ path: string } | null)[] };

function redirectErrors({ FS }: Library, path: string): void {
  FS.close((FS as Streams).streams[STDERR] as object);
  // A new stream takes the lowest free number.
  FS.open(path, "w");
}

/** libhdf5 tells of a failure by printing its stack of causes, the deepest last. */
function throwIfLogged({ FS }: Library): void {
  if (FS.stat(LOG).size === 0) return;
  const log = decodeText(FS.readFile(LOG));
  const filter = /required filter (.*) is not registered/.exec(log);
  if (filter) {
    unsupported(
      `it is compressed with the filter ${filter[1]}, which tfn lacks. Save it again with gzip, or with no compression.`,
    );
  }
  throw new Error([...log.matchAll(/\(\): (.*)/g)].at(-1)?.[1] ?? log);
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

const openFiles = ({ FS }: Library): { path: string }[] =>
  (FS as Streams).streams.slice(STDERR + 1).filter((stream) => stream !== null);

/**
 * The library's memory as it starts. A spoilt file can make it write over its own data, and a program
 * has just one copy of it, so each read ends by putting this back.
 */
let pristine: Uint8Array | undefined;

export async function startLibrary(): Promise<Library> {
  const library = await ready;
  if (openFiles(library).length === 0) pristine ??= library.HEAPU8.slice();
  return library;
}

export function withFile<T>(library: Library, bytes: Uint8Array, use: (call: Call) => T): T {
  const { FS } = library;
  function checked<Result>(body: () => Result): Result {
    try {
      return body();
    } finally {
      throwIfLogged(library);
    }
  }
  checkHeaps(bytes);
  // The program itself may be using h5wasm.
  const memory = openFiles(library).length === 0 ? pristine : undefined;
  let file = -1n;
  // Not a copy: the library only reads it.
  FS.writeFile(FILE, bytes, { canOwn: true } as object);
  redirectErrors(library, LOG);
  try {
    file = checked(() => library.open(FILE, library.H5F_ACC_RDONLY, false, -1, -1));
    return use((body) => checked(() => body(file)));
  } finally {
    if (memory) {
      library.HEAPU8.set(memory);
      for (const stream of openFiles(library)) FS.close(stream);
    } else library.close_file(file);
    redirectErrors(library, "/dev/stderr");
    FS.unlink(FILE);
  }
}
