/** What InitializeTableFromTextFileV2 would put in a table, from the file's bytes. */

import type { DType } from "@tfn/core";
import {
  type Attrs,
  bytesOfRaw,
  decodeText,
  type HostTensor,
  hostTensor,
  invalid,
  isInteger,
  keyOfBytes,
} from "@tfn/core/internal";

const WHOLE_LINE = -2;
const LINE_NUMBER = -1;

function parseField(text: string, dtype: DType, line: number): Uint8Array | number | bigint {
  if (dtype === "string") return bytesOfRaw(text);
  const isValid = isInteger(dtype)
    ? /^\s*[+-]?\d+\s*$/.test(text)
    : !Number.isNaN(Number(text || "x"));
  if (!isValid) {
    const shown = JSON.stringify(decodeText(bytesOfRaw(text)));
    invalid(`line ${line + 1} has ${shown} where a ${dtype} should be.`);
  }
  return isInteger(dtype) ? BigInt(text) : Number(text);
}

export function readTextTable(
  bytes: Uint8Array,
  attrs: Attrs,
  table: Attrs,
): [keys: HostTensor, values: HostTensor] {
  // One character for each byte: a vocabulary need not be UTF-8.
  const lines = keyOfBytes(bytes).replaceAll("\r", "").split("\n");
  if (lines.at(-1) === "") lines.pop();
  const size = attrs.vocab_size === -1 ? lines.length : (attrs.vocab_size as number);
  if (lines.length < size)
    invalid(`the model expects ${size} lines, but there are ${lines.length}.`);
  lines.length = size;
  const blank = lines.indexOf("");
  if (blank >= 0) invalid(`line ${blank + 1} is empty.`);

  const column = (index: number, dtype: DType): HostTensor => {
    const values = lines.map((line, number) => {
      if (index === LINE_NUMBER) return number + (attrs.offset as number);
      const text = index === WHOLE_LINE ? line : line.split(`${attrs.delimiter}`)[index];
      return parseField(
        text ??
          invalid(
            `line ${number + 1} has no column ${index}, counting from 0 between ${JSON.stringify(attrs.delimiter)}.`,
          ),
        dtype,
        number,
      );
    });
    return hostTensor(values, [size], dtype);
  };
  return [
    column(attrs.key_index as number, table.key_dtype as DType),
    column(attrs.value_index as number, table.value_dtype as DType),
  ];
}
