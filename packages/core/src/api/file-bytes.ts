import { invalid } from "../support/errors.ts";

/** The contents of a file. */
export type FileBytes = Uint8Array | ArrayBuffer | Blob;

/** A copy, made at once, so that the caller may reuse its buffer. */
export async function bytesOfFile(
  owner: string,
  file: FileBytes,
): Promise<Uint8Array<ArrayBuffer>> {
  if (file instanceof Blob) return new Uint8Array(await file.arrayBuffer());
  if (typeof file?.byteLength !== "number")
    invalid(`${owner} takes a file's bytes, as a Uint8Array, an ArrayBuffer or a Blob.`);
  return ArrayBuffer.isView(file)
    ? new Uint8Array(file.buffer, file.byteOffset, file.byteLength).slice()
    : new Uint8Array(file).slice();
}
