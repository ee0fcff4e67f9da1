import type { Implementations } from "../../dispatch/implementation.ts";
import type { Attrs } from "../../registry/op-def.ts";
import { forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import { integers, numbersIn, splitsIn } from "../elements.ts";
import { mapsStrings, rawOf, rawsIn, readUtf8, strings, textOp } from "./bytes.ts";

interface UnicodeAttrs {
  readonly input_encoding: string;
  readonly output_encoding: string;
  readonly errors: "strict" | "replace" | "ignore";
  readonly replacement_char: number;
  readonly replace_control_characters: boolean;
  readonly Tsplits: DType;
}

type Reader = typeof readUtf8;

const isScalarValue = (code: number): boolean =>
  code >= 0 && code <= 0x10ffff && code >> 11 !== 0x1b;

/** Reads UTF-16 or UTF-32. */
const unitReader =
  (width: number, isBigEndian: boolean): Reader =>
  (raw, at) => {
    const unitAt = (start: number): number => {
      let unit = 0;
      for (let byte = 0; byte < width; byte++) {
        unit = unit * 256 + raw.charCodeAt(start + (isBigEndian ? byte : width - 1 - byte));
      }
      return unit;
    };
    const [first, second] = [unitAt(at), unitAt(at + width)];
    if (width === 2 && first >> 10 === 0x36) {
      if (second >> 10 === 0x37) return [0x10000 + ((first & 0x3ff) << 10) + (second & 0x3ff), 4];
      if (Number.isNaN(second)) return [-1, 4];
    }
    return [isScalarValue(first) ? first : -1, width];
  };

const readLatin1: Reader = (raw, at) => [raw.charCodeAt(at), 1];

/** By ICU's loose names, in which case and punctuation do not count. */
const READERS = new Map<string, Reader>(
  Object.entries({
    utf8: readUtf8,
    utf16be: unitReader(2, true),
    utf16le: unitReader(2, false),
    utf32be: unitReader(4, true),
    utf32le: unitReader(4, false),
    ...forOps("latin1 iso88591", readLatin1),
  }),
);

const readerOf = (name: unknown): Reader | undefined =>
  READERS.get(String(name).toLowerCase().replace(/[\W_]/g, ""));

/** What stands for a malformed character: nothing, or the replacement. */
function substitute({ errors, replacement_char }: UnicodeAttrs, isMalformed = true): number[] {
  if (isMalformed && errors === "strict")
    invalid('a character is malformed, and errors is "strict".');
  return errors === "ignore" ? [] : [replacement_char];
}

/** Appends a string's code points, and where each starts. */
function decode(
  raw: string,
  attrs: UnicodeAttrs,
  codes: number[] = [],
  starts: number[] = [],
): number[] {
  const read = readerOf(attrs.input_encoding) as Reader;
  for (let at = 0; at < raw.length; ) {
    const [code, width] = read(raw, at);
    // Only transcoding counts a control character as malformed.
    const isBad = code < (attrs.replace_control_characters ? 0x20 : 0);
    for (const kept of isBad ? substitute(attrs, code < 0 || "output_encoding" in attrs) : [code]) {
      codes.push(kept);
      starts.push(at);
    }
    at += width;
  }
  return codes;
}

const bigEndian = (unit: number, width: number): string =>
  String.fromCharCode(
    ...[unit >> 24, (unit >> 16) & 255, (unit >> 8) & 255, unit & 255].slice(-width),
  );

function encode(codes: readonly number[], encoding: string): string {
  const text = codes
    .map((code) => (code >>> 0 > 0x10ffff ? "" : String.fromCodePoint(code)))
    .join("");
  if (encoding === "UTF-32-BE") {
    return text.replace(/./gsu, (point) => bigEndian(point.codePointAt(0) as number, 4));
  }
  return encoding === "UTF-8"
    ? rawOf(text)
    : text.replace(/./gs, (unit) => bigEndian(unit.charCodeAt(0), 2));
}

const canRead = (attrs: Attrs): boolean => readerOf(attrs.input_encoding) !== undefined;

const decoder = textOp<UnicodeAttrs>(([input], { attrs, outputs }) => {
  const [codes, starts]: number[][] = [[], []];
  const splits = [0, ...rawsIn(input).map((raw) => decode(raw, attrs, codes, starts).length)];
  return [splits, codes, starts]
    .slice(0, outputs.length)
    .map((values, port) => integers(values, outputs[port].dtype));
});

export const unicodeKernels: Implementations = {
  UnicodeDecode: { ...decoder, supports: canRead },
  UnicodeDecodeWithOffsets: {
    ...decoder,
    supports: (attrs) => canRead(attrs) && attrs.Tsplits === "int64",
  },
  UnicodeTranscode: {
    ...mapsStrings(
      (attrs: UnicodeAttrs) => (raw) => encode(decode(raw, attrs), attrs.output_encoding),
    ),
    supports: canRead,
  },
  UnicodeEncode: textOp<UnicodeAttrs>(([values, rowSplits], { attrs }) => {
    const codes = numbersIn(values);
    const splits = splitsIn(rowSplits, codes.length);
    const rows = splits.slice(1).map((end, row) =>
      codes.slice(splits[row], end).flatMap((code) => {
        const isNonCharacter = (code & 0xfffe) === 0xfffe || (code >= 0xfdd0 && code <= 0xfdef);
        if (isScalarValue(code) && !isNonCharacter) return code;
        return attrs.errors === "ignore" ? code : substitute(attrs);
      }),
    );
    return [strings(rows.map((row) => encode(row, attrs.output_encoding)))];
  }),
};
