import { PbfWriter } from "pbf";
import type { Case, Generator, Input } from "../case.ts";
import { INVALID, longs, text, times } from "./host/helpers.ts";

type Feature =
  { bytes: string[] } | { floats: number[] } | { ints: bigint[] } | Record<never, never>;

function message(...fields: [number, Uint8Array][]): Uint8Array {
  const pbf = new PbfWriter();
  for (const [field, bytes] of fields) pbf.writeBytesField(field, bytes);
  return pbf.finish();
}

function varint(value: bigint): number[] {
  const bits = BigInt.asUintN(64, value);
  return bits < 128n ? [Number(bits)] : [Number(bits & 127n) | 128, ...varint(bits >> 7n)];
}

const encode = (value: string) => new TextEncoder().encode(value);

function featureOf(feature: Feature, isPacked: boolean): Uint8Array {
  const list = (tag: number, items: number[][]) =>
    isPacked && items.length > 0
      ? message([1, Uint8Array.from(items.flat())])
      : Uint8Array.from(items.flatMap((item) => [tag, ...item]));
  if ("bytes" in feature)
    return message([
      1,
      message(...feature.bytes.map((item): [number, Uint8Array] => [1, encode(item)])),
    ]);
  if ("ints" in feature) return message([3, list(8, feature.ints.map(varint))]);
  if (!("floats" in feature)) return message();
  return message([
    2,
    list(
      13,
      feature.floats.map((item) => [...new Uint8Array(Float32Array.of(item).buffer)]),
    ),
  ]);
}

const example = (features: Record<string, Feature>, isPacked = true): Uint8Array =>
  message([
    1,
    message(
      ...Object.entries(features).map(([name, feature]): [number, Uint8Array] => [
        1,
        message([1, encode(name)], [2, featureOf(feature, isPacked)]),
      ]),
    ),
  ]);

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

export const cases: Case[] = [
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
