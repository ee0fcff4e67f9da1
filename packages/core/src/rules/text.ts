import type { Attrs } from "../registry/op-def.ts";
import { plus } from "../sizes/arithmetic.ts";
import { invalid, TfnError, unsupported } from "../support/errors.ts";
import { DTYPES, type DType, isComplex, isFloat, isObject } from "../tensor/dtype.ts";
import { decodeText } from "../tensor/host-tensor.ts";
import { broadcastShapes, formatShape, normalizeAxis, sameShape } from "../tensor/shape.ts";
import { checkRanks, ranked } from "./ranks.ts";
import {
  forOps,
  type Inferred,
  numbersOf,
  type Operand,
  type Rule,
  type Rules,
  rule,
  scalarOf,
} from "./rule.ts";

/** The limit on a printed number's width and precision. */
const MOST_DIGITS = 4096;

/** One output, shaped like the first input. */
const mapped = (check?: (inputs: readonly Operand[], attrs: Attrs) => void): Rule =>
  rule((inputs, attrs: Attrs) => {
    check?.(inputs, attrs);
    return { shapes: [inputs[0].shape] };
  });

export const reduceJoin = rule(
  ([{ shape }, indices], { keep_dims }: Attrs) => {
    // The axis that is listed first varies fastest.
    const joined = numbersOf(indices)
      .map((axis) => normalizeAxis(axis, shape.length))
      .reverse();
    if (new Set(joined).size < joined.length) invalid(`the axes [${numbersOf(indices)}] repeat.`);
    const kept = [...shape.keys()].filter((axis) => !joined.includes(axis));
    const reduced = keep_dims
      ? shape.map((size, axis) => (kept.includes(axis) ? size : 1))
      : kept.map((axis) => shape[axis]);
    return { shapes: [reduced], joined, kept };
  },
  { values: [1] },
);

function checkNumberFormat(_: unknown, attrs: Attrs): void {
  const { T, precision, width, scientific, shortest, fill } = attrs as Attrs & {
    T: DType;
    precision: number;
    width: number;
  };
  if (!isFloat(T) && !isComplex(T) && (scientific || shortest || precision >= 0)) {
    invalid(`scientific, shortest and precision are for floats, not ${T}.`);
  }
  if (scientific && shortest) invalid("scientific and shortest exclude each other.");
  if (!/^[ +\-0#]?$/.test(String(fill))) invalid(`fill is "${fill}", but must be one of " +-0#".`);
  if (Math.max(precision, width) > MOST_DIGITS) {
    throw new TfnError("RESOURCE_EXHAUSTED", `width and precision may be at most ${MOST_DIGITS}.`);
  }
}

function checkReplacement({ replacement_char }: Attrs): void {
  const code = replacement_char as number;
  if (code < 0 || code > 0x10ffff) invalid(`replacement_char ${code} is not a code point.`);
}

function decodedShapes([{ size }]: readonly Operand[], attrs: Attrs): Inferred {
  checkReplacement(attrs);
  return { shapes: [[plus(size, 1)], [-1], [-1]] };
}

export const textRules: Rules = {
  ...forOps(
    `StringStrip StringLength StringToNumber StringToHashBucket StringToHashBucketFast EncodeBase64
    DecodeBase64 StaticRegexReplace StaticRegexFullMatch`,
    mapped(),
  ),
  RegexReplace: mapped((inputs) => checkRanks("input pattern:0 rewrite:0", inputs)),
  RegexFullMatch: mapped((inputs) => checkRanks("input pattern:0", inputs)),
  ...forOps(
    "StringLower StringUpper",
    mapped((_, { encoding }) => {
      if (encoding !== "" && encoding !== "utf-8")
        invalid(`encoding is ${encoding}, but must be "" or "utf-8".`);
    }),
  ),
  StringToHashBucketStrong: mapped((_, { key }) => {
    if ((key as number[]).length !== 2) invalid(`key must be two integers, but is [${key}].`);
  }),
  AsString: mapped(checkNumberFormat),
  ...forOps("StringSplit StringSplitV2", ranked("input:1 separator:0", [-1, 2], [-1], [2])),
  StringJoin: rule((inputs) => {
    const [first = [], ...rest] = inputs.map(({ shape }) => shape).filter(({ length }) => length);
    const odd = rest.find((shape) => !sameShape(shape, first));
    if (odd)
      invalid(
        `inputs must be scalars or of one shape, not ${formatShape(first)} and ${formatShape(odd)}.`,
      );
    return { shapes: [first] };
  }),
  ReduceJoin: reduceJoin,
  Substr: rule(([input, position, length]) => {
    if (!sameShape(position.shape, length.shape)) {
      invalid(`pos is ${formatShape(position.shape)}, but len is ${formatShape(length.shape)}.`);
    }
    const shape = broadcastShapes(input.shape, position.shape);
    if (position.shape.length > 0 && !sameShape(input.shape, position.shape) && shape.length > 2) {
      unsupported(`pos broadcasts only up to rank 2, not to ${formatShape(shape)}.`);
    }
    return { shapes: [shape] };
  }),
  StringNGrams: rule((inputs, { ngram_widths }: Attrs) => {
    checkRanks("data:1 data_splits:1", inputs);
    if ((ngram_widths as number[]).some((width) => width < 1))
      invalid(`ngram_widths [${ngram_widths}] must be positive.`);
    return { shapes: [[-1], inputs[1].shape] };
  }),
  StringFormat: rule(({ length }, { template, placeholder }: Attrs) => {
    const count = Math.max(String(template).split(String(placeholder)).length - 1, 0);
    if (count !== length) invalid(`the template has ${count} placeholders, for ${length} inputs.`);
    return { shapes: [[]] };
  }),
  Fingerprint: rule(
    (inputs) => {
      checkRanks("data:1- method:0", inputs);
      const [{ dtype, shape }, { host }] = inputs;
      const method = decodeText((host as Uint8Array[])[0]);
      if (method !== "farmhash64") invalid(`method is ${method}, but must be farmhash64.`);
      if (isObject(dtype) && dtype !== "string") invalid(`a ${dtype} has no bytes to hash.`);
      return { shapes: [[shape[0], 8]] };
    },
    { values: [1] },
  ),
  DecodeRaw: rule(([{ shape }]) => ({ shapes: [[...shape, -1]] })),
  DecodePaddedRaw: rule(
    ([{ shape }, fixedLength], { out_type }: { out_type: DType }) => {
      const length = scalarOf("fixed_length", fixedLength);
      const count = length / DTYPES[out_type].bytes;
      if (count <= 0 || count % 1)
        invalid(`fixed_length ${length} holds no whole number of ${out_type} values.`);
      return { shapes: [[...shape, count]] };
    },
    { values: [1] },
  ),
  UnicodeDecode: rule(decodedShapes),
  UnicodeDecodeWithOffsets: rule((inputs, attrs: Attrs) => {
    // libtensorflow aborts.
    if (attrs.Tsplits === "int32") unsupported("Tsplits must be int64.");
    return decodedShapes(inputs, attrs);
  }),
  UnicodeTranscode: mapped((_, attrs) => checkReplacement(attrs)),
  UnicodeEncode: rule((inputs, attrs: Attrs) => {
    checkRanks("input_values:1 input_splits:1", inputs);
    checkReplacement(attrs);
    if (inputs[1].size === 0) invalid("input_splits is empty.");
    return { shapes: [[inputs[1].size - 1]] };
  }),
};
