/** Writes commands as the words that schema.ts describes. */

import type { Address, Encoder, Kernel, Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { DTYPES, exampleOf, isFree, type Sizing } from "@tfn/core/internal";
import { checkWord } from "./limits.ts";
import type { Command, FieldKind, Layout } from "./schema.ts";

const float = new Float32Array(1);
const floatBits = new Int32Array(float.buffer);

function bitsOf(number: number): number {
  float[0] = number;
  return floatBits[0];
}

/** A word that may depend on free sizes. */
interface Blank {
  readonly position: number;
  readonly kind: "i32" | "u32" | "f32";
  readonly size: number;
  /** For an address, the bytes after it. */
  readonly reach: number;
}

function fillIn(words: Int32Array, { position, kind, size, reach }: Blank, sizing: Sizing): void {
  const value = sizing(size);
  if (kind !== "f32") checkWord(value + sizing(reach), kind);
  words[position] = kind === "f32" ? bitsOf(value) : value;
}

type Code = (sizing: Sizing) => Int32Array;

/** Outside the class, so that it does not hold the commands' buffers, and with them the program. */
const filler =
  (fixed: Int32Array, blanks: readonly Blank[], nested: ReadonlyMap<number, Code>) =>
  (sizing: Sizing): Int32Array => {
    const words = blanks.length + nested.size > 0 ? fixed.slice() : fixed;
    for (const blank of blanks) fillIn(words, blank, sizing);
    for (const [position, code] of nested) words.set(code(sizing), position);
    return words;
  };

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

export class WordEncoder implements Encoder<Int32Array> {
  private readonly words: number[] = [];
  /** Each buffer that a command names, and where its two words are. */
  private readonly buffers: Value[] = [];
  private readonly positions: number[] = [];
  private readonly blanks: Blank[] = [];
  /** The lists that are other commands' code, by where they start. */
  private readonly nested = new Map<number, Code>();

  add(kernel: Kernel, given: unknown): readonly Value[] {
    const { opcode, layout } = kernel as Command;
    const fields = given as Readonly<Record<string, unknown>>;
    const { words } = this;
    const firstBuffer = this.buffers.length;
    const start = words.push(opcode, 0) - 2;
    const lists: { position: number; kind: FieldKind; items: readonly unknown[]; code?: Code }[] =
      [];
    for (const { name, kind, isList } of fieldsOf(layout)) {
      if (isList) {
        const list = fields[name] as readonly unknown[] | Code;
        const code = typeof list === "function" ? list : undefined;
        const items = code ? Array(code(exampleOf).length).fill(0) : (list as unknown[]);
        lists.push({ position: words.length, kind, items, code });
        words.push(0, items.length);
      } else this.put(kind, fields[name]);
    }
    for (const { position, kind, items, code } of lists) {
      if (code) this.nested.set(words.length, code);
      words[position] = words.length - position;
      for (const item of items) this.put(kind, item);
    }
    words[start + 1] = words.length - start;
    return this.buffers.slice(firstBuffer);
  }

  finish(locate: (buffer: Value) => Address): (sizing: Sizing) => Int32Array {
    const words = new Int32Array(this.words);
    for (const [index, buffer] of this.buffers.entries()) {
      const { slot, byteOffset: size } = locate(buffer);
      const position = this.positions[index] + 1;
      words[position - 1] = slot;
      const blank = { position, kind: "u32", size, reach: buffer.byteLength } as const;
      if (isFree(size) || isFree(blank.reach)) this.blanks.push(blank);
      else fillIn(words, blank, exampleOf);
    }
    return filler(words, this.blanks, this.nested);
  }

  private put(kind: FieldKind, value: unknown): void {
    const { words } = this;
    if (typeof kind !== "string") words.push(kind.indexOf(value as string));
    else if (isFree(value)) {
      this.blanks.push({
        position: words.push(0) - 1,
        kind: kind as Blank["kind"],
        size: value as number,
        reach: 0,
      });
    } else if (kind === "i32" || kind === "u32") words.push(checkWord(Number(value), kind));
    else if (kind === "dtype") words.push(DTYPES[value as DType].code);
    else if (kind === "f32") words.push(bitsOf(value as number));
    else {
      if (value !== undefined) {
        this.buffers.push(value as Value);
        this.positions.push(words.length);
      }
      words.push(-1, 0);
    }
  }
}
