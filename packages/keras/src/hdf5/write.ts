/**
 * Writes an HDF5 file of groups and contiguous arrays, in the format's oldest forms. libhdf5 would
 * copy the weights three times on the caller's thread, and could not hold a gigabyte of them.
 */
import type { DType, TypedArray } from "@tfn/core";
import {
  bytesOfArray,
  DTYPES,
  encodeText,
  type HostTensor,
  unsupported,
  type Work,
} from "@tfn/core/internal";
import { MESSAGE, PLAIN_START } from "./format.ts";

type Group = Map<string, Group | HostTensor>;
type Message = readonly [type: number, body: readonly number[]];

const SUPERBLOCK_BYTES = 96;
const ALIGNMENT = 8;
const MOST_MESSAGES = 0xffff;
const NO_ADDRESS: readonly number[] = new Array(8).fill(0xff);

/** Little-endian. */
const integer = (bytes: number, value: number): number[] =>
  Array.from({ length: bytes }, (_, at) => Math.floor(value / 256 ** at) % 256);
const zeros = (count: number): number[] => integer(count, 0);
const paddingAfter = (length: number): number => -length & (ALIGNMENT - 1);

const [INTEGER_CLASS, FLOAT_CLASS, IS_SIGNED, IMPLIES_LEADING_ONE] = [0x10, 0x11, 0x08, 0x20];
const EXPONENT_BITS: Readonly<Partial<Record<DType, number>>> = {
  float16: 5,
  float32: 8,
  float64: 11,
};

function datatype(dtype: DType): number[] {
  const { bytes } = DTYPES[dtype];
  const bits = 8 * bytes;
  const extent = [...integer(4, bytes), ...zeros(2), ...integer(2, bits)];
  if (/^u?int/.test(dtype))
    return [INTEGER_CLASS, dtype[0] === "u" ? 0 : IS_SIGNED, 0, 0, ...extent];
  const exponent =
    EXPONENT_BITS[dtype] ?? unsupported(`A .keras file cannot hold ${dtype} weights.`);
  const [sign, mantissa, bias] = [bits - 1, bits - 1 - exponent, 2 ** (exponent - 1) - 1];
  const fields = [mantissa, exponent, 0, mantissa, ...integer(4, bias)];
  return [FLOAT_CLASS, IMPLIES_LEADING_ONE, sign, 0, ...extent, ...fields];
}

function link(name: string, address: number): Message {
  const text = encodeText(name);
  const [version, hasCharsetAndLongName, utf8] = [1, 0x11, 1];
  const head = [version, hasCharsetAndLongName, utf8, ...integer(2, text.length)];
  return [MESSAGE.link, [...head, ...text, ...integer(8, address)]];
}

/** Each object follows those that it points to, so every address is known when it is written. */
class Writer {
  readonly parts: Uint8Array[] = [];
  end = SUPERBLOCK_BYTES;

  *addGroup(group: Group): Work<number> {
    const messages: Message[] = [
      [MESSAGE.linkInfo, [0, 0, ...NO_ADDRESS, ...NO_ADDRESS]],
      [MESSAGE.groupInfo, [0, 0]],
    ];
    for (const [name, child] of group) {
      const address = child instanceof Map ? yield* this.addGroup(child) : this.addDataset(child);
      messages.push(link(name, address));
      yield;
    }
    if (messages.length > MOST_MESSAGES)
      unsupported(`A .keras file cannot hold ${group.size} layers in one list.`);
    return this.addObject(messages);
  }

  private addDataset({ dtype, shape, data }: HostTensor): number {
    const type = datatype(dtype);
    const bytes = bytesOfArray(data as TypedArray);
    const address = bytes.length > 0 ? integer(8, this.append(bytes)) : NO_ADDRESS;
    const [layoutVersion, contiguous] = [3, 1];
    return this.addObject([
      [MESSAGE.dataspace, [1, shape.length, ...zeros(6), ...shape.flatMap((n) => integer(8, n))]],
      [MESSAGE.datatype, type],
      // Version 2: allocated late, filled if a value is set, and none is.
      [MESSAGE.fillValue, [2, 2, 2, 0]],
      [MESSAGE.layout, [layoutVersion, contiguous, ...address, ...integer(8, bytes.length)]],
    ]);
  }

  private addObject(messages: readonly Message[]): number {
    const body = messages.flatMap(([type, bytes]) => {
      const padded = [...bytes, ...zeros(paddingAfter(bytes.length))];
      return [...integer(2, type), ...integer(2, padded.length), ...zeros(4), ...padded];
    });
    const [version, references] = [integer(2, 1), integer(4, 1)];
    const head = [...version, ...integer(2, messages.length), ...references];
    return this.append(
      Uint8Array.from([...head, ...integer(4, body.length), ...zeros(4), ...body]),
    );
  }

  private append(bytes: Uint8Array): number {
    const address = this.end;
    const padding = paddingAfter(bytes.length);
    this.parts.push(bytes);
    if (padding > 0) this.parts.push(new Uint8Array(padding));
    this.end += bytes.length + padding;
    return address;
  }
}

function superblock(root: number, end: number): Uint8Array {
  const [addressBytes, leafWidth, branchWidth] = [8, integer(2, 4), integer(2, 16)];
  return Uint8Array.from([
    ...Array.from(PLAIN_START, (letter) => letter.charCodeAt(0)),
    ...[...zeros(4), addressBytes, addressBytes, 0, ...leafWidth, ...branchWidth, ...zeros(4)],
    // The base, the free space, the end of the file, and the driver's information.
    ...[...zeros(8), ...NO_ADDRESS, ...integer(8, end), ...NO_ADDRESS],
    ...[...zeros(8), ...integer(8, root), ...zeros(24)],
  ]);
}

/** Takes arrays by their paths. The file's parts include the arrays themselves, with no copy. */
export function* encodeHdf5(datasets: ReadonlyMap<string, HostTensor>): Work<Uint8Array[]> {
  const root: Group = new Map();
  for (const [path, value] of datasets) {
    const names = path.split("/");
    let group = root;
    for (const name of names.slice(0, -1)) {
      if (!group.has(name)) group.set(name, new Map());
      group = group.get(name) as Group;
    }
    group.set(names[names.length - 1], value);
  }
  const writer = new Writer();
  const address = yield* writer.addGroup(root);
  return [superblock(address, writer.end), ...writer.parts];
}
