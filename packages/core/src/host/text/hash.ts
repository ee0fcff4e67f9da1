/** The 64-bit hashes that decide TensorFlow's buckets. Trained embeddings depend on every bit. */

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const mul = (a: bigint, b: bigint): bigint => BigInt.asUintN(64, a * b);
const rotateRight = (value: bigint, bits: bigint): bigint =>
  (wrap(value) >> bits) | wrap(value << (64n - bits));
const shiftMix = (value: bigint): bigint => value ^ (value >> 47n);

const scratch = new DataView(new ArrayBuffer(8));

/** Up to eight little-endian bytes from `at`. */
function word(bytes: Uint8Array, at: number, length = 8): bigint {
  for (let index = 0; index < 8; index++)
    scratch.setUint8(index, index < length ? bytes[at + index] : 0);
  return scratch.getBigUint64(0, true);
}

const K0 = 0xc3a5c85c97cb3127n;
const K1 = 0xb492b66fbe98f273n;
const K2 = 0x9ae16a3b2f90404fn;
const MURMUR = 0xc6a4a7935bd1e995n;

const mixPair = (u: bigint, v: bigint, factor: bigint): bigint =>
  mul(shiftMix(mul(v ^ shiftMix(mul(u ^ v, factor)), factor)), factor);

function fingerprintLong(bytes: Uint8Array): bigint {
  let x = wrap(81n * K2 + word(bytes, 0));
  let y = wrap(81n * K1 + 113n);
  let z = mul(shiftMix(wrap(y * K2 + 113n)), K2);
  let [v, w] = [
    [0n, 0n],
    [0n, 0n],
  ];
  const mixHalf = (at: number, first: bigint, second: bigint): bigint[] => {
    const start = first + word(bytes, at);
    const last = word(bytes, at + 24);
    const sum = start + word(bytes, at + 8) + word(bytes, at + 16);
    return [
      wrap(sum + last),
      wrap(rotateRight(second + start + last, 21n) + rotateRight(sum, 44n) + start),
    ];
  };
  const mixBlock = (at: number, factor: bigint, weight: bigint): void => {
    const mixed =
      mul(rotateRight(x + y + v[0] + word(bytes, at + 8), 37n), factor) ^ mul(w[1], weight);
    y = wrap(
      rotateRight(y + v[1] + word(bytes, at + 48), 42n) * factor +
        v[0] * weight +
        word(bytes, at + 40),
    );
    x = mul(rotateRight(z + w[0], 33n), factor);
    z = mixed;
    v = mixHalf(at, v[1] * factor, z + w[0]);
    w = mixHalf(at + 32, x + w[1], y + word(bytes, at + 16));
  };
  for (let at = 0; at + 64 < bytes.length; at += 64) mixBlock(at, K1, 1n);
  const factor = K1 + ((z & 0xffn) << 1n);
  w[0] += BigInt((bytes.length - 1) & 63);
  v[0] += w[0];
  w[0] += v[0];
  mixBlock(bytes.length - 64, factor, 9n);
  return mixPair(
    mixPair(v[0], w[0], factor) + shiftMix(y) * K0 + z,
    mixPair(v[1], w[1], factor) + x,
    factor,
  );
}

/** FarmHash's Fingerprint64. */
export function fingerprint64(bytes: Uint8Array): bigint {
  const { length } = bytes;
  if (length === 0) return K2;
  if (length > 64) return fingerprintLong(bytes);
  const size = BigInt(length);
  const factor = K2 + 2n * size;
  if (length < 4) {
    const y = BigInt(bytes[0] + (bytes[length >> 1] << 8));
    return mul(shiftMix(mul(y, K2) ^ mul(size + BigInt(bytes[length - 1] << 2), K0)), K2);
  }
  if (length < 8)
    return mixPair(size + (word(bytes, 0, 4) << 3n), word(bytes, length - 4, 4), factor);
  const last = word(bytes, length - 8);
  if (length <= 16) {
    const a = word(bytes, 0) + K2;
    return mixPair(
      rotateRight(last, 37n) * factor + a,
      (rotateRight(a, 25n) + last) * factor,
      factor,
    );
  }
  const spread = (a: bigint, b: bigint, c: bigint, d: bigint, offset: bigint): [bigint, bigint] => [
    rotateRight(a + b, 43n) + rotateRight(c, 30n) + d,
    a + rotateRight(b + offset, 18n) + c,
  ];
  const a = word(bytes, 0) * (length <= 32 ? K1 : K2);
  const [y, rest] = spread(a, word(bytes, 8), last * factor, word(bytes, length - 16) * K2, K2);
  const z = mixPair(y, rest, factor);
  if (length <= 32) return z;
  const [g, h] = [(y + word(bytes, length - 32)) * factor, (z + word(bytes, length - 24)) * factor];
  return mixPair(...spread(word(bytes, 16) * factor, word(bytes, 24), g, h, a), factor);
}

const murmurMix = (value: bigint): bigint => mul(shiftMix(mul(value, MURMUR)), MURMUR);

/** Joins two fingerprints, for feature crosses. */
export const joinFingerprints = (first: bigint, second: bigint): bigint =>
  shiftMix(mul(shiftMix(mul(first ^ MURMUR ^ murmurMix(second), MURMUR)), MURMUR));

/** MurmurHash64A, with TensorFlow's seed. */
export function murmur64(bytes: Uint8Array): bigint {
  let hash = 0xdecafcaffen ^ mul(BigInt(bytes.length), MURMUR);
  for (let at = 0; at < bytes.length; at += 8) {
    const next = word(bytes, at, bytes.length - at);
    hash = mul(hash ^ (at + 8 <= bytes.length ? murmurMix(next) : next), MURMUR);
  }
  return shiftMix(mul(shiftMix(hash), MURMUR));
}

/** SipHash-2-4. */
export function sipHash(key: ArrayLike<bigint>, bytes: Uint8Array): bigint {
  let a = wrap(key[0]) ^ 0x736f6d6570736575n;
  let b = wrap(key[1]) ^ 0x646f72616e646f6dn;
  let c = wrap(key[0]) ^ 0x6c7967656e657261n;
  let d = wrap(key[1]) ^ 0x7465646279746573n;
  const rounds = (count: number): void => {
    for (let round = 0; round < count; round++) {
      a = wrap(a + b);
      c = wrap(c + d);
      b = rotateRight(b, 51n) ^ a;
      d = rotateRight(d, 48n) ^ c;
      a = wrap(rotateRight(a, 32n) + d);
      c = wrap(c + b);
      d = rotateRight(d, 43n) ^ a;
      b = rotateRight(b, 47n) ^ c;
      c = rotateRight(c, 32n);
    }
  };
  for (let at = 0; at <= bytes.length; at += 8) {
    const left = bytes.length - at;
    const next = word(bytes, at, left) | (left < 8 ? wrap(BigInt(bytes.length) << 56n) : 0n);
    d ^= next;
    rounds(2);
    a ^= next;
  }
  c ^= 0xffn;
  rounds(4);
  return a ^ b ^ c ^ d;
}
