/// <reference path="./jsfive.d.ts" />
import type { Dataset, Group } from "jsfive";
import { hostTensor } from "../../create.ts";
import { DTYPES, isDType } from "../../dtype.ts";
import { invalid, unsupported } from "../../errors.ts";
import { arrayOfBytes, type HostTensor } from "../../host-tensor.ts";
import { checkShape, sizeOf } from "../../shape.ts";

export interface Hdf5 {
  /** A group's attributes, or none if there is no such group. The root is "". */
  attributes(path: string): Readonly<Record<string, unknown>>;
  /** Every dataset by its path. One that is stored plainly is a view of the file's bytes. */
  readonly datasets: ReadonlyMap<string, () => HostTensor>;
}

const DATATYPE_MESSAGE = 3;
const OPAQUE = 5;
const LAYOUT_MESSAGE = 8;
const CONTIGUOUS = 1;
/** The library decodes other layouts into a plain array, whose size the engine limits. */
const MOST_DECODED_VALUES = 2 ** 25;
const KINDS: Readonly<Record<string, string>> = { f: "float", b: "bfloat", i: "int", u: "uint" };

/** HDF5 has no bfloat16, so Keras stores each as two opaque bytes, which the library refuses. */
function holdsOpaquePairs({ _dataobjects: header }: Dataset, file: ArrayBufferLike): boolean {
  const start = header.find_msg_type(DATATYPE_MESSAGE)[0].get("offset_to_message") as number;
  const message = new DataView(file, start, 8);
  return (message.getUint8(0) & 0xf) === OPAQUE && message.getUint32(4, true) === 2;
}

function readDataset(
  path: string,
  dataset: Dataset,
  file: ArrayBufferLike,
  copies: boolean,
): HostTensor {
  const isBfloat = holdsOpaquePairs(dataset, file);
  const stored = isBfloat ? "<b2" : String(dataset.dtype);
  const [, order, kind, width] = /^([<>|])([fiub])(\d)$/.exec(stored) ?? [];
  const dtype = `${KINDS[kind]}${8 * Number(width)}`;
  if (!isDType(dtype)) unsupported(`${path} is stored as ${stored}, which tfn does not read.`);
  const shape = checkShape(dataset.shape);
  const header = dataset._dataobjects;
  const message = header.find_msg_type(LAYOUT_MESSAGE)[0].get("offset_to_message") as number;
  const [, , layout, properties] = header._get_data_message_properties(message);
  const length = sizeOf(shape) * DTYPES[dtype].bytes;
  if (layout !== CONTIGUOUS || order === ">" || length === 0) {
    if (sizeOf(shape) > MOST_DECODED_VALUES) {
      unsupported(
        `${path} is chunked or compressed, and has over ${MOST_DECODED_VALUES} values. Save the model again from Keras.`,
      );
    }
    return hostTensor(dataset.value, shape, dtype);
  }
  const start = Number(new DataView(file).getBigUint64(properties, true));
  if (start + length > file.byteLength)
    invalid(`the file is truncated: ${path} lies past its end.`);
  const bytes = new Uint8Array(file, start, length);
  return { dtype, shape, data: arrayOfBytes(dtype, copies ? bytes.slice() : bytes) };
}

/** Loads the library, and gives the function that parses a file. */
export async function hdf5Parser(): Promise<(bytes: Uint8Array) => Hdf5> {
  const { File } = await import("jsfive");
  return (bytes) => {
    const isWhole = bytes.byteLength === bytes.buffer.byteLength;
    const file = (isWhole ? bytes : new Uint8Array(bytes)).buffer;
    const groups = new Map<string, Group>([["", new File(file)]]);
    const datasets = new Map<string, () => HostTensor>();
    // Links can form a cycle.
    const seen = new Set<number>();
    let elements = 0;
    for (const [parent, group] of groups) {
      if (seen.has(group._dataobjects.offset)) continue;
      seen.add(group._dataobjects.offset);
      for (const key of group.keys) {
        // Keras on Windows has joined names with backslashes.
        const path = (parent ? `${parent}/` : "") + key.replaceAll("\\", "/");
        const child = /^optimizer(_weights)?$/.test(path) ? null : group.get(key);
        if (child && "shape" in child) {
          elements += sizeOf(child.shape);
          datasets.set(path, () => readDataset(path, child, file, copies));
        } else if (child) groups.set(path, child);
      }
    }
    // Views would keep the optimizer's state alive, which can be twice the weights.
    const copies = 2 * 4 * elements < file.byteLength;
    return { attributes: (path) => groups.get(path)?.attrs ?? {}, datasets };
  };
}
