/** From whatever the user has to a folder, and a name in it. */
import { bytesOfArray, invalid, isPlainObject } from "@tfn/core/internal";
import type { LoadOptions } from "../model/model.ts";
import { fileNameOf, httpFolder, memoryFolder } from "./folders.ts";
import type { Folder } from "./source.ts";

type Bytes = ArrayBuffer | ArrayBufferView | Blob;

/** A path or URL; the bytes of one file or archive; files picked in a page; or files by name. */
export type ModelSource =
  | string
  | URL
  | Bytes
  | Iterable<File>
  | ReadonlyMap<string, Bytes>
  | Readonly<Record<string, Bytes>>;

/** A file in a folder, or with the name "", the folder itself. */
export interface Location {
  readonly folder: Folder;
  readonly name: string;
}

/** How a host understands a string or URL. One that it gives back as a URL is fetched. */
export type Resolve = (where: string | URL, options: LoadOptions) => Promise<Location | URL>;

const isBytes = (value: unknown): value is Bytes =>
  value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value);

/** A model keeps views of its files, and the caller may go on to reuse its arrays. */
const owned = (bytes: Bytes): Uint8Array | Blob =>
  bytes instanceof Blob
    ? bytes
    : (ArrayBuffer.isView(bytes)
        ? bytesOfArray(bytes as Uint8Array)
        : new Uint8Array(bytes)
      ).slice();

function namedFiles(from: unknown): [string, unknown][] {
  if (from instanceof Map) return [...from];
  if (isPlainObject(from)) return Object.entries(from);
  const files = Array.from((from ?? []) as Iterable<File>);
  return files.map((file) => [file?.webkitRelativePath || file?.name, file]);
}

export async function locate(
  from: ModelSource,
  options: LoadOptions,
  resolve: Resolve,
): Promise<Location> {
  if (typeof from === "string" || from instanceof URL) {
    const where = await resolve(from, options);
    return where instanceof URL
      ? { folder: httpFolder(where, options), name: fileNameOf(where) }
      : where;
  }
  if (isBytes(from)) {
    const name = (from as File).name || "the given bytes";
    return { folder: memoryFolder(new Map([[name, owned(from)]])), name };
  }
  const files = namedFiles(from);
  if (
    files.length === 0 ||
    !files.every(([name, bytes]) => typeof name === "string" && isBytes(bytes))
  ) {
    invalid(
      "Loading takes a path, a URL, bytes, a list of Files, or an object of bytes by file name.",
    );
  }
  const folder = memoryFolder(new Map(files.map(([name, bytes]) => [name, owned(bytes as Bytes)])));
  return { folder, name: files.length === 1 ? files[0][0] : "" };
}
