import type { Case, Generator, Input } from "../case.ts";
import { example, sequenceExample } from "./host/examples.ts";
import { INVALID, longs, text, times } from "./host/helpers.ts";

const FULL = {
  size: { floats: [1.5, -2] },
  ids: { ints: [-1n, 2n ** 60n + 1n, 3n] },
  tags: { bytes: ["a", "é"] },
  steps: { ints: [4n, 5n] },
};
const BATCH = [
  example(FULL),
  example({ ids: { ints: [7n] }, tags: {} }),
  example(FULL, false),
  new Uint8Array(),
];
const DEFAULTS: Input[] = [{ dtype: "float32", values: [9, 8] }, longs(-1)];
const SHAPES = { dense_shapes: [[2], [-1]], sparse_types: ["int64"] };

const parseV2 = (serialized: Input, defaults = DEFAULTS, attrs = {}): Case => ({
  op: "ParseExampleV2",
  inputs: [serialized, text([]), text(["ids"]), text(["size", "steps"]), text(["tags"]), defaults],
  attrs: {
    ...SHAPES,
    num_sparse: 1,
    ragged_value_types: ["string"],
    ragged_split_types: ["int32"],
    ...attrs,
  },
});

const SEQUENCES = [
  sequenceExample(
    { id: { ints: [7n] }, tags: { bytes: ["a", "b"] }, notes: { bytes: ["n"] } },
    {
      frames: [{ floats: [1, 2] }, { floats: [3, 4] }, { floats: [5, 6] }],
      more: [{ bytes: [] }, { bytes: ["p", "q"] }],
      words: [{ bytes: ["x"] }, { bytes: [] }, { bytes: ["y", "z"] }],
    },
  ),
  sequenceExample({}, { frames: [{ floats: [7, 8] }] }),
  sequenceExample({ tags: { bytes: ["c"] } }, { words: [{ bytes: ["w"] }] }),
];

const SEQUENCE_ATTRS = {
  context_sparse_types: ["string"],
  context_dense_shapes: [[]],
  feature_list_sparse_types: ["string"],
  feature_list_dense_types: ["float32"],
  feature_list_dense_shapes: [[2]],
};

const parseSequences = (serialized: Input, mayBeMissing = true, attrs = {}): Case => ({
  op: "ParseSequenceExampleV2",
  inputs: [
    serialized,
    text([], [0]),
    ...["tags", "id", "notes", "words", "frames", "more"].map((key) => text([key])),
    { dtype: "bool", values: [mayBeMissing] },
    [longs(-1)],
  ],
  attrs: {
    ...SEQUENCE_ATTRS,
    Ncontext_sparse: 1,
    Nfeature_list_sparse: 1,
    Nfeature_list_dense: 1,
    context_ragged_value_types: ["string"],
    context_ragged_split_types: ["int32"],
    feature_list_ragged_value_types: ["string"],
    feature_list_ragged_split_types: ["int64"],
    ...attrs,
  },
});

const sequences: Case[] = [
  parseSequences(text(SEQUENCES)),
  parseSequences(text([], [0])),
  // libtensorflow leaves the outer splits of one example's ragged features unwritten.
  ...SEQUENCES.map((one): Case => {
    const none = {
      context_ragged_value_types: [],
      context_ragged_split_types: [],
      feature_list_ragged_value_types: [],
      feature_list_ragged_split_types: [],
    };
    const whole = parseSequences(text(one, []), true, none);
    return { ...whole, inputs: whole.inputs.with(4, text([], [0])).with(7, text([], [0])) };
  }),
  { ...parseSequences(text(SEQUENCES), false), error: INVALID },
  {
    ...parseSequences(text(SEQUENCES), true, { feature_list_dense_shapes: [[3]] }),
    error: INVALID,
  },
  ...SEQUENCES.map((one) => ({
    op: "ParseSingleSequenceExample",
    inputs: [
      text(one, []),
      text(["frames"]),
      ...["tags", "id", "words", "frames"].map((key) => [text(key)]),
      [longs(-1)],
      text(""),
    ],
    attrs: SEQUENCE_ATTRS,
  })),
];

export const cases: Case[] = [
  ...sequences,
  ...[BATCH, BATCH[0], BATCH[3], []].map((serialized) => parseV2(text(serialized))),
  {
    op: "ParseExample",
    inputs: [text(BATCH), text([]), [text("ids")], [text("size"), text("steps")], DEFAULTS],
    attrs: SHAPES,
  },
  {
    op: "ParseSingleExample",
    inputs: [text(BATCH[0]), DEFAULTS],
    attrs: { ...SHAPES, num_sparse: 1, sparse_keys: ["ids"], dense_keys: ["size", "steps"] },
  },
  // Two messages in a row are one message, in which the later features win.
  parseV2(text([Uint8Array.of(...BATCH[0], ...BATCH[1])])),
  ...[
    parseV2(text(BATCH), [{ dtype: "float32", shape: [0] }, DEFAULTS[1]]),
    parseV2(text(BATCH), DEFAULTS, { sparse_types: ["float32"] }),
    parseV2(text([example({ size: { floats: [1] } })])),
    parseV2(text([BATCH[0].subarray(0, 20)])),
    parseV2(text(["not an example"])),
  ].map((testCase) => ({ ...testCase, error: INVALID })),
];

export const generators: Generator[] = [
  (draw) => {
    const some = <T>(make: () => T) => times(draw.int(0, 3), make);
    const ints = () => ({ ints: some(() => BigInt(draw.int(-200, 200))) });
    const drawExample = () => {
      const isPacked = draw.bool();
      // libtensorflow writes out of bounds when a dense feature has too many unpacked floats.
      const length = draw.pick([2, 2, 2, 2, 0, isPacked ? 3 : 1]);
      const features = {
        size: { floats: times(length, () => draw.int(-9, 9) / 4) },
        ids: ints(),
        steps: ints(),
        tags: { bytes: some(() => draw.pick(["", "a"])) },
      };
      const present = Object.entries(features).filter(() => draw.int(0, 3) > 0);
      return example(
        Object.fromEntries(present.map(([name, feature]) => [name, draw.int(0, 7) ? feature : {}])),
        isPacked,
      );
    };
    return parseV2(text(draw.bool() ? some(drawExample) : drawExample()));
  },
];
