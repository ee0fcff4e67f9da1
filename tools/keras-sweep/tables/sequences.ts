/** Recurrent layers, their cells and wrappers, and attention. */
import { alike, each, only, quoted, type Row, type Rows, ranked, SEQUENCE } from "./row.ts";
import { windowOptions } from "./spatial.ts";

const MASKED = "masked_features(4, 5)";
const STATE = "features(2)";
const TWO_STATES = `[${STATE}, ${STATE}]`;
const SEQUENCES = { return_sequences: "True" };
const NO_CELL_TAKES_THEM = { none: "no built-in cell takes constants" };

function recurrent(state: string, sizes = "4, 5") {
  const masked = `masked_features(${sizes})`;
  return {
    inputs: `features(${sizes})`,
    with: { units: "2" },
    options: {
      units: [],
      unit_forget_bias: ["False"],
      reset_after: ["False"],
      recurrent_dropout: ["0.4"],
      return_sequences: ["True", { value: "True", inputs: masked }],
      return_state: ["True", { value: "True", inputs: masked, with: SEQUENCES }],
      go_backwards: ["True", { value: "True", inputs: masked, with: SEQUENCES }],
      stateful: [{ value: "True", inputs: `features(${sizes}, batch_size=3)` }],
      unroll: ["True", { value: "True", inputs: masked, with: SEQUENCES }],
      time_major: each(["True"], { inputs: `features(${sizes}, batch_size=3)`, with: SEQUENCES }),
      zero_output_for_mask: [
        { value: "True", inputs: masked },
        { value: "True", inputs: masked, with: SEQUENCES },
      ],
      use_cudnn: ["False"],
    },
    call: {
      initial_state: [state, { value: state, inputs: masked, with: SEQUENCES }],
      mask: [`mask(${sizes.split(",")[0]})`],
      constants: NO_CELL_TAKES_THEM,
    },
  } satisfies Row;
}

const cell = (states: string): Row => ({
  ...recurrent(states),
  callee: "layers.RNN(layer, return_sequences=True)",
  call: {
    states: [{ value: states, inputs: "features(5)", callee: "layer" }],
    training: { none: "the RNN hands it down" },
    constants: NO_CELL_TAKES_THEM,
  },
});

const IMPLEMENTATION = { implementation: only(2, "1") };
const CONV_LSTM_SIZES = { 1: "2, 5, 4", 2: "2, 5, 4, 3", 3: "2, 4, 3, 5, 2" };
const CONV_LSTM_STATES = { 1: "features(4, 2)", 2: "features(4, 3, 2)", 3: "features(3, 2, 4, 2)" };

const QUERY_AND_VALUE = `${SEQUENCE}, features(6, 5)`;
const DROPS_WITH_MASKS = { value: "0.4", inputs: `${MASKED}, masked_features(6, 5)` };

const denseAttention: Row = {
  inputs: `[${QUERY_AND_VALUE}]`,
  options: {
    use_scale: ["True", "False"],
    score_mode: ['"concat"', { value: '"concat"', with: { use_scale: "True" } }],
    dropout: ["0.4", { ...DROPS_WITH_MASKS, inputs: `[${DROPS_WITH_MASKS.inputs}]` }],
  },
  call: { mask: ["[mask(4), mask(6)]", "[None, mask(6)]"] },
  hidden: { causal: only(2, "True") },
  uses: { "a key": { inputs: `[${SEQUENCE}, features(6, 5), features(6, 5)]` } },
};

const headedAttention = {
  inputs: QUERY_AND_VALUE,
  options: {
    num_heads: [],
    key_dim: [],
    head_dim: [],
    num_query_heads: [],
    num_key_value_heads: ["1", "4"],
    value_dim: ["4"],
    dropout: ["0.4", DROPS_WITH_MASKS],
    output_shape: ["2", "(2, 6)"],
    attention_axes: each(["2", "(1, 2)"], { inputs: "features(4, 2, 5), features(4, 2, 5)" }),
    sliding_window: ["2", { value: "2", calledWith: { use_causal_mask: "True" } }],
    flash_attention: ["False"],
    use_gate: ["True"],
  },
  call: {
    value: [],
    key: ["features(6, 2)"],
    query_mask: ["mask(4)"],
    value_mask: ["mask(6)"],
    key_mask: ["mask(6)"],
    attention_mask: ["mask(4, 6)", "mask(1, 6)", 'mask(4, 6, dtype="float32")'],
  },
  uses: {
    "one input twice": { inputs: "x, x", prepare: `x = ${SEQUENCE}` },
    "one masked input twice": { inputs: "x, x", prepare: `x = ${MASKED}` },
  },
} satisfies Row;

const LSTM = "layers.LSTM(2, return_sequences=True)";

export const SEQUENCE_LAYERS: Rows = {
  SimpleRNN: recurrent(STATE),
  GRU: { ...recurrent(STATE), hidden: IMPLEMENTATION },
  LSTM: { ...recurrent(TWO_STATES), hidden: IMPLEMENTATION },
  RNN: {
    ...recurrent(STATE),
    with: { cell: "layers.GRUCell(2)" },
    options: { ...recurrent(STATE).options, cell: ["[layers.LSTMCell(6), layers.GRUCell(2)]"] },
  },
  ...alike("SimpleRNNCell GRUCell", cell(`[${STATE}]`)),
  LSTMCell: cell(TWO_STATES),
  StackedRNNCells: {
    ...cell(TWO_STATES),
    with: { cells: "[layers.SimpleRNNCell(2), layers.GRUCell(2)]" },
    options: {
      cells: each(["[layers.LSTMCell(6), layers.GRUCell(2)]"], {
        callee: "layers.RNN(layer, return_state=True)",
      }),
    },
    hidden: {
      reverse_state_order: [
        { value: "True", only: 2, callee: "layers.RNN(layer, return_state=True)" },
      ],
    },
  },
  ...ranked("ConvLSTM#D", (rank) => {
    const state = CONV_LSTM_STATES[rank];
    const row = recurrent(`[${state}, ${state}]`, CONV_LSTM_SIZES[rank]);
    return {
      ...row,
      with: { filters: "2", kernel_size: "2" },
      options: {
        ...row.options,
        ...windowOptions(rank),
        // Masking gives a mask for each pixel, which these layers cannot take.
        return_sequences: ["True", { value: "True", calledWith: { mask: "mask(2)" } }],
        return_state: ["True"],
        go_backwards: ["True"],
        unroll: ["True"],
        zero_output_for_mask: each(["True"], { with: SEQUENCES, calledWith: { mask: "mask(2)" } }),
      },
      call: { ...row.call, initial_state: [`[${state}, ${state}]`] },
    };
  }),
  Bidirectional: {
    inputs: SEQUENCE,
    with: { layer: LSTM },
    options: {
      layer: [
        "layers.GRU(2)",
        { value: "layers.SimpleRNN(2)", inputs: MASKED },
        "layers.LSTM(2, return_state=True)",
        "layers.GRU(2, return_sequences=True, go_backwards=True)",
        "layers.GRU(2, trainable=False)",
        "layers.RNN(layers.GRUCell(2))",
        { value: "layers.GRU(2, stateful=True)", inputs: "features(4, 5, batch_size=3)" },
        { value: "layers.GRU(2, return_sequences=True, time_major=True)", only: 2 },
      ],
      merge_mode: [...quoted("sum mul ave"), "None", { value: "None", inputs: MASKED }],
      weights: { none: "it gives initial values, which the file's weights replace" },
      backward_layer: ["layers.GRU(6, return_sequences=True, go_backwards=True)"],
    },
    call: {
      initial_state: [`${TWO_STATES} + ${TWO_STATES}`],
      mask: ["mask(4)"],
      constants: NO_CELL_TAKES_THEM,
    },
  },
  TimeDistributed: {
    inputs: SEQUENCE,
    with: { layer: "layers.Dense(2)" },
    options: {
      layer: [
        "layers.BatchNormalization()",
        "layers.Dropout(0.4)",
        'layers.Dense(2, activity_regularizer="l2")',
        "layers.Dense(2, trainable=False)",
        "keras.Sequential([layers.Dense(6), layers.Dense(2)])",
        { value: "layers.Conv1D(2, 2)", inputs: "features(2, 4, 5)" },
        { value: "layers.GRU(2)", inputs: "masked_features(2, 4, 5)" },
        { value: "layers.Embedding(5, 2, mask_zero=True)", inputs: "integers(4, 2)" },
      ],
    },
    call: { mask: ["mask(4)"] },
  },

  ...alike("Attention AdditiveAttention", denseAttention),
  MultiHeadAttention: { ...headedAttention, with: { num_heads: "2", key_dim: "3" } },
  GroupedQueryAttention: {
    ...headedAttention,
    with: { head_dim: "3", num_query_heads: "4", num_key_value_heads: "2" },
  },
};
