/**
 * The sigmoid and tanh of TFLite's integer LSTM, as tables. They are worked out in 16 bits at every
 * step, and so are a few units off the true curves. Results have 15 bits behind the point.
 */

import type { HostTensor } from "@tfn/core/internal";

export const FRACTION_BITS = 15;
const UNIT = 2 ** FRACTION_BITS;
/** The nearest to 1 that there is. */
export const ONE: number = UNIT - 1;

const saturate = (x: number): number => Math.min(Math.max(x, -UNIT), ONE);
const times = (a: number, b: number): number => saturate((a * b + UNIT / 2) >> FRACTION_BITS);
/** Halves go away from zero. */
const shiftDown = (x: number, bits: number): number => (x + (1 << (bits - 1)) + (x >> 31)) >> bits;
const fixed = (x: number, wholeBits = 0): number =>
  Math.round(x * 2 ** (FRACTION_BITS - wholeBits));

const [EIGHTH, THIRD, EXP_OF_EIGHTH] = [1 / 8, 1 / 3, Math.exp(-1 / 8)].map((x) => fixed(x));
/** exp(-1/4), exp(-1/2), exp(-1) and so on. */
const DECAYS = Array.from({ length: 7 }, (_, bit) => fixed(Math.exp(-(2 ** (bit - 2)))));

/** exp(-x): Taylor's series over the last quarter, and a factor for each bit above it. */
function decay(x: number, wholeBits: number): number {
  if (x === 0) return ONE;
  const quarter = 2 ** (FRACTION_BITS - wholeBits - 2);
  const quarters = Math.ceil(x / quarter) - 1;
  if (quarters >> DECAYS.length) return 0;
  const a = ((quarters * quarter - x) << wholeBits) + EIGHTH;
  const square = times(a, a);
  const higher = times(shiftDown(times(square, square), 2) + times(square, a), THIRD);
  let result = saturate(EXP_OF_EIGHTH + times(EXP_OF_EIGHTH, a + shiftDown(higher + square, 1)));
  for (let bit = 0; quarters >> bit; bit++)
    if ((quarters >> bit) & 1) result = times(result, DECAYS[bit]);
  return result;
}

const NEWTON_STEPS = 3;
const [INTERCEPT, SLOPE, ONE_OF_FOUR] = [48 / 17, -32 / 17, 1].map((x) => fixed(x, 2));

/** 2 / (1 + x), with two bits before the point. */
function twiceReciprocal(x: number): number {
  const half = (x + UNIT) >> 1;
  let guess = INTERCEPT + times(half, SLOPE);
  for (let step = 0; step < NEWTON_STEPS; step++)
    guess += saturate(4 * times(guess, ONE_OF_FOUR - times(half, guess)));
  return guess;
}

/** Each gives its values at x and at -x. */
const CURVES = {
  sigmoid(x: number, wholeBits: number): [number, number] {
    const y = saturate(2 * twiceReciprocal(decay(x, wholeBits)));
    return x === 0 ? [UNIT / 2, UNIT / 2] : [y, ONE - y];
  },
  tanh(x: number, wholeBits: number): [number, number] {
    const y = x && saturate(4 * (twiceReciprocal(decay(x, wholeBits + 1)) - ONE_OF_FOUR));
    return [y, -y];
  },
};

export type Curve = keyof typeof CURVES;

const tables = new Map<string, WeakRef<HostTensor>>();

/** The curve at each int16 from the lowest on, which has `wholeBits` before the point. */
export function tableOf(curve: Curve, wholeBits: number): HostTensor {
  const known = tables.get(curve + wholeBits)?.deref();
  if (known) return known;
  const data = new Int16Array(2 * UNIT);
  for (let x = 0; x <= UNIT; x++) [data[UNIT + x], data[UNIT - x]] = CURVES[curve](x, wholeBits);
  const table: HostTensor = { dtype: "int16", shape: [data.length], data };
  tables.set(curve + wholeBits, new WeakRef(table));
  return table;
}
