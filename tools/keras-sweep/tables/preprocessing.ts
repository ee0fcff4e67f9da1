/** Layers for text, categories, numbers and audio. */
import { alike, each, quoted, type Row, type Rows, SEQUENCE } from "./row.ts";

const WORDS = 'given([["a", "b", "zebra", ""], ["é", "a", "a", "?"], ["c", "[UNK]", "x", "b"]])';
const NUMBERS = 'given([[12, 36, 7, 0], [-5, 12, 12, -1], [2**40, 99, 42, -8]], "int64")';
const TEXTS = 'given([["The cat, the hat!"], ["ÉTÉ  a\\tb cat été"], [""]])';
const WORD_COLUMN = 'given([["a"], ["zebra"], ["c"]])';
const IDS = "integers(4)";

const COUNTING_MODES = quoted("one_hot multi_hot count");
const MULTI_HOT = { output_mode: '"multi_hot"' };
const IDF_WEIGHTS = "[0.3, 0.5, 0.7, 1.1]";
const SPARSE = each(["True"], { with: MULTI_HOT });

function lookup(inputs: string, vocabulary: string, column: string) {
  const adapting = { with: { vocabulary: "None" }, prepare: `layer.adapt(${vocabulary} * 2)` };
  return {
    inputs,
    with: { vocabulary },
    options: {
      dtype: quoted("int32 float32"),
      max_tokens: ["9", { value: "4", ...adapting }],
      num_oov_indices: ["3", { value: "2", with: MULTI_HOT }],
      vocabulary: [
        `np.array(${vocabulary})`,
        `tf.constant(${vocabulary})`,
        { value: "None", ...adapting },
      ],
      idf_weights: each([IDF_WEIGHTS], { with: { output_mode: '"tf_idf"' } }),
      invert: each(["True"], { inputs: 'integers(4, high=7, dtype="int64")', isLast: true }),
      output_mode: [
        ...COUNTING_MODES,
        { value: '"one_hot"', inputs: column },
        { value: '"tf_idf"', ...adapting },
      ],
      sparse: SPARSE,
      pad_to_max_tokens: each(["True"], { with: { ...MULTI_HOT, max_tokens: "9" } }),
      salt: each(["7", "[2**60 + 1, 5]"], { with: { num_oov_indices: "3" } }),
    },
  } satisfies Row;
}

const stringLookup = lookup(WORDS, '["a", "b", "c", "é"]', WORD_COLUMN);
const integerLookup = lookup(NUMBERS, "[12, 36, -5, 2**40]", 'given([[12], [7], [36]], "int64")');
const SET_FOR_STRINGS = { none: "the class sets it for its base class" };
const ADAPT_TEXT = 'layer.adapt(["the cat sat", "The hat, the cat", "a b été"])';
const adaptingText = { with: { vocabulary: "None" }, prepare: ADAPT_TEXT };
const SIGNAL = "features(64)";

export const PREPROCESSING_LAYERS: Rows = {
  StringLookup: {
    ...stringLookup,
    options: {
      ...stringLookup.options,
      vocabulary: [
        ...stringLookup.options.vocabulary,
        '[b"a", b"b", "é".encode()]',
        '["<html>", "a", "b"]',
        { value: "None", prepare: 'layer.adapt(["<html>", "<html>", "a", " b "])' },
      ],
      mask_token: ['""', { value: '"a?"', with: MULTI_HOT }],
      oov_token: ['"?"', { value: '"?"', inputs: IDS, with: { invert: "True" }, isLast: true }],
      encoding: quoted("latin-1"),
      vocabulary_dtype: SET_FOR_STRINGS,
      oov_method: SET_FOR_STRINGS,
    },
  },
  IntegerLookup: {
    ...integerLookup,
    options: {
      ...integerLookup.options,
      vocabulary: [
        ...integerLookup.options.vocabulary,
        { value: "[2**60 + 1, 3]", inputs: 'given([[2**60], [2**60 + 1], [3]], "int64")' },
      ],
      mask_token: ["0", { value: "0", with: MULTI_HOT }],
      oov_token: ["99", { value: "99", inputs: IDS, with: { invert: "True" } }],
      vocabulary_dtype: each(quoted("int32"), { inputs: IDS, with: { vocabulary: "[3, 1]" } }),
      oov_method: each(quoted("farmhash"), { with: { num_oov_indices: "3" } }),
      salt: each(["7", "[2**60 + 1, 5]"], {
        with: { num_oov_indices: "3", oov_method: '"farmhash"' },
      }),
    },
    uses: { "int32 input": { inputs: "integers(4, low=10, high=14)" } },
  },
  TextVectorization: {
    inputs: TEXTS,
    with: { vocabulary: '["the", "cat", "été", "the cat"]' },
    options: {
      dtype: quoted("string"),
      max_tokens: ["9", { value: "4", ...adaptingText }],
      standardize: [...quoted("lower strip_punctuation"), "None"],
      split: ['"character"', "None"],
      ngrams: ["2", "(2, 3)"],
      output_mode: [...COUNTING_MODES, { value: '"tf_idf"', ...adaptingText }],
      output_sequence_length: ["2", "7"],
      pad_to_max_tokens: each(["True"], { with: { ...MULTI_HOT, max_tokens: "9" } }),
      vocabulary: [
        '[b"the", b"cat"]',
        'tf.constant(["the", "cat"])',
        'np.array(["the", "cat"])',
        { value: "None", prepare: ADAPT_TEXT },
      ],
      idf_weights: each([IDF_WEIGHTS], { with: { output_mode: '"tf_idf"' } }),
      sparse: SPARSE,
      ragged: ["True"],
      encoding: quoted("latin-1"),
    },
    uses: { "a vector of texts": { inputs: 'given(["the cat", "a", "Cat. Hat"])' } },
  },
  Hashing: {
    inputs: WORDS,
    with: { num_bins: "7" },
    options: {
      dtype: quoted("int32 float32"),
      num_bins: ["2**40"],
      mask_value: ['""', { value: "12", inputs: NUMBERS }],
      salt: ["7", "[7, 11]", "[2**60 + 1, 2**62 + 3]"],
      output_mode: [...COUNTING_MODES, { value: '"one_hot"', inputs: WORD_COLUMN }],
      sparse: SPARSE,
    },
    uses: { integers: { inputs: NUMBERS }, floats: { inputs: "floats(4)" } },
  },
  HashedCrossing: {
    inputs: `[${WORD_COLUMN}, integers(1)]`,
    with: { num_bins: "7" },
    options: {
      dtype: quoted("int32 float32"),
      num_bins: [],
      output_mode: quoted("one_hot"),
      sparse: each(["True"], { with: { output_mode: '"one_hot"' } }),
    },
    uses: { vectors: { inputs: "[integers(), integers()]" } },
  },
  CategoryEncoding: {
    inputs: IDS,
    with: { num_tokens: "6" },
    options: {
      dtype: quoted("float64 mixed_float16 int32"),
      num_tokens: [],
      output_mode: [...COUNTING_MODES, { value: '"one_hot"', inputs: "integers(1)" }],
      sparse: ["True"],
    },
    call: {
      count_weights: [{ value: "features(4)", with: { output_mode: '"count"' } }],
    },
    uses: { vector: { inputs: "integers()" }, floats: { inputs: 'integers(4, dtype="float32")' } },
  },
  Discretization: {
    inputs: "floats(4)",
    with: { bin_boundaries: "[-1.0, 0.1, 0.7]" },
    options: {
      dtype: quoted("int32 float64"),
      bin_boundaries: ["[]"],
      num_bins: each(["3"], {
        with: { bin_boundaries: "None" },
        prepare:
          "layer.adapt(tf.data.Dataset.from_tensors(tf.constant(rng.normal(size=(20, 4)), 'float32')))",
      }),
      epsilon: ["0.1"],
      output_mode: [...COUNTING_MODES, { value: '"one_hot"', inputs: "floats(1)" }],
      sparse: SPARSE,
    },
    uses: { integers: { inputs: "integers(4, low=-2, high=2)" } },
  },
  ...alike("DynamicLookup DynamicEmbedding", {
    unsaved: "Keras 2 cannot save it as .h5, nor reload it from .keras",
  }),
  PreprocessingLayer: { unsaved: "it is a base class" },

  Normalization: {
    inputs: SEQUENCE,
    prepare: "layer.adapt(rng.normal(1, 2, (9, 4, 5)))",
    options: {
      axis: ["None", "1", "(1, 2)"],
      mean: each(["0.3"], { with: { variance: "2.0" }, prepare: "" }),
      variance: each(["[1, 2, 3, 4, 0]"], { with: { mean: "rng.normal(size=5)" }, prepare: "" }),
      invert: ["True"],
    },
    uses: { integers: { inputs: "integers(4, 5)" }, "not adapted": { prepare: "" } },
  },
  Rescaling: {
    inputs: SEQUENCE,
    with: { scale: "0.3" },
    options: {
      scale: ["[1, 2, 3, 4, 5]", "np.arange(5.0)"],
      offset: ["-1.0", "[1, 2, 3, 4, 5]"],
    },
    uses: { bytes: { inputs: 'integers(4, 5, high=256, dtype="uint8")' } },
  },
  Pipeline: {
    inputs: SEQUENCE,
    with: { layers: "[layers.Rescaling(0.3), layers.Dense(2)]" },
    options: { layers: ["[layers.Dropout(0.4)]", "[layers.GlobalAveragePooling1D()]"] },
    call: { mask: ["mask(4)"] },
  },

  MelSpectrogram: {
    inputs: SIGNAL,
    with: { fft_length: "32", sequence_stride: "8", num_mel_bins: "4" },
    options: {
      fft_length: ["30"],
      sequence_stride: ["5"],
      sequence_length: ["20", "21"],
      window: ['"hamming"', "None"],
      sampling_rate: ["8000"],
      num_mel_bins: [],
      min_freq: ["900.0"],
      max_freq: ["5000.0"],
      power_to_db: ["False"],
      top_db: ["5.0"],
      mag_exp: ["1.0"],
      min_power: ["40.0"],
      ref_power: ["3.0"],
    },
  },
  STFTSpectrogram: {
    inputs: "features(24, 2)",
    with: { frame_length: "8" },
    options: {
      mode: quoted("magnitude psd real imag angle stft"),
      frame_length: ["6"],
      frame_step: ["3"],
      fft_length: ["16"],
      window: [...quoted("hamming"), "None"],
      periodic: ["True"],
      scaling: ['"spectrum"', "None", { value: '"spectrum"', with: { mode: '"psd"' } }],
      padding: ['"same"', { value: '"same"', with: { frame_step: "3" } }],
      expand_dims: ["True"],
      data_format: [
        { value: '"channels_first"', inputs: "features(2, 24)" },
        { value: '"channels_first"', inputs: "features(2, 24)", with: { expand_dims: "True" } },
      ],
    },
  },
};
