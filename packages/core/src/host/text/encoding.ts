/** Hash buckets, base64 and raw bytes. */

import {
  type Implementation,
  type Implementations,
  implement,
} from "../../dispatch/implementation.ts";
import { type Call, forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { DTYPES, type DType, isComplex } from "../../tensor/dtype.ts";
import {
  arrayOfBytes,
  bytesOfArray,
  type TypedArray,
  zeroedArray,
} from "../../tensor/host-tensor.ts";
import { numbersIn, range, tensorOf } from "../elements.ts";
import { mapsStrings } from "./bytes.ts";
import { fingerprint64, murmur64, sipHash } from "./hash.ts";

type Whole = number | bigint;

const buckets = (hash: (bytes: Uint8Array, key: bigint[]) => bigint): Implementation =>
  implement(([input], { attrs }: Call<unknown, { num_buckets: Whole; key?: Whole[] }>) => {
    const [count, key] = [BigInt(attrs.num_buckets), attrs.key?.map(BigInt) ?? []];
    const found = BigInt64Array.from(
      input.host<Uint8Array[]>(),
      (bytes) => hash(bytes, key) % count,
    );
    return [tensorOf("int64", input.shape, found)];
  });

const fingerprintBytes = (parts: readonly Uint8Array[]): Uint8Array =>
  bytesOfArray(BigUint64Array.from(parts, fingerprint64));

const decodeRaw = implement(
  ([input, fixedLength], { attrs }: Call<unknown, { out_type: DType; little_endian: boolean }>) => {
    const items = input.host<Uint8Array[]>();
    const dtype = attrs.out_type;
    const width = DTYPES[dtype].bytes;
    const length = fixedLength ? numbersIn(fixedLength)[0] : (items[0]?.length ?? 0);
    const odd = fixedLength ? undefined : items.find((item) => item.length !== length);
    if (odd)
      invalid(`the strings must be equally long, but have ${length} and ${odd.length} bytes.`);
    if (length % width !== 0) invalid(`${length} bytes are no whole number of ${dtype} values.`);
    const bytes = zeroedArray("uint8", [items.length, length]) as Uint8Array;
    items.forEach((item, index) => void bytes.set(item.subarray(0, length), index * length));
    const swapped = isComplex(dtype) ? width / 2 : width;
    for (let at = 0; !attrs.little_endian && at < bytes.length; at += swapped) {
      bytes.subarray(at, at + swapped).reverse();
    }

    return [tensorOf(dtype, [...input.shape, length / width], arrayOfBytes(dtype, bytes))];
  },
);

export const encodingKernels: Implementations = {
  StringToHashBucket: buckets(murmur64),
  StringToHashBucketFast: buckets(fingerprint64),
  StringToHashBucketStrong: buckets((bytes, key) => sipHash(key, bytes)),
  Fingerprint: implement(([data]) => {
    const [count] = data.shape;
    const isText = data.dtype === "string";
    const bytes = isText ? fingerprintBytes(data.host()) : bytesOfArray(data.host<TypedArray>());
    // A row of one string is hashed once; a row of several is the hash of their hashes.
    if (isText && data.size === count) return [tensorOf("uint8", [count, 8], bytes)];
    const width = bytes.length / count;
    const rows = range(count).map((row) => bytes.subarray(row * width, (row + 1) * width));
    return [tensorOf("uint8", [count, 8], fingerprintBytes(rows))];
  }),
  EncodeBase64: mapsStrings(({ pad }: { pad: boolean }) => (raw) => {
    const text = btoa(raw).replaceAll("+", "-").replaceAll("/", "_");
    return pad ? text : text.replaceAll("=", "");
  }),
  DecodeBase64: mapsStrings(() => (raw) => {
    const text = raw.length % 4 === 0 ? raw.replace(/==?$/, "") : raw;
    if (/[^\w-]/.test(text) || text.length % 4 === 1) {
      invalid(`${JSON.stringify(raw.slice(0, 40))} is not base64 with - and _ for + and /.`);
    }
    return atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  }),
  ...forOps("DecodeRaw DecodePaddedRaw", decodeRaw),
};
