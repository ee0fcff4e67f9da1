/**
 * The one description of the kernels' commands. The C++ structs are generated from it, and
 * `encodeCommand` writes them. A command is 32-bit words:
 *
 *     opcode, length in words, the fields in order, then the items of its lists
 *
 * | Field               | Words | Meaning                                                     |
 * | ------------------- | ----- | ----------------------------------------------------------- |
 * | `in`, `in?`, `out`  | 2     | A buffer: slot (-1 if absent) and unsigned byte offset      |
 * | `i32`, `u32`, `f32` | 1     | A number; a boolean is 0 or 1                               |
 * | `dtype`             | 1     | TensorFlow's DataType number                                |
 * | `["a", "b"]`        | 1     | An enumeration: the index of the name                       |
 * | `i32[]`, `f32[]`, `in[]`, `out[]` | 2 | Words from this field to the first item, and a count |
 *
 * A buffer that is read and written is `out`.
 */
import { DTYPES, type DType } from "@tfn/core/internal";
import { checkWord } from "../limits.ts";

interface FieldTypes<Buffer> {
  in: Buffer;
  "in?": Buffer | undefined;
  out: Buffer;
  i32: number | boolean;
  u32: number;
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

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

interface Field {
  readonly name: string;
  /** For a list, that of its items. */
  readonly kind: FieldKind;
  readonly isList: boolean;
}

const layoutFields = new Map<Layout, readonly Field[]>();

function fieldsOf(layout: Layout): readonly Field[] {
  let fields = layoutFields.get(layout);
  if (fields) return fields;
  fields = Object.entries(layout).map(([name, kind]) => {
    const isList = typeof kind === "string" && kind.endsWith("[]");
    return { name, kind: isList ? (kind.slice(0, -2) as FieldKind) : kind, isList };
  });
  layoutFields.set(layout, fields);
  return fields;
}

/** A buffer, and where its two words are. */
export interface Reference<Buffer> {
  readonly buffer: Buffer;
  readonly position: number;
}

/** Appends a command to `words`. The caller fills in the words of the buffers that it returns. */
export function encodeCommand<L extends Layout, Buffer>(
  command: Command<L>,
  fields: Fields<L, Buffer>,
  words: number[],
): Reference<Buffer>[] {
  const start = words.push(command.opcode, 0) - 2;
  const references: Reference<Buffer>[] = [];
  const put = (kind: FieldKind, value: unknown): void => {
    if (typeof kind !== "string") words.push(kind.indexOf(value as string));
    else if (kind === "i32" || kind === "u32") words.push(checkWord(Number(value), kind));
    else if (kind === "dtype") words.push(DTYPES[value as DType].code);
    else if (kind === "f32") {
      float[0] = value as number;
      words.push(floatBits[0]);
    } else {
      if (value !== undefined) references.push({ buffer: value as Buffer, position: words.length });
      words.push(-1, 0);
    }
  };
  const lists: { position: number; kind: FieldKind; items: readonly unknown[] }[] = [];
  for (const { name, kind, isList } of fieldsOf(command.layout)) {
    if (isList) {
      const items = fields[name] as readonly unknown[];
      lists.push({ position: words.length, kind, items });
      words.push(0, items.length);
    } else put(kind, fields[name]);
  }
  for (const { position, kind, items } of lists) {
    words[position] = words.length - position;
    for (const item of items) put(kind, item);
  }
  words[start + 1] = words.length - start;
  return references;
}
