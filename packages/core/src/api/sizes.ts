/**
 * `tfn.sizes`: arithmetic on sizes. On a free size it gives a free size, where JavaScript's own gives one number.
 *
 * @module
 */
import * as arithmetic from "../sizes/arithmetic.ts";
import { exampleOf } from "../sizes/scope.ts";
import { invalid } from "../support/errors.ts";

function checked(name: string, ...sizes: number[]): [number, number] {
  const odd = sizes.map(exampleOf).findIndex((size) => !Number.isSafeInteger(size));
  if (odd >= 0) invalid(`sizes.${name} takes two whole numbers, but got ${String(sizes[odd])}.`);
  return sizes as [number, number];
}

const divisor = (name: string, b: number): number =>
  arithmetic.sameSize(b, 0) ? invalid(`sizes.${name} cannot divide by 0.`) : b;

/**
 * `a + b`.
 *
 * @example
 * tfn.sizes.add(3, 1);
 */
export const add = (a: number, b: number): number => arithmetic.plus(...checked("add", a, b));

/**
 * `a - b`.
 *
 * @example
 * tfn.sizes.sub(3, 1);
 */
export const sub = (a: number, b: number): number => arithmetic.minus(...checked("sub", a, b));

/**
 * `a * b`.
 *
 * @example
 * tfn.sizes.mul(3, 2);
 */
export const mul = (a: number, b: number): number => arithmetic.times(...checked("mul", a, b));

/**
 * `a / b`, rounded down.
 *
 * @example
 * tfn.sizes.floorDiv(7, 2);
 */
export const floorDiv = (a: number, b: number): number =>
  arithmetic.quotient(...checked("floorDiv", a, divisor("floorDiv", b)));

/**
 * What `floorDiv` leaves over, which has the sign of `b`.
 *
 * @example
 * tfn.sizes.mod(7, 2);
 */
export const mod = (a: number, b: number): number =>
  arithmetic.remainder(...checked("mod", a, divisor("mod", b)));

/**
 * The smaller of two sizes.
 *
 * @example
 * tfn.sizes.min(7, 2);
 */
export const min = (a: number, b: number): number => arithmetic.smaller(...checked("min", a, b));

/**
 * The larger of two sizes.
 *
 * @example
 * tfn.sizes.max(7, 2);
 */
export const max = (a: number, b: number): number => arithmetic.larger(...checked("max", a, b));
