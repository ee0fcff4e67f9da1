/** Splitting, joining and slicing. */

import type { Implementation, Implementations } from "../../dispatch/implementation.ts";
import type { GeometryOf } from "../../rules/rule.ts";
import type { reduceJoin } from "../../rules/text.ts";
import { invalid } from "../../support/errors.ts";
import { decodeText } from "../../tensor/host-tensor.ts";
import { broadcastStrides, type Shape, stridesOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkCount, integers, numbersIn, range, splitsIn } from "../elements.ts";
import { sparseLayout, splitsOf } from "../sparse/rows.ts";
import { bytesOfRaw, mapsStrings, rawOf, rawsIn, strings, textOp } from "./bytes.ts";

type Text = string | Uint8Array;

const isSpace = (raw: string, at: number): boolean => /[ \t-\r]/.test(raw[at]);

/** Each byte that does not continue a UTF-8 sequence starts a character. */
const charactersOf = (raw: string): string[] => raw.match(/.[\x80-\xbf]*/gs) ?? [];

/** The offset of each element of `shape`, in row-major order, under other strides. */
const offsetsOf = (shape: Shape, strides: readonly number[]): number[] =>
  shape.reduce<number[]>(
    (offsets, size, axis) =>
      offsets.flatMap((offset) => range(size).map((at) => offset + at * strides[axis])),
    [0],
  );

function sparseTokens(rows: readonly string[][]): Tensor[] {
  const [indices, shape] = sparseLayout(rows.map(({ length }) => length));
  return [indices, strings(rows.flat()), shape];
}

function splitOnAny(raw: string, delimiters: string): string[] {
  if (!raw || !delimiters) return [...raw];
  return [...delimiters].reduce(
    (parts, delimiter) => parts.flatMap((part) => part.split(delimiter)),
    [raw],
  );
}

/** Python's `str.split`, but whatever follows the last allowed split is a token even if empty. */
function splitLikePython(raw: string, separator: string, most: number): string[] {
  if (most === 0) return [raw];
  if (separator) {
    const parts = raw.split(separator);
    return most < 0 || parts.length <= most
      ? parts
      : [...parts.slice(0, most), parts.slice(most).join(separator)];
  }
  const words = [...raw.matchAll(/[^ \t-\r]+/g)];
  const tokens = words.map(([word]) => word);
  if (most < 0 || words.length < most) return tokens;
  return [...tokens.slice(0, most), raw.slice(words[most]?.index ?? raw.length)];
}

const changesCase = (letters: RegExp, change: (text: string) => string): Implementation =>
  mapsStrings(({ encoding }: { encoding: Text }) =>
    encoding === ""
      ? (raw) => raw.replace(letters, change)
      : // TensorFlow hands ICU a C string, which ends at the first zero.
        (raw) => rawOf(change(decodeText(bytesOfRaw(raw.split("\0", 1)[0])))),
  );

function substring(raw: string, position: number, length: number, isUtf8: boolean): string {
  const units = isUtf8 ? charactersOf(raw) : raw;
  if (Math.abs(position) > units.length || (isUtf8 && position < 0 && length < 0)) {
    invalid(`position ${position} and length ${length} do not fit a string of ${units.length}.`);
  }
  const start = position < 0 ? position + units.length : position;
  const part = units.slice(start, length < 0 && !isUtf8 ? undefined : start + Math.max(length, 0));
  return typeof part === "string" ? part : part.join("");
}

interface NGramAttrs {
  readonly separator: Text;
  readonly ngram_widths: readonly number[];
  readonly left_pad: Text;
  readonly right_pad: Text;
  readonly pad_width: number;
  readonly preserve_short_sequences: boolean;
}

function nGrams(tokens: readonly string[], attrs: NGramAttrs): string[] {
  const { pad_width } = attrs;
  const [separator, left, right] = [attrs.separator, attrs.left_pad, attrs.right_pad].map(rawOf);
  const ofWidth = (width: number): string[] => {
    const pads = range(pad_width < 0 ? width - 1 : Math.min(pad_width, width - 1));
    const padded = [...pads.map(() => left), ...tokens, ...pads.map(() => right)];
    const count = Math.max(0, padded.length - width + 1);
    checkCount(count * width);
    return range(count).map((start) => padded.slice(start, start + width).join(separator));
  };
  const grams = attrs.ngram_widths.flatMap(ofWidth);
  if (grams.length > 0 || tokens.length === 0 || !attrs.preserve_short_sequences) return grams;
  if (pad_width < 0) invalid("pad_width must be 0 or more, to preserve a short sequence.");
  return ofWidth(tokens.length + 2 * pad_width);
}

export const stringKernels: Implementations = {
  StringSplit: textOp<{ skip_empty: boolean }>(([input, delimiter], { attrs }) => {
    const delimiters = [...new Set(rawsIn(delimiter)[0])].join("");
    const rows = rawsIn(input).map((raw) => splitOnAny(raw, delimiters));
    return sparseTokens(attrs.skip_empty ? rows.map((tokens) => tokens.filter(Boolean)) : rows);
  }),
  StringSplitV2: textOp<{ maxsplit: number }>(([input, separator], { attrs }) => {
    const [between] = rawsIn(separator);
    return sparseTokens(rawsIn(input).map((raw) => splitLikePython(raw, between, attrs.maxsplit)));
  }),
  StringJoin: textOp<{ separator: Text }>((inputs, { attrs, outputs: [{ shape, size }] }) => {
    const [columns, separator] = [inputs.map(rawsIn), rawOf(attrs.separator)];
    const join = (at: number): string => columns.map((raws) => raws[at] ?? raws[0]).join(separator);
    return [strings(range(size).map(join), shape)];
  }),
  ReduceJoin: textOp<{ separator: Text }, GeometryOf<typeof reduceJoin>>(([input], call) => {
    const [raws, separator, strides] = [
      rawsIn(input),
      rawOf(call.attrs.separator),
      stridesOf(input.shape),
    ];
    const along = (axes: number[]): number[] =>
      offsetsOf(
        axes.map((axis) => input.shape[axis]),
        axes.map((axis) => strides[axis]),
      );
    const steps = along(call.geometry.joined);
    const joined = along(call.geometry.kept).map((start) =>
      steps.map((step) => raws[start + step]).join(separator),
    );
    return [strings(joined, call.outputs[0].shape)];
  }),
  StringLower: changesCase(/[A-Z]+/g, (text) => text.toLowerCase()),
  StringUpper: changesCase(/[a-z]+/g, (text) => text.toUpperCase()),
  StringStrip: mapsStrings(() => (raw) => {
    let [start, end] = [0, raw.length];
    while (start < end && isSpace(raw, start)) start++;
    while (start < end && isSpace(raw, end - 1)) end--;
    return raw.slice(start, end);
  }),
  StringLength: textOp<{ unit: string }>(([input], { attrs }) => {
    const lengthOf = (raw: string): number =>
      (attrs.unit === "BYTE" ? raw : raw.replace(/[\x80-\xbf]/g, "")).length;
    return [integers(rawsIn(input).map(lengthOf), "int32", input.shape)];
  }),
  Substr: textOp<{ unit: string }>(([input, position, length], { attrs, outputs: [{ shape }] }) => {
    const [raws, positions, lengths] = [rawsIn(input), numbersIn(position), numbersIn(length)];
    const [ofInput, ofPosition] = [input, position].map((tensor) =>
      offsetsOf(shape, broadcastStrides(tensor.shape, shape)),
    );
    const parts = ofPosition.map((at, index) =>
      substring(raws[ofInput[index]], positions[at], lengths[at], attrs.unit !== "BYTE"),
    );
    return [strings(parts, shape)];
  }),
  StringNGrams: textOp<NGramAttrs>(([data, dataSplits], { attrs }) => {
    const tokens = rawsIn(data);
    const splits = splitsIn(dataSplits, tokens.length);
    const rows = splits
      .slice(1)
      .map((end, row) => (data.size ? nGrams(tokens.slice(splits[row], end), attrs) : []));
    return [
      strings(rows.flat()),
      integers(splitsOf(rows.map(({ length }) => length)), dataSplits.dtype),
    ];
  }),
};
