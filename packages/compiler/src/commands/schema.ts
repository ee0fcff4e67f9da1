/**
 * The one description of the kernels' commands. The C++ structs are generated from it, and
 * `encodeCommand` writes them. A command is 32-bit words:
 *
 *     opcode, length in words, the fields in order, then the items of its lists
 *
 * | Field               | Words | Meaning                                                     |
 * | ------------------- | ----- | ----------------------------------------------------------- |
 * | `in`, `in?`, `out`  | 2     | A buffer: slot (-1 if absent) and unsigned byte offset      |
 * | `i32`, `f32`        | 1     | A number; a boolean is 0 or 1                               |
 * | `dtype`             | 1     | TensorFlow's DataType number                                |
 * | `["a", "b"]`        | 1     | An enumeration: the index of the name                       |
 * | `i32[]`, `f32[]`, `in[]`, `out[]` | 2 | Words from this field to the first item, and a count |
 *
 * A buffer that is read and written is `out`.
 */
import { DTYPES, type DType } from "@tfn/core/internal";

interface FieldTypes<Buffer> {
  in: Buffer;
  "in?": Buffer | undefined;
  out: Buffer;
  i32: number | boolean;
  f32: number;
  dtype: DType;
  "i32[]": readonly number[];
  "f32[]": readonly number[];
  "in[]": readonly Buffer[];
  "out[]": readonly Buffer[];
}

export type FieldKind = keyof FieldTypes<unknown> | readonly string[];
export type Layout = Readonly<Record<string, FieldKind>>;

export type Fields<L extends Layout, Buffer> = {
  readonly [K in keyof L]: L[K] extends keyof FieldTypes<Buffer>
    ? FieldTypes<Buffer>[L[K]]
    : L[K][number];
};

export interface Command<L extends Layout = Layout> {
  readonly name: string;
  readonly layout: L;
  /** A hash of name and layout, so kernels built from another schema refuse the command. */
  readonly opcode: number;
}

export function defineCommand<const L extends Layout>(name: string, layout: L): Command<L> {
  let opcode = 0;
  for (const character of name + JSON.stringify(layout)) {
    opcode = (Math.imul(opcode, 31) + character.charCodeAt(0)) & 0x7fffffff;
  }
  return { name, layout, opcode };
}

const floatBits = (value: number): number =>
  new Int32Array(Float32Array.of(value).buffer)[0] as number;

/** `locate` gives a buffer's slot and byte offset. */
export function encodeCommand<L extends Layout, Buffer>(
  command: Command<L>,
  fields: Fields<L, Buffer>,
  locate: (buffer: Buffer) => readonly [number, number],
): number[] {
  const words = [command.opcode, 0];
  const put = (kind: FieldKind, value: unknown): void => {
    if (typeof kind !== "string") words.push(kind.indexOf(value as string));
    else if (kind === "i32") words.push(Number(value));
    else if (kind === "f32") words.push(floatBits(value as number));
    else if (kind === "dtype") words.push(DTYPES[value as DType].code);
    else words.push(...(value === undefined ? [-1, 0] : locate(value as Buffer)));
  };
  const lists: [position: number, kind: FieldKind, items: readonly unknown[]][] = [];
  for (const [name, kind] of Object.entries(command.layout)) {
    if (typeof kind === "string" && kind.endsWith("[]")) {
      const items = fields[name] as readonly unknown[];
      lists.push([words.length, kind.slice(0, -2) as FieldKind, items]);
      words.push(0, items.length);
    } else put(kind, fields[name]);
  }
  for (const [position, kind, items] of lists) {
    words[position] = words.length - position;
    for (const item of items) put(kind, item);
  }
  words[1] = words.length;
  return words;
}
