/// <reference path="./jsfive.d.ts" />
/** Reads, with jsfive, the files that it is known to read rightly. */

import type { DType } from "@tfn/core";
import {
  checkShape,
  DTYPES,
  type HostTensor,
  keyOfBytes,
  type NumberArray,
  sizeOf,
  zeroedArray,
} from "@tfn/core/internal";
import { type Dataset, File, type Group } from "jsfive";
import {
  type Hdf5,
  hasOnlyLabel,
  held,
  isOptimizerPath,
  offsetsOf,
  type StoredArray,
  withSlashes,
} from "./file.ts";

/** jsfive makes a JavaScript number of each value. Beyond this, starting libhdf5 costs less. */
const MOST_BYTES = 2 ** 24;
/** More than a file of that size has, unless its links form a cycle. */
const MOST_OBJECTS = 2 ** 15;
const MOST_PATH_LENGTH = 1024;

/** The signature, with no user block before it, and the oldest superblock. */
const PLAIN_START = "\x89HDF\r\n\x1a\n\0";
/** Holds attributes in dense storage, which jsfive passes over in silence. */
const FRACTAL_HEAP = "FRHP\0";
/** Indexes chunks, whose sizes jsfive takes on trust. */
const CHUNK_TREE = "TREE\x01";

const DTYPE_OF: Readonly<Record<string, DType>> = {
  "<f4": "float32",
  "<f8": "float64",
  "<i1": "int8",
  "<i4": "int32",
  "<i8": "int64",
};

function decline(): never {
  throw new Error("this file is libhdf5's to read");
}

/** Python labels its UTF-8 as ASCII, and jsfive believes the label. */
const ascii = (text: string): string => (/[^\0-\x7f]/.test(text) ? decline() : text);

function stringsOf({ attrs }: Group): Map<string, string[]> {
  const textOf = (item: unknown): string => ascii(String(item)).replace(/\0+$/, "");
  return new Map(Object.entries(attrs).map(([name, value]) => [name, [value].flat().map(textOf)]));
}

function tensorOf({ shape, value }: Dataset, dtype: DType): HostTensor {
  // A dataset that was never written comes as holes.
  if (value.length !== sizeOf(shape) || (value.length > 0 && value[0] === undefined)) decline();
  if (dtype === "int64") {
    const exact = (item: number): bigint => (Number.isSafeInteger(item) ? BigInt(item) : decline());
    return { dtype, shape, data: BigInt64Array.from(value, exact) };
  }
  const data = zeroedArray(dtype, shape) as NumberArray;
  data.set(value);
  return { dtype, shape, data };
}

function readAll(file: ArrayBufferLike): Hdf5 {
  const groups = new Map<string, Group>([["", new File(file)]]);
  const attributes = new Map<string, Map<string, string[]>>();
  const datasets = new Map<string, StoredArray>();
  let bytesLeft = file.byteLength;
  let objectsLeft = MOST_OBJECTS;
  for (const [parent, group] of groups) {
    if (!hasOnlyLabel(parent)) attributes.set(parent, stringsOf(group));
    for (const key of group.keys) {
      const path = (parent ? `${parent}/` : "") + withSlashes(ascii(key));
      if (isOptimizerPath(path)) continue;
      if (--objectsLeft < 0 || path.length > MOST_PATH_LENGTH) decline();
      const child = group.get(key) ?? decline();
      if ("shape" in child) {
        const dtype = DTYPE_OF[String(child.dtype)] ?? decline();
        bytesLeft -= sizeOf(checkShape(child.shape)) * DTYPES[dtype].bytes;
        datasets.set(path, held(bytesLeft < 0 ? decline() : tensorOf(child, dtype)));
      } else groups.set(path, child);
    }
  }
  return { attributes, datasets };
}

/** Undefined for any other file, sound or not: jsfive's errors do not tell which. */
export function readPlain(bytes: Uint8Array): Hdf5 | undefined {
  const isPlain =
    bytes.length <= MOST_BYTES &&
    keyOfBytes(bytes.subarray(0, PLAIN_START.length)) === PLAIN_START &&
    [FRACTAL_HEAP, CHUNK_TREE].every((signature) => offsetsOf(signature, bytes).length === 0);
  if (!isPlain) return undefined;
  try {
    const isWhole = bytes.byteLength === bytes.buffer.byteLength;
    return readAll((isWhole ? bytes : new Uint8Array(bytes)).buffer);
  } catch {
    return undefined;
  }
}
