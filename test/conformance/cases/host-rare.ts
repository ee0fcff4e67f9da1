/** The ops that a page loads on demand, and the state of a tf.random.Generator. */
import { executeOp } from "@tfn/core";
import { op } from "@tfn/core/internal";
import { type AnyCase, type Case, type Input, ints } from "../case.ts";
import { INVALID, longs, program, text, times, typesOf } from "./host/helpers.ts";

/** Three stereo samples at 8 kHz. */
const WAV = Uint8Array.from(
  atob("UklGRjAAAABXQVZFZm10IBAAAAABAAIAQB8AAAB9AAAEABAAZGF0YQwAAAAAQADA/38AgAEA//8="),
  (character) => character.charCodeAt(0),
);

const floats = (shape: number[], range?: [number, number]): Input => ({
  dtype: "float32",
  shape,
  range,
});

const audio: AnyCase[] = [
  ...[
    {},
    { desired_channels: 3, desired_samples: 5 },
    { desired_channels: 1, desired_samples: 2 },
  ].map((attrs) => ({ op: "DecodeWav", inputs: [text(WAV, [])], attrs })),
  ...[0, 20, 50].map((end) => ({
    op: "DecodeWav",
    inputs: [text(WAV.slice(0, end), [])],
    error: INVALID,
  })),
  ...[true, false].map((magnitude_squared) => ({
    op: "AudioSpectrogram",
    inputs: [floats([90, 2])],
    attrs: { window_size: 24, stride: 7, magnitude_squared },
    tolerance: "accumulated" as const,
  })),
  ...[
    {},
    { filterbank_channel_count: 9, dct_coefficient_count: 4, lower_frequency_limit: 300 },
  ].map((attrs) => ({
    op: "Mfcc",
    inputs: [floats([2, 3, 129], [0, 9]), ints(16000)],
    attrs,
    tolerance: "accumulated" as const,
  })),
];

const ctc: AnyCase[] = [true, false].flatMap((merge_repeated): AnyCase[] => {
  const inputs = [{ shape: [12, 3, 4] }, ints([12, 3, 7])];
  const tolerance = "accumulated";
  return [
    { op: "CTCGreedyDecoder", inputs, attrs: { merge_repeated }, tolerance },
    { op: "CTCGreedyDecoder", inputs, attrs: { merge_repeated, blank_index: 0 }, tolerance },
    ...[2, 5, 40].flatMap((beam_width): AnyCase[] => {
      const attrs = { merge_repeated, beam_width, top_paths: 2 };
      const search: Case = {
        op: "CTCBeamSearchDecoder",
        inputs,
        attrs,
        tolerance,
        seed: beam_width,
      };
      const knownGap = "libtensorflow adds float64 log probabilities with float32's precision.";
      return [
        { ...search, dtypes: ["float32"] },
        { ...search, dtypes: ["float64"], knownGap },
      ];
    }),
  ];
});

const quantizing: AnyCase[] = ["V2", "V3", "V4"].flatMap((version): AnyCase[] => {
  const name = `QuantizeAndDequantize${version}`;
  const bits = version === "V3" ? [ints(5)] : [];
  const whole = [{ shape: [3, 4] }, { values: -2 }, { values: 3 }, ...bits];
  const rows = [{ shape: [2, 4] }, { values: [-1, 0] }, { values: [1, 2] }, ...bits];
  return [true, false].flatMap((range_given) =>
    [
      { inputs: whole, attrs: { range_given } },
      { inputs: whole, attrs: { range_given, signed_input: false } },
      // Only V3 takes a range for each channel in libtensorflow.
      {
        inputs: rows,
        attrs: { range_given: range_given && version === "V3", axis: 0, narrow_range: true },
      },
    ].map((rest): AnyCase => ({ op: name, tolerance: "arithmetic", ...rest })),
  );
});

const LEVELS = [
  [0, 2, 2, 3],
  [0, 1, 3, 5],
];

const ragged: AnyCase[] = [0, 1, 2].flatMap((rank) =>
  [true, false].map((batched_input) =>
    program(
      `a ragged tensor of ragged rank ${rank} survives encoding, batched: ${batched_input}`,
      [[5, 2]],
      (values) => {
        const levels = LEVELS.slice(2 - rank).map((splits) => BigInt64Array.from(splits, BigInt));
        const encoded = op("RaggedTensorToVariant", [levels, values], { batched_input });
        const attrs = { input_ragged_rank: -1, output_ragged_rank: rank, Tvalues: values.dtype };
        return executeOp("RaggedTensorFromVariant", [encoded], attrs);
      },
      { dtypes: typesOf("RaggedTensorToVariant", "Tvalues") },
    ),
  ),
);

const lstm: AnyCase[] = ["BlockLSTM", "BlockLSTMV2"].flatMap((name) =>
  [false, true].map((use_peephole): AnyCase => {
    const shapes = [[3, 2, 5], [2, 4], [2, 4], [9, 16], [4], [4], [4], [16]];
    return {
      op: name,
      inputs: [longs(3), ...shapes.map((shape): Input => ({ shape, range: [-1, 1] }))],
      attrs: use_peephole ? { use_peephole, cell_clip: 0.5 } : {},
      tolerance: "accumulated",
    };
  }),
);

const DEFAULTS: Input[] = [{ dtype: "float32", values: [9] }, text(["none"]), longs([], [0])];
const csv: AnyCase[] = [
  { op: "DecodeCSV", inputs: [text([' 1.5,"a,""b""",3', ",,-4"]), DEFAULTS] },
  {
    op: "DecodeCSV",
    inputs: [text('NA;x;"é;7;'), DEFAULTS],
    attrs: { field_delim: ";", use_quote_delim: false, na_value: "NA", select_cols: [0, 2, 3] },
  },
  ...["1,a,", "1,a", "x,a,1", '1,"a,2', '1,a"b,2', "1,a,2,"].map((record) => ({
    op: "DecodeCSV",
    inputs: [text([record]), DEFAULTS],
    error: INVALID,
  })),
];

const matrixAt = (points: number[][]): Input[] => [
  longs(points),
  { shape: [points.length] },
  longs([2, 5]),
];
const MATRIX = matrixAt([
  [0, 2],
  [0, 4],
  [1, 0],
  [1, 3],
]);
const sparse: AnyCase[] = [0, 1].map((axis) => ({
  op: "SparseSplit",
  inputs: [longs(axis), ...MATRIX],
  attrs: { num_split: 2 },
}));

const words = text([
  ["", "a"],
  ["b", ""],
  ["c", "d"],
]);

export const cases: AnyCase[] = [
  ...audio,
  ...ctc,
  ...quantizing,
  ...ragged,
  ...lstm,
  ...csv,
  ...sparse,
  {
    op: "UnsortedSegmentJoin",
    inputs: [words, { values: [2, 2, 0] }, ints(4)],
    attrs: { separator: "é" },
  },
  { op: "UnsortedSegmentJoin", inputs: [words, ints([2, 4, 0]), ints(4)], error: INVALID },
  ...["Add", "Mul", "Div"].flatMap((kind) =>
    [[2, 3], [2, 1], [3]].map(
      (shape): AnyCase => ({
        op: `SparseDenseCwise${kind}`,
        inputs: [
          longs([
            [0, 2],
            [1, 0],
            [1, 1],
          ]),
          { shape: [3] },
          longs([2, 3]),
          { shape, range: [1, 4] },
        ],
        tolerance: "arithmetic",
      }),
    ),
  ),
  {
    name: "RngReadAndSkip carries into the counter's high word",
    inputs: [longs([-300n, 7n, 5n])],
    program(_, state) {
      const handle = op("VarHandleOp", [], { dtype: "int64", shape: [3] });
      executeOp("AssignVariableOp", [handle, state]);
      return times(4, () => op("RngReadAndSkip", [handle, 1, 1]));
    },
  },
];
