/** Turns a case's inputs into data, the same on every host. */

import type { DType, Values } from "@tfn/core";
import {
  arrayLength,
  DTYPES,
  type HostTensor,
  hostTensor,
  isInteger,
  sizeOf,
} from "@tfn/core/internal";
import type { Input } from "./case.ts";

const SPECIAL_FLOATS = [NaN, Infinity, -Infinity, 0, -0, 1, -1, 0.5, -0.5, 1.5, 2.5, 2, 2];
const WORDS = ["", "a", "b", "ab", "Zebra", " two words ", "naïve", "日本語", "🙂", "__proto__"];

/** Uniform in [0, 1): a Weyl sequence through a multiply-xorshift mixer. */
export function seededRandom(seed: number): () => number {
  let state = Math.imul(seed, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}

const isWhole = (dtype: DType): boolean => isInteger(dtype) || DTYPES[dtype].kind === "quantized";
const isUnsigned = (dtype: DType): boolean => dtype.includes("uint");

function integerLimits(dtype: DType): [bigint, bigint] {
  const bits = BigInt(8 * DTYPES[dtype].bytes);
  const least = isUnsigned(dtype) ? 0n : -(1n << (bits - 1n));
  return [least, least + (1n << bits) - 1n];
}

function elementDrawer(input: Input, dtype: DType, random: () => number): () => Values {
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  if (dtype === "string") return () => pick(WORDS);
  if (dtype === "bool") return () => random() < 0.5;
  const [low, high] = input.range ?? [-4, 4];
  const isSpecial = () => input.special && random() < 0.35;
  if (!isWhole(dtype)) {
    // Two draws, so that a float64 has low bits to lose.
    const uniform = () => random() + random() / 2 ** 32;
    return () => (isSpecial() ? pick(SPECIAL_FLOATS) : low + (high - low) * uniform());
  }
  const [least, most] = integerLimits(dtype);
  const extremes = [least, least + 1n, most, most - 1n, 0n, 1n, least < 0n ? -1n : 2n];
  const clip = (value: number) => Math.min(Math.max(value, Number(least)), Number(most));
  const first = clip(Math.ceil(low));
  const count = clip(Math.ceil(high) - 1) - first + 1;
  return () => (isSpecial() ? pick(extremes) : first + Math.floor(random() * count));
}

/** Casts as C does, so that one list of values serves every dtype. */
export function castValues(values: Values, dtype: DType): Values {
  if (dtype === "string" && (values instanceof Uint8Array || typeof values === "string")) {
    return values;
  }
  if (typeof values === "object") {
    return Array.from(values as ArrayLike<Values>, (item) => castValues(item, dtype));
  }
  if (dtype === "string") return String(values);
  if (dtype === "bool") return Number(values) !== 0;
  if (!isWhole(dtype)) return values;
  const whole = typeof values === "bigint" ? values : Math.trunc(Number(values));
  const wrap = isUnsigned(dtype) ? BigInt.asUintN : BigInt.asIntN;
  return wrap(8 * DTYPES[dtype].bytes, Number.isFinite(Number(whole)) ? BigInt(whole) : 0n);
}

export function materialize(input: Input, dtype: DType, seed: number): HostTensor {
  const { values, shape } = input;
  if (values !== undefined) {
    return hostTensor(input.dtype ? values : castValues(values, dtype), shape, dtype);
  }
  const draw = elementDrawer(input, dtype, seededRandom(seed));
  const length = arrayLength(dtype, sizeOf(shape ?? []));
  return hostTensor(Array.from({ length }, draw), shape ?? [], dtype);
}
