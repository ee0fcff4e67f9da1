/** Arithmetic and comparisons of whole numbers that keep a free size free. */
import {
  add,
  constant,
  constantOf,
  divide,
  multiply,
  type Polynomial,
  subtract,
} from "./polynomial.ts";
import { exampleOf, type SizeScope, sizeKey, symbolOf } from "./scope.ts";

const arePlain = (a: number, b: number): boolean => typeof a === "number" && typeof b === "number";

const scopeOf = (a: number, b: number): SizeScope | undefined =>
  (symbolOf(a) ?? symbolOf(b))?.scope;

function polynomialOf(size: number, scope: SizeScope): Polynomial {
  const symbol = symbolOf(size);
  if (symbol?.scope === scope && !symbol.isSettled) return symbol.polynomial;
  return constant(Number(size));
}

function combine(
  a: number,
  b: number,
  operation: (a: Polynomial, b: Polynomial) => Polynomial,
): number {
  const scope = scopeOf(a, b);
  // Whatever is no size at all, such as undefined, is for the caller's checks to refuse.
  if (!scope) return Number.NaN;
  return scope.sizeOf(operation(polynomialOf(a, scope), polynomialOf(b, scope)));
}

export const plus = (a: number, b: number): number => (arePlain(a, b) ? a + b : combine(a, b, add));

export const minus = (a: number, b: number): number =>
  arePlain(a, b) ? a - b : combine(a, b, subtract);

export const times = (a: number, b: number): number =>
  arePlain(a, b) ? a * b : combine(a, b, multiply);

export const sumOf = (sizes: readonly number[]): number => sizes.reduce(plus, 0);

function applied(
  op: string,
  operation: (a: number, b: number) => number,
  a: number,
  b: number,
): number {
  const scope = scopeOf(a, b);
  if (!scope) return operation(a, b);
  const [left, right] = [a, b].map((size) => scope.sizeOf(polynomialOf(size, scope)));
  if (arePlain(left, right)) return operation(left, right);
  return scope.atom(
    {
      op,
      operands: [left, right],
      example: operation(exampleOf(left), exampleOf(right)),
      compute: (sizing) => operation(sizing(left), sizing(right)),
    },
    `${op} ${sizeKey(left)} ${sizeKey(right)}`,
  );
}

const floorQuotient = (a: number, b: number): number => Math.floor(a / b);

/** Rounded down. */
export function quotient(a: number, b: number): number {
  const scope = arePlain(a, b) ? undefined : scopeOf(a, b);
  if (!scope) return floorQuotient(a, b);
  if (sameSize(b, 0)) return floorQuotient(a, 0);
  const { whole, rest } = divide(polynomialOf(a, scope), polynomialOf(b, scope));
  const ofRest = rest.length > 0 ? applied("FloorDiv", floorQuotient, scope.sizeOf(rest), b) : 0;
  return plus(scope.sizeOf(whole), ofRest);
}

/** Rounded up. `b` is positive. */
export const ceilQuotient = (a: number, b: number): number => quotient(plus(a, minus(b, 1)), b);

/** It has the sign of `b`. */
export const remainder = (a: number, b: number): number => minus(a, times(quotient(a, b), b));

export const roundUp = (size: number, multiple: number): number =>
  times(ceilQuotient(size, multiple), multiple);

/** `a - b` is `sign * (free - bound)`, in one form, so that conditions on one size come together. */
function differenceOf(a: number, b: number, scope: SizeScope) {
  const signed = subtract(polynomialOf(a, scope), polynomialOf(b, scope));
  const sign = signed[0]?.coefficient < 0 ? -1 : 1;
  const difference = multiply(signed, constant(sign));
  const offset = constantOf(difference);
  return { sign, free: scope.sizeOf(subtract(difference, constant(offset))), bound: -offset };
}

/** The two in rising order, if the conditions so far tell it. */
function inOrder(a: number, b: number): [number, number] | undefined {
  const scope = scopeOf(a, b);
  if (!scope) return undefined;
  const { sign, free, bound } = differenceOf(a, b, scope);
  const [least, most] = scope.rangeOf(free);
  if (least < bound && most > bound) return undefined;
  return (least >= bound ? sign : -sign) > 0 ? [b, a] : [a, b];
}

export const smaller = (a: number, b: number): number =>
  inOrder(a, b)?.[0] ?? applied("Minimum", Math.min, a, b);

export const larger = (a: number, b: number): number =>
  inOrder(a, b)?.[1] ?? applied("Maximum", Math.max, a, b);

/** Equality, which for a free size becomes a condition of its scope. */
export function sameSize(a: number, b: number): boolean {
  if (a === b) return true;
  const scope = arePlain(a, b) ? undefined : scopeOf(a, b);
  if (!scope) return false;
  const { free, bound } = differenceOf(a, b, scope);
  const isSame = exampleOf(free) === bound;
  if (isSame) scope.require(free, bound, bound);
  else scope.require(free, -Infinity, Infinity, bound);
  if (isSame && typeof b === "number") scope.require(a, b, b);
  return isSame;
}

/**
 * Equality that holds at every size, and so needs no condition. It is for shortcuts: a crop that
 * cuts nothing at even sizes would otherwise double the templates, at each level of a U-Net.
 */
export function isAlwaysSame(a: number, b: number): boolean {
  const scope = arePlain(a, b) ? undefined : scopeOf(a, b);
  if (!scope) return a === b;
  const { free, bound } = differenceOf(a, b, scope);
  return scope.rangeOf(free).every((end) => end === bound);
}

/** `a < b`, which for a free size becomes a condition of its scope. */
export function isLess(a: number, b: number): boolean {
  const scope = arePlain(a, b) ? undefined : scopeOf(a, b);
  if (!scope || a === -Infinity || b === Infinity) return exampleOf(a) < exampleOf(b);
  const { sign, free, bound } = differenceOf(a, b, scope);
  // The first whole number on the upper side of the comparison.
  const border = sign > 0 ? Math.ceil(bound) : Math.floor(bound) + 1;
  const isBelow = exampleOf(free) < border;
  if (isBelow) scope.require(free, -Infinity, border - 1);
  else scope.require(free, border, Infinity);
  return isBelow === sign > 0;
}

export const isAtMost = (a: number, b: number): boolean =>
  arePlain(a, b) ? a <= b : a === -Infinity || b === Infinity || !isLess(b, a);

/**
 * For a choice that changes the speed, and no bit. It stands until `size` is twice as far, so that
 * the layers of a network, which cross `limit` one after another, do not each start a template.
 */
export function isRoughlyLess(size: number, limit: number): boolean {
  const isBelow = exampleOf(size) < limit;
  return isLess(size, isBelow ? 2 * limit : Math.ceil(limit / 2));
}

/** As a shape holds it: 0 and 1 are plain numbers, so that `===` and broadcasting see them. */
export const asAxisSize = (size: number): number =>
  isLess(size, 2) && sameSize(size, exampleOf(size)) ? exampleOf(size) : size;
