/** The functions of tf.strings that give dense tensors, and are more than one op's wrapper. */
import type { DType, Tensor } from "@tfn/core";
import { op } from "@tfn/core/internal";
import { type Axes, range } from "../../../math.ts";
import { alike, type Convertible, type Functions } from "./arguments.ts";

export const STRING_FUNCTIONS: Functions = {
  "strings.join": (parts: Convertible[], separator: string) =>
    op("StringJoin", [alike(...parts)], { separator }),
  "strings.reduce_join": (x: Tensor, axis: Axes | null, keep_dims: boolean, separator: string) =>
    op("ReduceJoin", [x, axis ?? range(0, x.rank).reverse()], { keep_dims, separator }),
  "strings.length": (x: Tensor, unit: string) => op("StringLength", [x], { unit }),
  "strings.substr": (x: Tensor, start: Convertible, length: Convertible, unit: string) =>
    op("Substr", [x, ...alike(start, length)], { unit }),
  "strings.regex_full_match": (x: Tensor, pattern: string) =>
    op("StaticRegexFullMatch", [x], { pattern }),
  "strings.regex_replace": (x: Tensor, pattern: string, rewrite: string, replace_global: boolean) =>
    op("StaticRegexReplace", [x], { pattern, rewrite, replace_global }),
  "strings.to_number": (x: Tensor, out_type: DType) => op("StringToNumber", [x], { out_type }),
  "strings.to_hash_bucket": (x: Tensor, num_buckets: number) =>
    op("StringToHashBucket", [x], { num_buckets }),
};
