/**
 * Reads the FlexBuffers that hold custom ops' options. The library's reader cannot give a string's
 * bytes, fails on 64-bit offsets, and has no bound on its work.
 */

import { dataViewOf, decodeText, invalid } from "@tfn/core/internal";

/** A string is its bytes, and a bool is 0 or 1. */
export type Flexible = number | Uint8Array | readonly Flexible[] | Map<string, Flexible> | null;

const [INT, UINT, FLOAT, STRING] = [1, 2, 3, 5];
const [MAP, VECTOR, INTS, FLOATS, BLOB, BOOL] = [9, 10, 11, 13, 25, 26];
const MOST_DEPTH = 4;

const corrupt = (): never => invalid("its options are corrupt.");

export function readFlexBuffer(bytes: Uint8Array): Flexible {
  const view = dataViewOf(bytes);
  let readsLeft = 8 * bytes.length;

  function number(at: number, width: number, type = UINT): number {
    if (at < 0 || at + width > bytes.length || --readsLeft < 0) corrupt();
    if (type === FLOAT) return width === 4 ? view.getFloat32(at, true) : view.getFloat64(at, true);
    const bits = bytes
      .subarray(at, at + width)
      .reduceRight((all, byte) => (all << 8n) | BigInt(byte), 0n);
    return Number(type === INT ? BigInt.asIntN(8 * width, bits) : bits);
  }

  function keyAt(at: number, width: number): string {
    const start = at - number(at, width);
    let end = start;
    while (number(end, 1) !== 0) end++;
    return decodeText(bytes.subarray(start, end));
  }

  /** `tag` holds the type, and the width of whatever the value points to. */
  function value(at: number, outerWidth: number, tag: number, depth: number): Flexible {
    const [type, width] = [tag >> 2, 1 << (tag & 3)];
    if (type === BOOL || (type >= INT && type <= FLOAT)) return number(at, outerWidth, type);
    const isBytes = type === STRING || type === BLOB;
    if (!isBytes && (type < MAP || type > FLOATS)) return null;
    const start = at - number(at, outerWidth);
    const length = number(start - width, width);
    if (start + length > bytes.length || depth > MOST_DEPTH) corrupt();
    if (isBytes) return bytes.subarray(start, start + length);
    const items = Array.from({ length }, (_, index) => {
      const itemTag =
        type > VECTOR ? (type - INTS + INT) << 2 : number(start + length * width + index, 1);
      return value(start + index * width, width, itemTag, depth + 1);
    });
    if (type !== MAP) return items;
    const keys = start - 3 * width - number(start - 3 * width, width);
    const keyWidth = number(start - 2 * width, width);
    if (keyWidth > 8) corrupt();
    return new Map(items.map((item, index) => [keyAt(keys + index * keyWidth, keyWidth), item]));
  }

  const rootWidth = number(bytes.length - 1, 1);
  return value(bytes.length - 2 - rootWidth, rootWidth, number(bytes.length - 2, 1), 0);
}

/** A custom op's options by name. */
export class NamedOptions {
  private readonly values: ReadonlyMap<string, Flexible>;

  constructor(bytes: Uint8Array) {
    const root = readFlexBuffer(bytes);
    this.values = root instanceof Map ? root : corrupt();
  }

  number(name: string, fallback?: number): number {
    const value = this.values.get(name) ?? fallback;
    return typeof value === "number" ? value : invalid(`option ${name} must be a number.`);
  }

  numbers(name: string): number[] {
    const value = this.values.get(name);
    const isList = Array.isArray(value) && value.every((item) => typeof item === "number");
    return isList ? value : invalid(`option ${name} must be a list of numbers.`);
  }

  text(name: string): string {
    const value = this.values.get(name);
    return value instanceof Uint8Array
      ? decodeText(value)
      : invalid(`option ${name} must be text.`);
  }
}
