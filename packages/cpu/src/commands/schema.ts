/**
 * The one description of the kernels' commands. The C++ structs are generated from it, and
 * encoder.ts writes them. A command is 32-bit words:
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
import type { Kernel, Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import type { Sizing } from "@tfn/core/internal";

interface FieldTypes {
  in: Value;
  "in?": Value | undefined;
  out: Value;
  i32: number | boolean;
  u32: number;
  f32: number;
  dtype: DType;
  /** The function is a nested list's code. */
  "i32[]": readonly number[] | ((sizing: Sizing) => Int32Array);
  "f32[]": readonly number[];
  "in[]": readonly Value[];
  "out[]": readonly Value[];
}

export type FieldKind = keyof FieldTypes | readonly string[];
export type Layout = Readonly<Record<string, FieldKind>>;

export type Fields<L extends Layout> = {
  readonly [K in keyof L]: L[K] extends keyof FieldTypes ? FieldTypes[L[K]] : L[K][number];
};

export interface Command<L extends Layout = Layout> extends Kernel<Fields<L>> {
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
