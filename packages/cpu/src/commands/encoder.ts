/** Writes commands as the words that schema.ts describes. */

import type { Address, Encoder, Kernel, Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { DTYPES } from "@tfn/core/internal";
import { checkWord } from "./limits.ts";
import type { Command, FieldKind, Layout } from "./schema.ts";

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

export class WordEncoder implements Encoder<Int32Array> {
  private readonly words: number[] = [];
  /** Each buffer that a command names, and where its two words are. */
  private readonly buffers: Value[] = [];
  private readonly positions: number[] = [];

  add(kernel: Kernel, given: unknown): readonly Value[] {
    const { opcode, layout } = kernel as Command;
    const fields = given as Readonly<Record<string, unknown>>;
    const { words } = this;
    const firstBuffer = this.buffers.length;
    const start = words.push(opcode, 0) - 2;
    const lists: { position: number; kind: FieldKind; items: readonly unknown[] }[] = [];
    for (const { name, kind, isList } of fieldsOf(layout)) {
      if (isList) {
        const items = fields[name] as readonly unknown[];
        lists.push({ position: words.length, kind, items });
        words.push(0, items.length);
      } else this.put(kind, fields[name]);
    }
    for (const { position, kind, items } of lists) {
      words[position] = words.length - position;
      for (const item of items) this.put(kind, item);
    }
    words[start + 1] = words.length - start;
    return this.buffers.slice(firstBuffer);
  }

  finish(locate: (buffer: Value) => Address): Int32Array {
    const words = new Int32Array(this.words);
    this.buffers.forEach((buffer, index) => {
      const { slot, byteOffset } = locate(buffer);
      checkWord(byteOffset + buffer.byteLength, "u32");
      words[this.positions[index]] = slot;
      words[this.positions[index] + 1] = byteOffset;
    });
    return words;
  }

  private put(kind: FieldKind, value: unknown): void {
    const { words } = this;
    if (typeof kind !== "string") words.push(kind.indexOf(value as string));
    else if (kind === "i32" || kind === "u32") words.push(checkWord(Number(value), kind));
    else if (kind === "dtype") words.push(DTYPES[value as DType].code);
    else if (kind === "f32") {
      float[0] = value as number;
      words.push(floatBits[0]);
    } else {
      if (value !== undefined) {
        this.buffers.push(value as Value);
        this.positions.push(words.length);
      }
      words.push(-1, 0);
    }
  }
}
