/** Serializes tf.Example and tf.SequenceExample messages. */
import { PbfWriter } from "pbf";

export type Feature =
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

const mapOf = <T>(entries: Record<string, T>, write: (value: T) => Uint8Array): Uint8Array =>
  message(
    ...Object.entries(entries).map(([name, value]): [number, Uint8Array] => [
      1,
      message([1, encode(name)], [2, write(value)]),
    ]),
  );

export const example = (features: Record<string, Feature>, isPacked = true): Uint8Array =>
  message([1, mapOf(features, (feature) => featureOf(feature, isPacked))]);

export function sequenceExample(
  context: Record<string, Feature>,
  lists: Record<string, Feature[]>,
): Uint8Array {
  const listOf = (steps: Feature[]) =>
    message(...steps.map((step): [number, Uint8Array] => [1, featureOf(step, true)]));
  return Uint8Array.from([...example(context), ...message([2, mapOf(lists, listOf)])]);
}
