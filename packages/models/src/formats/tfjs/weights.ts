/** Reads the weights that a TF.js model.json lists in its `weightsManifest`. */

import type { DType, Shape } from "@tfn/core";
import {
  arrayOfBytes,
  arrayOfBytesInSteps,
  checkShape,
  DTYPES,
  type HostTensor,
  invalid,
  isDType,
  isObject,
  isWorthNarrowing,
  joinBytes,
  NarrowTensor,
  type NumberArray,
  sizeOf,
  unsupported,
  type Work,
  widenHalves,
  zeroedArray,
} from "@tfn/core/internal";
import { invalidFile, type ModelFile, parsing, parsingInSlices } from "../../sources/source.ts";

export interface NamedWeight {
  readonly name: string;
  readonly shape: Shape;
  readonly value: HostTensor;
  /** "optimizer" for an optimizer's state. */
  readonly group?: string | undefined;
}

export interface WeightEntry {
  readonly group?: string;
  readonly name: string;
  readonly shape: Shape;
  readonly dtype: DType;
  readonly quantization?: { readonly dtype: DType; readonly scale?: number; readonly min?: number };
}

/** Each group's files, joined end to end, hold its weights in order. */
export type WeightsManifest = readonly {
  readonly paths: readonly string[];
  readonly weights: readonly WeightEntry[];
}[];

/** Takes bytes from a run of shards. Only what straddles two of them is copied. */
class ShardReader {
  private readonly shards: readonly Uint8Array[];
  private readonly truncated: () => Error;
  private shard = 0;
  private offset = 0;
  remaining: number;

  constructor(shards: readonly Uint8Array[], truncated: () => Error) {
    this.shards = shards;
    this.truncated = truncated;
    this.remaining = shards.reduce((sum, { length }) => sum + length, 0);
  }

  require(size: number): void {
    if (size > this.remaining) throw this.truncated();
  }

  *take(size: number): Work<Uint8Array> {
    this.require(size);
    this.remaining -= size;
    const parts = [this.next(size)];
    for (let left = size - parts[0].length; left > 0; left -= parts[parts.length - 1].length)
      parts.push(this.next(left));
    return parts.length === 1 ? parts[0] : yield* joinBytes(parts);
  }

  private next(most: number): Uint8Array {
    if (most === 0) return new Uint8Array(0);
    for (; this.offset === this.shards[this.shard].length; this.shard++) this.offset = 0;
    const part = this.shards[this.shard].subarray(this.offset, this.offset + most);
    this.offset += part.length;
    return part;
  }
}

function dequantized({ name, dtype, quantization }: WeightEntry, levels: HostTensor): HostTensor {
  if (dtype !== "float32" && dtype !== "int32") invalid(`${dtype} weight ${name} is quantised.`);
  const { shape, data } = levels;
  const isHalf = levels.dtype === "float16" && dtype === "float32";
  const staysNarrow = dtype === "float32" && isWorthNarrowing(shape);
  if (isHalf && staysNarrow) return new NarrowTensor(levels);
  if (isHalf) return { dtype, shape, data: widenHalves("float16", data as Uint16Array) };

  const { scale, min } = quantization ?? {};
  if (typeof scale !== "number" || typeof min !== "number") {
    invalid(`weight ${name} is quantised to ${levels.dtype}, but has no scale and min.`);
  }
  if (staysNarrow && levels.dtype === "uint8" && scale === 1 && min === -128) {
    // So tfn writes int8 levels, whose scales follow in the graph.
    const signed = new Int8Array(data.length);
    for (let index = 0; index < signed.length; index++)
      signed[index] = (data[index] as number) - 128;
    return new NarrowTensor({ dtype: "int8", shape, data: signed });
  }
  if (staysNarrow && /^uint(8|16)$/.test(levels.dtype)) {
    // The converter puts 0 on a level. Said as a zero point, it stays exactly 0.
    const zeroPoint = Math.round(-min / scale);
    const isOnLevel = Math.abs(zeroPoint) <= 0xffff && Math.abs(zeroPoint + min / scale) < 1e-4;
    const shift = isOnLevel ? { zeroPoints: [zeroPoint] } : { offsets: [min] };
    return new NarrowTensor(levels, { scales: [scale], ...shift });
  }
  const values = zeroedArray(dtype, shape) as NumberArray;
  for (let index = 0; index < values.length; index++) {
    const value = (data[index] as number) * scale + min;
    values[index] = dtype === "int32" ? Math.round(value) : value;
  }
  return { dtype, shape, data: values };
}

function* readWeight(entry: WeightEntry, from: ShardReader): Work<HostTensor> {
  const { name, shape, dtype, quantization } = entry;
  const size = sizeOf(checkShape(shape));
  if (dtype === "string") {
    from.require(4 * size);
    const data: Uint8Array[] = [];
    while (data.length < size)
      data.push(yield* from.take(arrayOfBytes("uint32", yield* from.take(4))[0] as number));
    return { dtype, shape, data };
  }
  const stored = quantization?.dtype ?? dtype;
  if (![dtype, stored].every((type) => isDType(type) && !isObject(type))) {
    unsupported(`weight ${name} is stored as ${stored} for ${dtype}, which is not a TF.js form.`);
  }
  const data = yield* arrayOfBytesInSteps(stored, yield* from.take(size * DTYPES[stored].bytes));
  const value = { dtype: stored, shape, data };
  return quantization ? dequantized(entry, value) : value;
}

/** Enough for each of a group's shards, if all but the last have one size. A compressed response does not say. */
function likelyShardBytes({ paths, weights }: WeightsManifest[number]): number {
  let total = 0;
  for (const { shape, dtype, quantization } of weights)
    total += sizeOf(shape) * (DTYPES[quantization?.dtype ?? dtype]?.bytes ?? 0);
  return Math.ceil(total / Math.max(paths.length - 1, 1));
}

/** Downloads every shard at once. Quantised weights have their declared dtype, and large ones stay narrow. */
export async function readWeights(
  { source, name }: ModelFile,
  manifest: WeightsManifest = [],
): Promise<NamedWeight[]> {
  const parse = <T>(body: () => T): T => parsing(source.locate(name), "weights manifest", body);
  const downloads = new Map<string, Promise<Uint8Array>>();
  const download = (path: string, likelyBytes: number): Promise<Uint8Array> =>
    downloads.get(path) ??
    (downloads.set(path, source.read(path, likelyBytes)).get(path) as Promise<Uint8Array>);
  const paths = parse(() => manifest.map((group) => group.paths.map(String)));
  const sizes = parse(() => manifest.map(likelyShardBytes));
  const shards = await Promise.all(
    paths.map((group, index) => Promise.all(group.map((path) => download(path, sizes[index])))),
  );

  function* readAll(): Work<NamedWeight[]> {
    const weights: NamedWeight[] = [];
    for (const [index, group] of manifest.entries()) {
      const mismatch = (problem: string): Error => {
        // All shards but the last have one size, so a shorter one is the one that was cut.
        const odd = shards[index].findIndex(({ length }, at, all) => length < all[at + 1]?.length);
        const cut = shards[index].findIndex(({ length }, _, [first]) => length < first.length);
        const file = source.locate(paths[index].at(odd < 0 ? cut : odd) ?? name);
        return invalidFile(file, `${problem} than ${name} lists. Copy or download them again.`);
      };
      const reader = new ShardReader(shards[index], () =>
        mismatch("the file is truncated: the shards hold fewer bytes"),
      );
      for (const entry of group.weights) {
        const { name, group, shape } = entry;
        weights.push({ name: String(name), group, shape, value: yield* readWeight(entry, reader) });
        yield;
      }
      // Some converters pad the last shard to a whole word.
      if (reader.remaining > 3) throw mismatch(`the shards hold ${reader.remaining} more bytes`);
    }
    return weights;
  }
  return parsingInSlices(source.locate(name), "weights manifest", readAll());
}
