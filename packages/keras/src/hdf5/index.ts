/**
 * Reads an HDF5 file. libhdf5 reads every form, but is a download of 1 MB and holds the thread while
 * it works. So a file in the form that Keras writes goes to a lighter reader.
 */
import { inSlices } from "@tfn/core/internal";
import { type ModelFile, parsing } from "@tfn/models/internal";
import type { Hdf5 } from "./file.ts";
import { readPlain } from "./plain.ts";

export async function readHdf5({ source, name, bytes }: ModelFile): Promise<Hdf5> {
  const plain = await inSlices(readPlain(bytes));
  if (plain) return plain;
  const read = await (await import("./libhdf5.ts")).libraryReader();
  return parsing(source.locate(name), "HDF5 file", () => read(bytes));
}
