import { type AnyCase, type Case, type Draw, type Generator, type Input, ints } from "../case.ts";
import { drawSplits, INVALID, longs, text, times } from "./host/helpers.ts";

const encode = (value: string) => [...new TextEncoder().encode(value)];
const WELL_FORMED = [..."abAZ09_ ,,.\t\n", "", "  ", "ab", "é", "É", "ß", "Σ", "日", "🙂"].map(
  encode,
);
const MALFORMED = [
  [0],
  [1],
  [0x80],
  [0xff],
  [0xc3],
  [0xe2, 0x82],
  [0xed, 0xa0, 0x80],
  [0xf4, 0x90],
  [0xd8, 0],
  [0xdc, 0],
];

function drawBytes(draw: Draw, most = 8, pieces = [...WELL_FORMED, ...MALFORMED]): Uint8Array {
  return Uint8Array.from(times(draw.int(0, most), () => draw.pick(pieces)).flat());
}

function drawText(
  draw: Draw,
  shape = times(draw.int(0, 2), () => draw.int(0, 3)),
  pieces?: number[][],
): Input {
  const size = shape.reduce((total, extent) => total * extent, 1);
  return text(
    times(size, () => drawBytes(draw, 8, pieces)),
    shape,
  );
}

const SENTENCES = text(["  The quick,, brown fox ", "", "naïve café,日本語", "\t", "ΟΔΟΣ Straße"]);
const GRID = text([
  ["a", "bc", ""],
  ["déf", "g", "hi"],
]);
// Every length at which one of the hashes changes its way.
const EVERY_LENGTH = text(
  times(200, (length) => Uint8Array.from(times(length, (at) => (at * 151 + length) & 255))),
);
const NGRAMS = {
  separator: " ",
  left_pad: "<",
  right_pad: ">",
  pad_width: 0,
  preserve_short_sequences: false,
};
const UTF8 = { input_encoding: "UTF-8" };
const BROKEN = text([Uint8Array.of(97, 0xe2, 0x82, 98, 0xff, 1), "é🙂", ""]);

const on = (op: string, inputs: Case["inputs"], ...variants: Case["attrs"][]): Case[] =>
  (variants.length > 0 ? variants : [{}]).map((attrs) => ({ op, inputs, attrs }));
const refused = (op: string, inputs: Case["inputs"], attrs = {}): Case => ({
  op,
  inputs,
  attrs,
  error: INVALID,
  dtypes: ["float32"],
});

export const cases: AnyCase[] = [
  ...["", " ", ", "].flatMap((separator) => [
    ...on("StringSplit", [SENTENCES, text(separator)], {}, { skip_empty: false }),
    ...on("StringSplitV2", [SENTENCES, text(separator)], {}, { maxsplit: 1 }),
  ]),
  refused("StringSplitV2", [GRID, text("")]),
  ...on("StringJoin", [[GRID, text("-"), GRID]], { separator: "→" }),
  refused("StringJoin", [[GRID, SENTENCES]]),
  ...[[0], [-1], [0, 1], [1, 0], []].flatMap((axes) =>
    on("ReduceJoin", [GRID, ints(axes)], { separator: "+" }, { keep_dims: true }),
  ),
  refused("ReduceJoin", [GRID, ints([0, 0])]),
  ...["StringLower", "StringUpper"].flatMap((op) => on(op, [SENTENCES], {}, { encoding: "utf-8" })),
  ...on("StringStrip", [SENTENCES]),
  ...on("StringLength", [SENTENCES], {}, { unit: "UTF8_CHAR" }),
  ...on(
    "Substr",
    [text(["naïve", "日本語です"]), { values: [[1], [-2]] }, { values: [[3], [9]] }],
    {},
    { unit: "UTF8_CHAR" },
  ),
  refused("Substr", [GRID, ints(1), ints(1)]),
  ...on(
    "StringNGrams",
    [text([..."abcdef"]), { values: [0, 4, 4, 5, 6] }],
    { ...NGRAMS, ngram_widths: [1, 2] },
    { ...NGRAMS, ngram_widths: [3], pad_width: -1 },
    { ...NGRAMS, ngram_widths: [5], pad_width: 1, preserve_short_sequences: true },
  ),
  refused("StringNGrams", [text(["a"]), longs([0, 2])], { ...NGRAMS, ngram_widths: [1] }),

  ...on("StringToNumber", [text(["12", " 7 ", "+3", "0042"])], { out_type: "$T" }),
  ...on(
    "StringToNumber",
    [text(["-1.5e3", ".5", "5.", "inf", "-Infinity", "NaN", "1e99", "-0", "0x1F", "0x1.8p-2"])],
    {},
    { out_type: "float64" },
  ),
  ...on("StringToNumber", [text(["9007199254740993", "-9223372036854775808"])], {
    out_type: "int64",
  }),
  ...["", "1 2", "1e", "abc"].map((bad) => refused("StringToNumber", [text(bad)])),
  ...["1.0", "2147483648"].map((bad) =>
    refused("StringToNumber", [text(bad)], { out_type: "int32" }),
  ),
  ...on("AsString", [{ shape: [12], special: true }], {}, { width: 12 }),
  ...on(
    "AsString",
    [
      {
        dtype: "float64",
        values: [0.5, 1.5, 2.5, -0.125, 9.9999999, 1e22, 1e-7, 123456789, 0, -0, 5e-324],
      },
    ],
    { precision: 0 },
    { precision: 2, width: 9, fill: "0" },
    { scientific: true },
    { shortest: true },
    { shortest: true, precision: 17 },
  ),
  refused("AsString", [ints([1])], { precision: 2 }),
  ...on("StringFormat", [[{ shape: [2, 8], special: true }, { shape: [] }]], {
    template: "x: %s, y: %s.",
  }),
  ...on("StringFormat", [[{ dtype: "int32", shape: [3, 3, 3] }, text(['"a"\n', "é"])]], {
    template: "{} {}",
    placeholder: "{}",
    summarize: 1,
  }),
  refused("StringFormat", [[ints(1)]], { template: "%s %s" }),

  ...["StringToHashBucket", "StringToHashBucketFast"].flatMap((op) =>
    on(op, [EVERY_LENGTH], { num_buckets: 1000 }, { num_buckets: 2n ** 63n - 1n }),
  ),
  ...on("StringToHashBucketStrong", [EVERY_LENGTH], {
    num_buckets: 2n ** 63n - 1n,
    key: [98765, -(2n ** 62n)],
  }),
  ...[[3, 5], [4], [0, 2]].flatMap((shape) => on("Fingerprint", [{ shape }, text("farmhash64")])),
  ...on("EncodeBase64", [EVERY_LENGTH], {}, { pad: true }),
  ...on("DecodeBase64", [text(["", "YQ", "YQ==", "YWI=", "-_-_"])]),
  ...["Y", "a+b/", "YQ="].map((bad) => refused("DecodeBase64", [text(bad)])),
  ...on(
    "DecodeRaw",
    [text(["0123456789abcdef", "fedcba98765432\0\0"])],
    { out_type: "$T" },
    { out_type: "$T", little_endian: false },
  ),
  refused("DecodeRaw", [text(["ab", "abc"])], { out_type: "uint8" }),
  refused("DecodeRaw", [text("abc")], { out_type: "int16" }),
  ...on("DecodePaddedRaw", [text(["01234567", "0123456789abcdef", ""]), ints(16)], {
    out_type: "$T",
  }),

  ...["UnicodeDecode", "UnicodeDecodeWithOffsets"].flatMap((op) =>
    on(
      op,
      [BROKEN],
      { ...UTF8, Tsplits: "$T" },
      { ...UTF8, errors: "ignore", replace_control_characters: true },
    ),
  ),
  refused("UnicodeDecode", [BROKEN], { ...UTF8, errors: "strict" }),
  ...["UTF-8", "UTF-16-BE", "UTF-32-BE"].flatMap((output_encoding) => [
    ...on("UnicodeTranscode", [BROKEN], { ...UTF8, output_encoding }),
    ...on("UnicodeEncode", [ints([72, 0x1f642, 0xd800, 0xe9]), { values: [0, 3, 3, 4] }], {
      output_encoding,
    }),
  ]),
];

const drawErrors = (draw: Draw) => ({
  errors: draw.pick(["replace", "ignore", "strict"]),
  replacement_char: draw.pick([65533, 63]),
});
const OUTPUT_ENCODINGS = ["UTF-8", "UTF-16-BE", "UTF-32-BE"];

export const generators: Generator[] = [
  (draw) => ({
    op: "StringSplit",
    inputs: [drawText(draw, [draw.int(0, 3)]), text(drawBytes(draw, 2))],
    attrs: { skip_empty: draw.bool() },
  }),
  (draw) => ({
    op: "StringSplitV2",
    inputs: [drawText(draw, [draw.int(0, 3)]), text(drawBytes(draw, 1))],
    attrs: { maxsplit: draw.int(-1, 3) },
  }),
  (draw) => ({
    op: "ReduceJoin",
    inputs: [
      drawText(
        draw,
        times(draw.int(0, 3), () => draw.int(0, 3)),
      ),
      ints(times(draw.int(0, 2), () => draw.int(-2, 2))),
    ],
    attrs: { keep_dims: draw.bool(), separator: draw.pick(["", "+"]) },
  }),
  (draw) => {
    const [op, attrs] = draw.pick<[string, Case["attrs"]]>([
      ["StringLower", { encoding: draw.pick(["", "utf-8"]) }],
      ["StringUpper", { encoding: draw.pick(["", "utf-8"]) }],
      ["StringStrip", {}],
      ["StringLength", { unit: "UTF8_CHAR" }],
      ["EncodeBase64", { pad: draw.bool() }],
      ["StringToHashBucketFast", { num_buckets: draw.int(1, 1 << 30) }],
      ["DecodeRaw", { out_type: "$T", little_endian: draw.bool() }],
    ]);
    return { op, attrs, inputs: [drawText(draw)] };
  },
  (draw) => {
    const shape = times(draw.int(0, 2), () => draw.int(1, 2));
    return {
      op: "Substr",
      inputs: [
        drawText(draw, undefined, WELL_FORMED),
        { shape, range: [-3, 3] },
        { shape, range: [-1, 5] },
      ],
      attrs: { unit: draw.pick(["BYTE", "UTF8_CHAR"]) },
    };
  },
  (draw) => {
    const splits = drawSplits(draw, draw.int(0, 3));
    const ngram_widths = times(draw.int(0, 2), () => draw.int(1, 5));
    return {
      op: "StringNGrams",
      inputs: [text(undefined, [splits.at(-1)!]), { values: splits }],
      attrs: {
        ...NGRAMS,
        ngram_widths,
        pad_width: draw.int(-1, 2),
        preserve_short_sequences: draw.bool(),
      },
    };
  },
  (draw) => ({
    op: "StringToNumber",
    inputs: [
      text(
        times(draw.int(1, 5), () =>
          draw.pick([..."0123456789-+.e ", "inf", "nan", "0x", "99999"]),
        ).join(""),
      ),
    ],
    attrs: { out_type: "$T" },
  }),
  (draw) => ({
    op: "DecodeBase64",
    inputs: [text(times(draw.int(0, 9), () => draw.pick([..."AQgw09-_=+"])).join(""))],
  }),
  (draw) => {
    const most = 10 ** draw.int(-6, 12);
    const style = draw.pick([
      {},
      { precision: draw.int(0, 20) },
      { scientific: true },
      { shortest: true },
    ]);
    return {
      op: "AsString",
      inputs: [{ shape: [4], range: [-most, most], special: true }],
      attrs: { ...style, width: draw.pick([-1, 3, 14]), fill: draw.pick(["", "0", " ", "+", "-"]) },
    };
  },
  (draw) => ({
    op: "StringFormat",
    inputs: [[{ shape: times(draw.int(0, 3), () => draw.int(0, 5)), special: true }]],
    attrs: { summarize: draw.int(-1, 3) },
  }),
  (draw) => {
    const op = draw.pick(["UnicodeDecodeWithOffsets", "UnicodeTranscode"]);
    const attrs = {
      ...drawErrors(draw),
      input_encoding: draw.pick([
        "UTF-8",
        "utf8",
        "UTF-16-BE",
        "UTF-16-LE",
        "UTF-32-BE",
        "ISO-8859-1",
      ]),
      replace_control_characters: draw.bool(),
      output_encoding: op === "UnicodeTranscode" ? draw.pick(OUTPUT_ENCODINGS) : undefined,
    };
    return { op, attrs, inputs: [drawText(draw)] };
  },
  (draw) => {
    const splits = drawSplits(draw, draw.int(0, 2));
    const codes = times(splits.at(-1)!, () =>
      draw.pick([65, 0, 0xe9, 0x1f642, 0xd800, 0xdc00, 0xfffe, 0xfdd0, 0x110000, -1]),
    );
    return {
      op: "UnicodeEncode",
      inputs: [ints(codes), { values: splits }],
      attrs: { ...drawErrors(draw), output_encoding: draw.pick(OUTPUT_ENCODINGS) },
    };
  },
];
