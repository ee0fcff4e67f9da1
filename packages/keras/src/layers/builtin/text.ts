import {
  cast,
  concat,
  type DType,
  executeOp,
  gather,
  reshape,
  squeeze,
  type Tensor,
  TfnError,
} from "@tfn/core";
import { invalid, isFloat, isSymbolic, op, withDataSizes } from "@tfn/core/internal";
import { builtin } from "../define.ts";
import type { Behavior } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { assumeShape, range } from "../math.ts";
import { type ConfigOf, oneOf, optional, orNone, type PerAxis } from "../options.ts";
import {
  countRows,
  denseOutputs,
  dtypeByWriter,
  encode,
  ownDtype,
  type Salt,
  withCastBehind,
} from "./encoding.ts";
import {
  type Indexing,
  type Token,
  Vocabulary,
  type VocabularyConfig,
  vocabularyOptions,
} from "./vocabulary.ts";

const lookupOptions = {
  ...vocabularyOptions,
  numOovIndices: 1,
  invert: false,
  outputMode: oneOf("int", "one_hot", "multi_hot", "count", "tf_idf"),
  salt: optional<Salt>(),
};

const traits = {
  casts: "nothing",
  learned: (config: VocabularyConfig) => config.vocabulary,
} as const;

/** A file's tokens are text already, so their `encoding` is spent. */
const HARMLESS = [...denseOutputs.harmless, "encoding", "hasInputVocabulary"];

function outputDtype(layer: Layer<VocabularyConfig>): DType {
  const { outputMode } = layer.config;
  if (outputMode === "tf_idf") return "float32";
  const own = ownDtype(layer, outputMode);
  // Early versions wrote the dtype of IntegerLookup's input, which Keras 2 still allows for.
  const isInputs = layer.className === "IntegerLookup" && outputMode !== "int" && own === "int64";
  return dtypeByWriter(layer, isInputs ? "float32" : own, "int64");
}

const lookingUp = (
  dtype: Indexing["dtype"],
): Behavior<VocabularyConfig & Omit<Indexing, "dtype">> => ({
  ...traits,
  file: {
    harmless: HARMLESS,
    rewrite: withCastBehind,
    assumed: { vocabularyDtype: dtype, ...(dtype === "string" && { oovMethod: "floormod" }) },
  },
  build(layer) {
    const { config, resources } = layer;
    const vocabulary = new Vocabulary(config, { ...config, dtype });
    resources.push(vocabulary);
    return ([x]) => {
      const found = assumeShape(vocabulary.lookUp(x), x.shape);
      if (config.invert) return found;
      const { outputMode } = config;
      return vocabulary.weigh(encode(found, outputMode, vocabulary.depth, outputDtype(layer)));
    };
  },
  tokens: (config, withSpecial) => new Vocabulary(config, { ...config, dtype }).tokens(withSpecial),
  adapt: ({ config }) =>
    new Vocabulary(config, { ...config, dtype }).adapter((data) => {
      if ((data.dtype === "string") !== (dtype === "string"))
        invalid(`adapts to ${dtype}, but got ${data.dtype}.`);
      if (isFloat(data.dtype) && !(data.dataSync() as Float32Array).every(Number.isInteger))
        invalid(
          "adapts to whole numbers, but the data hold NaN or a fraction. Give gaps a number of their own.",
        );
      const tokens = [...(dtype === "string" ? data : cast(data, "int64")).dataSync()] as Token[];
      const length = data.rank > 1 ? data.size / data.shape[0] : 1;
      return range(0, tokens.length / length).map((row) =>
        tokens.slice(row * length, (row + 1) * length),
      );
    }),
});

/** Turns strings into ids, or with `invert` back. Give a `vocabulary`, or call `adapt`. */
export const stringLookup = builtin(
  "StringLookup",
  { ...lookupOptions, maskToken: optional<string>(), oovToken: "[UNK]" },
  lookingUp("string"),
);

/**
 * Turns integers into consecutive ids, or with `invert` back. Give a `vocabulary`, or call `adapt`.
 */
export const integerLookup = builtin(
  "IntegerLookup",
  {
    ...lookupOptions,
    maskToken: optional<number | bigint>(),
    oovToken: -1 as number | bigint,
    oovMethod: oneOf("floormod", "farmhash"),
  },
  lookingUp("int64"),
);

const textOptions = {
  ...vocabularyOptions,
  standardize: orNone(oneOf("lower_and_strip_punctuation", "lower", "strip_punctuation")),
  split: orNone(oneOf("whitespace", "character")),
  ngrams: optional<PerAxis>(),
  outputMode: oneOf("int", "multi_hot", "count", "tf_idf"),
  outputSequenceLength: optional<number>(),
};
type TextConfig = ConfigOf<typeof textOptions>;

const ASCII_PUNCTUATION = "[!-/:-@\\[-`{-~]";

/** Every text's tokens in one list, and where each text's start. */
type Ragged = [tokens: Tensor, starts: Tensor];

function splitTexts(texts: Tensor, how: TextConfig["split"]): Ragged {
  const upTo = (end: Tensor, step: Tensor | number = 1): Tensor =>
    cast(op("Range", [0, op("AddV2", [end, 1]), step]), "int64");
  if (how === null) {
    return [op("Reshape", [texts, [-1]]), upTo(op("Size", [texts]), texts.shape[1] ?? 1)];
  }
  if (texts.rank > 1 && texts.shape[1] !== 1) invalid("takes one text for each sample.");
  const flat = texts.rank > 1 ? squeeze(texts, 1) : texts;
  if (how === "character") {
    const [starts, codes] = executeOp("UnicodeDecode", [flat], { input_encoding: "UTF-8" });
    return [
      op("UnicodeEncode", [codes, upTo(op("Size", [codes]))], { output_encoding: "UTF-8" }),
      starts,
    ];
  }
  const [places, tokens] = executeOp("StringSplitV2", [flat, ""]);
  const rows = cast(gather(places, 0, 1), "int32");
  const lengths = op("Bincount", [rows, flat.shape[0], []], { T: "int64" });
  return [
    tokens,
    concat(
      [cast(op("Range", [0, 1, 1], { Tidx: "int32" }), "int64"), op("Cumsum", [lengths, 0])],
      0,
    ),
  ];
}

function tokenize(x: Tensor, { standardize, split, ngrams }: TextConfig): Ragged {
  const lowered = standardize?.includes("lower") ? op("StringLower", [x]) : x;
  const clean = standardize?.includes("strip")
    ? op("StaticRegexReplace", [lowered], { pattern: ASCII_PUNCTUATION, rewrite: "" })
    : lowered;
  const ragged = splitTexts(assumeShape(clean, x.shape), split);
  if (ngrams === null) return ragged;
  return executeOp("StringNGrams", ragged, {
    separator: " ",
    ngram_widths: typeof ngrams === "number" ? range(1, ngrams + 1) : ngrams,
    left_pad: "",
    right_pad: "",
    pad_width: 0,
    preserve_short_sequences: false,
  }) as Ragged;
}

const isUnchangedInShape = (config: TextConfig): boolean =>
  config.outputMode === "int" &&
  [config.split, config.ngrams, config.outputSequenceLength].every((option) => option === null);

const TEXT_INDEXING: Indexing = {
  dtype: "string",
  maskToken: "",
  oovToken: "[UNK]",
  numOovIndices: 1,
};

/** Cleans and splits texts, and gives token ids or counts. Give a `vocabulary`, or call `adapt`. */
export const textVectorization = builtin("TextVectorization", textOptions, {
  ...traits,
  ranks: [1, 2],
  runsEagerly: (config) =>
    config.outputMode === "int" &&
    config.outputSequenceLength === null &&
    !isUnchangedInShape(config),
  file: {
    harmless: HARMLESS,
    assumed: { ragged: false },
    rewrite: withCastBehind,
    write({ config, inputShapes }) {
      // Keras 3 does not see that texts which are not split keep their number.
      const length = inputShapes?.[0][1] ?? -1;
      const keepsLength = isUnchangedInShape(config) && length > 0;
      return keepsLength ? { ...config, outputSequenceLength: length } : config;
    },
  },
  build(layer) {
    const { config, resources } = layer;
    const vocabulary = new Vocabulary(config, TEXT_INDEXING);
    resources.push(vocabulary);
    return ([x]) => {
      const { outputMode, outputSequenceLength: length } = config;
      const [batch] = x.shape;
      const [tokens, starts] = tokenize(x, config);
      const padded = (width: number, padding: number): Tensor =>
        op("RaggedTensorToTensor", [[-1, width], vocabulary.lookUp(tokens), padding, [starts]], {
          row_partition_types: ["ROW_SPLITS"],
        });
      if (outputMode !== "int") {
        const { depth } = vocabulary;
        const counts = assumeShape(
          countRows(padded(-1, depth), depth, outputMode === "multi_hot"),
          [batch, depth],
        );
        return vocabulary.weigh(cast(counts, outputDtype(layer)));
      }
      const rows = padded(length ?? -1, 0);
      if (isUnchangedInShape(config)) return assumeShape(reshape(rows, x.shape), x.shape);
      if (length !== null || !isSymbolic(rows)) return assumeShape(rows, [batch, length ?? -1]);
      const sized = withDataSizes(rows, [batch, -1]);
      if (sized) return sized;
      throw new TfnError(
        "TRACING",
        "its output's length depends on the text. Give it an outputSequenceLength, or call it outside jit.",
      );
    };
  },
  tokens: (config, withSpecial) => new Vocabulary(config, TEXT_INDEXING).tokens(withSpecial),
  adapt: ({ config }) =>
    new Vocabulary(config, TEXT_INDEXING).adapter((data) => {
      const [tokens, starts] = tokenize(data, config).map((part) => part.dataSync());
      return range(1, starts.length).map(
        (row) => tokens.slice(Number(starts[row - 1]), Number(starts[row])) as string[],
      );
    }),
});
