/**
 * `tfn.string`: functions of string tensors, whose elements are bytes, usually UTF-8.
 *
 * @module
 */
import type { TensorLike } from "../dispatch/create.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { supplyUncommon } from "../host/uncommon.ts";
import { unary } from "../ops/apply.ts";
import type { DType } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/tensor.ts";

supplyUncommon();

/**
 * Splits each string of a vector at any byte of `delimiter`, giving a sparse matrix of the pieces.
 *
 * @example
 * tfn.string.stringSplit(["a b", "c"], " ").values; // ["a", "b", "c"]
 */
export function stringSplit(
  x: TensorLike,
  delimiter: string,
  skipEmpty = true,
): { indices: Tensor; values: Tensor; shape: Tensor } {
  const [indices, values, shape] = executeOp("StringSplit", [x, delimiter], {
    skip_empty: skipEmpty,
  });
  return { indices, values, shape };
}

/**
 * Joins runs of neighbouring tokens, in sequences that start at the offsets in `splits`.
 *
 * @example
 * tfn.string.stringNGrams(["a", "b", "c"], [0, 3], "|", [2]).nGrams; // ["a|b", "b|c"]
 */
export function stringNGrams(
  tokens: TensorLike,
  splits: TensorLike,
  separator: string,
  widths: readonly number[],
  leftPad = "",
  rightPad = "",
  padWidth = 0,
  preserveShortSequences = false,
): { nGrams: Tensor; nGramsSplits: Tensor } {
  const [nGrams, nGramsSplits] = executeOp("StringNGrams", [tokens, splits], {
    separator,
    ngram_widths: widths,
    left_pad: leftPad,
    right_pad: rightPad,
    pad_width: padWidth,
    preserve_short_sequences: preserveShortSequences,
  });
  return { nGrams, nGramsSplits };
}

/**
 * Hashes each string to an int64 below `buckets`, exactly as TensorFlow does.
 *
 * @example
 * tfn.string.stringToHashBucketFast(["Hello", "TensorFlow", "2.x"], 3); // [0, 2, 2]
 */
export const stringToHashBucketFast = (x: TensorLike, buckets: number): Tensor =>
  op("StringToHashBucketFast", [x], { num_buckets: buckets });

/**
 * Replaces matches of a pattern in RE2's syntax. `\1` in `rewrite` stands for the first group.
 *
 * @example
 * tfn.string.staticRegexReplace(["a-b-c"], "-", "+"); // ["a+b+c"]
 */
export const staticRegexReplace = (
  x: TensorLike,
  pattern: string,
  rewrite: string,
  replaceGlobal = true,
): Tensor => op("StaticRegexReplace", [x], { pattern, rewrite, replace_global: replaceGlobal });

/**
 * Whether the whole of each string matches a pattern in RE2's syntax.
 *
 * @example
 * tfn.string.regexFullMatch(["12", "1a"], "[0-9]+"); // [true, false]
 */
export const regexFullMatch = (x: TensorLike, pattern: string): Tensor =>
  op("StaticRegexFullMatch", [x], { pattern });

/**
 * Joins tensors of strings, element by element.
 *
 * @example
 * tfn.string.join([["a", "b"], ["c", "d"]], "-"); // ["a-c", "b-d"]
 */
export const join = (tensors: readonly TensorLike[], separator = ""): Tensor =>
  op("StringJoin", [tensors], { separator });

/**
 * The length of each string, in bytes or in characters.
 *
 * @example
 * tfn.string.length(["né"], "UTF8_CHAR"); // [2]
 */
export const length = (x: TensorLike, unit: "BYTE" | "UTF8_CHAR" = "BYTE"): Tensor =>
  op("StringLength", [x], { unit });

/**
 * `count` bytes or characters of each string, from `start`.
 *
 * @example
 * tfn.string.substring(["tensor"], 1, 3); // ["ens"]
 */
export const substring = (
  x: TensorLike,
  start: TensorLike,
  count: TensorLike,
  unit: "BYTE" | "UTF8_CHAR" = "BYTE",
): Tensor => op("Substr", [x, start, count], { unit });

/**
 * Lower case.
 *
 * @example
 * tfn.string.lower(["ÉA"]); // ["éa"]
 */
export const lower = (x: TensorLike): Tensor => op("StringLower", [x], { encoding: "utf-8" });

/**
 * Upper case.
 *
 * @example
 * tfn.string.upper(["éa"]); // ["ÉA"]
 */
export const upper = (x: TensorLike): Tensor => op("StringUpper", [x], { encoding: "utf-8" });

/**
 * Removes ASCII white space from both ends.
 *
 * @example
 * tfn.string.strip([" a "]); // ["a"]
 */
export const strip = (x: TensorLike): Tensor => unary("StringStrip", x);

/**
 * Parses numbers.
 *
 * @example
 * tfn.string.toNumber(["1.5"]); // [1.5]
 */
export const toNumber = (x: TensorLike, dtype: DType = "float32"): Tensor =>
  op("StringToNumber", [x], { out_type: dtype });

/**
 * Prints numbers, with `precision` digits after the point.
 *
 * @example
 * tfn.string.fromNumber([1.5], 2); // ["1.50"]
 */
export const fromNumber = (x: TensorLike, precision = -1): Tensor =>
  op("AsString", [x], { precision });
