/** Core, activation, merging, normalisation, regularisation and reshaping layers. */
import {
  alike,
  each,
  only,
  quoted,
  type Row,
  type Rows,
  ranked,
  SEQUENCE,
  SPATIAL,
  tuple,
} from "./row.ts";

const IDS = "integers(4)";
const CUBE = "features(4, 2, 6)";
const PAIR = `[${SEQUENCE}, ${SEQUENCE}]`;

const embedding = {
  inputs: IDS,
  with: { input_dim: "6", output_dim: "5" },
  options: {
    input_dim: [],
    output_dim: [],
    mask_zero: [{ value: "True", prepare: "expect_masks()" }],
    weights: ["[rng.normal(size=(6, 5))]"],
    input_length: ["4"],
    sparse: [{ value: "True", isLast: true }],
    tie_weights: ["False", { value: "False", inputs: SEQUENCE, calledWith: { reverse: "True" } }],
    reverse_dtype: each(quoted("float64"), { inputs: SEQUENCE, calledWith: { reverse: "True" } }),
    logit_soft_cap: each(["0.5"], { inputs: SEQUENCE, calledWith: { reverse: "True" } }),
  },
  call: { reverse: [{ value: "True", inputs: SEQUENCE }] },
  hidden: { use_one_hot_matmul: only(2, "True") },
  uses: { "float ids": { inputs: 'integers(4, dtype="float32")' } },
} satisfies Row;

const merging: Row = {
  inputs: PAIR,
  uses: {
    broadcast: { inputs: `[${SEQUENCE}, features(1, 5)]` },
    "lower rank": { inputs: `[${SEQUENCE}, features(5)]` },
    "three inputs": { inputs: `[${SEQUENCE}, ${SEQUENCE}, ${SEQUENCE}]` },
    "one input masked": { inputs: `[${SEQUENCE}, masked_features(4, 5)]` },
    integers: { inputs: `[${IDS}, ${IDS}]` },
  },
};

const batchNormalization: Row = {
  inputs: SEQUENCE,
  options: {
    axis: ["1", { value: "[1, 2]", only: 2 }, { value: "1", inputs: CUBE }],
    momentum: ["0.6"],
    scale: ["False"],
    synchronized: ["True"],
    renorm: ["True"],
    renorm_clipping: each(['{"rmax": 1.1, "rmin": 0.9, "dmax": 0.1}'], {
      with: { renorm: "True" },
    }),
    renorm_momentum: each(["0.6"], { with: { renorm: "True" } }),
    fused: each(["True", "False"], { inputs: CUBE }),
    virtual_batch_size: ["1"],
    adjustment: ["lambda shape: (tf.fill(shape[-1:], 2.0), tf.ones(shape[-1:]))"],
  },
  call: { mask: ["mask(4)"] },
  uses: { images: { inputs: CUBE }, vectors: { inputs: "features(5)" } },
};

const dropout = (inputs: string): Row => ({
  inputs,
  with: { rate: "0.4" },
  options: { rate: ["0.0"], noise_shape: ["(None, 1, 5)", "(1, 4, 1)"] },
});

const BORDERS = ["(1, 0)", "(0, 2)", "(2, 1)"];
const borders = (rank: number): string[] =>
  rank === 1 ? ["2", "(0, 2)"] : ["1", tuple(rank, 1, 0, 2), tuple(rank, ...BORDERS)];

/** Keras 2's loader does not find some of its own classes. */
const REGISTER_IN_KERAS_2 = `if keras.__name__ == "tf_keras":
    keras.utils.get_custom_objects()[type(layer).__name__] = type(layer)`;

const NEEDS_FRAMEWORK = { unsaved: "it wraps a model of another framework" };

export const CORE_LAYERS: Rows = {
  Dense: {
    inputs: SEQUENCE,
    with: { units: "2" },
    options: { units: [], dtype: quoted("float64 float16 bfloat16 mixed_float16 mixed_bfloat16") },
    uses: { integers: { inputs: IDS } },
  },
  EinsumDense: {
    inputs: SEQUENCE,
    with: { equation: '"abc,cde->abde"', output_shape: "(4, 2, 6)" },
    options: {
      equation: [
        { value: '"...x,xy->...y"', with: { output_shape: "2", bias_axes: '"y"' } },
        { value: '"abc,bcd->ad"', with: { output_shape: "2" } },
        { value: '"ab...,bc->ac..."', with: { output_shape: "2", bias_axes: '"c"' } },
      ],
      output_shape: ["(None, 2, 6)"],
      bias_axes: quoted("e de bd"),
      bias_regularizer: each(["regularizers.L2(0.1)"], { with: { bias_axes: '"e"' } }),
      bias_constraint: each(["constraints.NonNeg()"], { with: { bias_axes: '"e"' } }),
      gptq_unpacked_column_size: ["4"],
    },
  },
  Embedding: embedding,
  ReversibleEmbedding: { ...embedding, hidden: {} },
  Masking: {
    inputs: "integers(4, 1, high=2, dtype='float32')",
    prepare: "expect_masks()",
    options: { mask_value: ["1.0"] },
  },
  Identity: {
    inputs: SEQUENCE,
    options: { autocast: ["False"] },
    uses: { list: { inputs: PAIR }, integers: { inputs: IDS } },
  },
  Lambda: {
    inputs: SEQUENCE,
    with: { function: "lambda x, by=2: x * by" },
    options: {
      function: ["activations.tanh"],
      output_shape: ["(4, 5)"],
      mask: ["lambda x, mask: mask"],
      arguments: ['{"by": 3}'],
    },
    call: { mask: ["mask(4)"] },
  },
  RandomFourierFeatures: {
    inputs: "features(5)",
    with: { output_dim: "4" },
    prepare: REGISTER_IN_KERAS_2,
    options: { output_dim: [], kernel_initializer: quoted("laplacian"), scale: ["2.0"] },
  },
  InputLayer: { unsaved: "it is never called; generators/inputs.ts has its options" },
  ...alike("Layer Wrapper AbstractRNNCell", { unsaved: "it is a base class" }),
  ...alike("JaxLayer FlaxLayer TorchModuleWrapper", NEEDS_FRAMEWORK),
  TFSMLayer: { unsaved: "its file holds only the path of a SavedModel" },
  DenseFeatures: {
    inputs: '{"a": floats(2, name="a")}',
    with: { feature_columns: '[tf.feature_column.numeric_column("a", (2,))]' },
    options: {
      feature_columns: [],
      partitioner: { none: "it splits variables between servers, and no file holds it" },
      expected_column_type: { none: "the class sets it for its base class" },
    },
    call: { cols_to_output_tensors: { none: "it is a dictionary for the call to fill" } },
  },

  Activation: {
    inputs: SEQUENCE,
    with: { activation: '"tanh"' },
    options: { dtype: quoted("float64 mixed_float16") },
    uses: {
      "integer dtype": { with: { activation: '"relu"', dtype: '"int32"' } },
      "integer dtype and input": { inputs: IDS, with: { activation: '"relu"', dtype: '"int32"' } },
      integers: { inputs: IDS, with: { activation: '"relu"' } },
    },
  },
  ELU: { inputs: SEQUENCE, options: { alpha: ["0.4"] } },
  LeakyReLU: { inputs: SEQUENCE, options: { alpha: ["0.1"], negative_slope: ["0.1"] } },
  PReLU: { inputs: CUBE, options: { shared_axes: ["1", "[1, 2]"] } },
  ReLU: {
    inputs: SEQUENCE,
    options: {
      max_value: ["0.5", "6.0"],
      negative_slope: ["0.2"],
      threshold: ["0.3", { value: "0.3", with: { max_value: "0.9", negative_slope: "0.2" } }],
    },
  },
  Softmax: {
    inputs: SEQUENCE,
    options: { axis: ["1", "[1, 2]"] },
    call: { mask: [{ value: "mask(4, 5)", isLast: true }] },
  },
  ThresholdedReLU: { inputs: SEQUENCE, options: { theta: ["0.2"] } },

  ...alike("Add Subtract Multiply Average Maximum Minimum", merging),
  Concatenate: {
    inputs: PAIR,
    options: { axis: ["1", { value: "1", inputs: `[masked_features(2, 5), ${SEQUENCE}]` }] },
    uses: {
      "one input masked": { inputs: `[${SEQUENCE}, masked_features(4, 2)]` },
      integers: { inputs: `[${IDS}, ${IDS}]` },
    },
  },
  Dot: {
    inputs: PAIR,
    with: { axes: "2" },
    options: {
      axes: [
        "1",
        { value: "(1, 2)", inputs: `[${SEQUENCE}, features(2, 4)]` },
        { value: "-1", inputs: "[features(5), features(5)]" },
        { value: "-1", inputs: `[${SEQUENCE}, features(5)]` },
      ],
      normalize: ["True"],
    },
  },

  BatchNormalization: batchNormalization,
  SyncBatchNormalization: batchNormalization,
  GroupNormalization: {
    inputs: CUBE,
    with: { groups: "2" },
    options: { groups: ["1", "-1"], axis: ["1"], scale: ["False"] },
    call: { mask: ["mask(4, 2, 6)"] },
  },
  LayerNormalization: {
    inputs: SEQUENCE,
    options: { axis: ["1", "[1, 2]", { value: "[1, 3]", inputs: CUBE }], scale: ["False"] },
    hidden: { rms_scaling: only(3, "True") },
  },
  RMSNormalization: {
    inputs: SEQUENCE,
    options: { axis: ["1", "[1, 2]", { value: "1", inputs: "features(4, 4)" }] },
  },
  UnitNormalization: { inputs: SEQUENCE, options: { axis: ["1", "[1, 2]"] } },
  SpectralNormalization: {
    inputs: SEQUENCE,
    with: { layer: "layers.Dense(2)" },
    prepare: REGISTER_IN_KERAS_2,
    options: {
      layer: ["layers.Conv1D(2, 2)", { value: "layers.Embedding(6, 2)", inputs: IDS }],
      power_iterations: ["3"],
    },
  },

  ...alike("Dropout AlphaDropout GaussianDropout", dropout(SEQUENCE)),
  ...ranked("SpatialDropout#D", (rank) => ({
    ...dropout(SPATIAL[rank]),
    options: { rate: ["0.0"], noise_shape: [tuple(rank + 2, 1, 1, 1, 1, 1)] },
  })),
  GaussianNoise: { inputs: SEQUENCE, with: { stddev: "0.5" }, options: { stddev: ["0.0"] } },
  ActivityRegularization: { inputs: SEQUENCE, options: { l1: ["0.1"], l2: ["0.1"] } },

  Flatten: { inputs: CUBE, uses: { scalars: { inputs: "floats()" }, integers: { inputs: IDS } } },
  Reshape: {
    inputs: SEQUENCE,
    with: { target_shape: "(2, 10)" },
    options: { target_shape: ["(-1, 2, 2)"] },
    uses: { integers: { inputs: "integers(4, 5)" } },
  },
  Permute: {
    inputs: SEQUENCE,
    with: { dims: "(2, 1)" },
    options: { dims: [{ value: "(3, 1, 2)", inputs: CUBE }] },
  },
  RepeatVector: { inputs: "features(5)", with: { n: "2" }, options: { n: [] } },
  ...ranked("Cropping#D", (rank) => ({
    inputs: SPATIAL[rank],
    options: {
      cropping: borders(rank),
      data_format: each(quoted("channels_first"), {
        with: { cropping: tuple(rank, "(1, 0)", "(0, 2)", "(0, 1)") },
      }),
    },
  })),
  ...ranked("ZeroPadding#D", (rank) => ({
    inputs: SPATIAL[rank],
    options: { padding: borders(rank) },
  })),
  ...ranked("UpSampling#D", (rank) => ({
    inputs: SPATIAL[rank],
    options: {
      size: [rank === 1 ? "3" : tuple(rank, 1, 3, 2)],
      interpolation: [
        ...quoted("bilinear bicubic lanczos3 lanczos5"),
        ...only(2, ...quoted("area gaussian mitchellcubic")),
      ],
    },
  })),
};
