/// <reference path="./jsfive.d.ts" />
/** Reads the files that jsfive is known to read rightly. It finds the arrays, and they are taken as bytes. */

import type { DType, Shape } from "@tfn/core";
import {
  arrayOfBytes,
  checkShape,
  copyOfBytes,
  DTYPES,
  keyOfBytes,
  sizeOf,
  type Work,
} from "@tfn/core/internal";
import { type Dataset, File, type Group } from "jsfive";
import {
  type Hdf5,
  hasOnlyLabel,
  held,
  isOptimizerPath,
  type StoredArray,
  withSlashes,
} from "./file.ts";
import { MESSAGE, PLAIN_START } from "./format.ts";

/** More than a model has, unless the file's links form a cycle. */
const MOST_OBJECTS = 2 ** 17;
const LEAST_OBJECT_BYTES = 32;
const MOST_PATH_LENGTH = 1024;
/** The arrays stay where they are if they make up this much of the file, which they then keep alive. */
const LEAST_SHARE_IN_PLACE = 0.8;

const DTYPE_OF: Readonly<Record<string, DType>> = {
  "<f2": "float16",
  "<f4": "float32",
  "<f8": "float64",
  "<i1": "int8",
  "<i4": "int32",
  "<i8": "int64",
};

const IS_SHARED = 0x02;
const [LAYOUT_VERSION, CONTIGUOUS] = [3, 1];

interface Place {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly bytes: Uint8Array;
}

function decline(): never {
  throw new Error("this file is libhdf5's to read");
}

/** Python labels its UTF-8 as ASCII, and jsfive believes the label. */
const ascii = (text: string): string => (/[^\0-\x7f]/.test(text) ? decline() : text);

function stringsOf({ attrs }: Group): Map<string, string[]> {
  const textOf = (item: unknown): string => ascii(String(item)).replace(/\0+$/, "");
  return new Map(Object.entries(attrs).map(([name, value]) => [name, [value].flat().map(textOf)]));
}

/** Where each message of an object starts, by its type. Declines what jsfive would pass over in silence. */
function messagesOf({ _dataobjects: { msgs } }: Group | Dataset): Map<number, number> {
  const starts = new Map(msgs.map((each) => [each.get("type"), each.get("offset_to_message")]));
  const isAway = starts.has(MESSAGE.attributeInfo) || starts.has(MESSAGE.externalFiles);
  if (isAway || msgs.some((each) => Number(each.get("flags")) & IS_SHARED)) decline();
  return starts as Map<number, number>;
}

function placeOf(dataset: Dataset, file: ArrayBufferLike): Place {
  const dtype = DTYPE_OF[String(dataset.dtype)] ?? decline();
  const shape = checkShape(dataset.shape);
  const layout = new DataView(file, messagesOf(dataset).get(MESSAGE.layout) ?? decline());
  if (layout.getUint8(0) !== LAYOUT_VERSION || layout.getUint8(1) !== CONTIGUOUS) decline();
  const [address, size] = [2, 10].map((at) => Number(layout.getBigUint64(at, true)));
  if (size !== sizeOf(shape) * DTYPES[dtype].bytes) decline();
  // This throws for an array that was never written, or that lies past the end.
  return { dtype, shape, bytes: new Uint8Array(file, size > 0 ? address : 0, size) };
}

function* readAll(file: ArrayBufferLike, isOwn: boolean): Work<Hdf5> {
  const groups = new Map<string, Group>([["", new File(file)]]);
  const attributes = new Map<string, Map<string, string[]>>();
  const places = new Map<string, Place>();
  let arrayBytes = 0;
  let objectsLeft = Math.min(MOST_OBJECTS, file.byteLength / LEAST_OBJECT_BYTES);
  for (const [parent, group] of groups) {
    messagesOf(group);
    if (!hasOnlyLabel(parent)) attributes.set(parent, stringsOf(group));
    for (const key of group.keys) {
      const path = (parent ? `${parent}/` : "") + withSlashes(ascii(key));
      if (isOptimizerPath(path)) continue;
      if (--objectsLeft < 0 || path.length > MOST_PATH_LENGTH) decline();
      const child = group.get(key) ?? decline();
      if ("shape" in child) {
        const place = placeOf(child, file);
        places.set(path, place);
        arrayBytes += place.bytes.length;
      } else groups.set(path, child);
      yield;
    }
  }
  if (arrayBytes > file.byteLength) decline();
  const mayStay = isOwn && arrayBytes >= LEAST_SHARE_IN_PLACE * file.byteLength;
  const datasets = new Map<string, StoredArray>();
  for (const [path, { dtype, shape, bytes }] of places) {
    const stays = mayStay && bytes.byteOffset % DTYPES[dtype].bytes === 0;
    const data = arrayOfBytes(dtype, stays ? bytes : yield* copyOfBytes(bytes));
    datasets.set(path, held({ dtype, shape, data }));
  }
  return { attributes, datasets };
}

/** Undefined for any other file, sound or not: jsfive's errors do not tell which. */
export function* readPlain(bytes: Uint8Array): Work<Hdf5 | undefined> {
  if (keyOfBytes(bytes.subarray(0, PLAIN_START.length)) !== PLAIN_START) return undefined;
  // jsfive reads only a whole buffer, and the file may lie within a zip.
  const isWhole = bytes.byteLength === bytes.buffer.byteLength;
  const { buffer } = isWhole ? bytes : yield* copyOfBytes(bytes);
  try {
    return yield* readAll(buffer, !isWhole);
  } catch {
    return undefined;
  }
}
