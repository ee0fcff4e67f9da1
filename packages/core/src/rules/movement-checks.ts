/** Checks of sizes and shapes, for the rules of ops that move elements or slide a window. */

import { isAtMost, isLess, quotient, remainder, sameSize } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { compatibleShapes, formatShape, type Shape } from "../tensor/shape.ts";
import { checkRank, numbersOf, type Operand } from "./rule.ts";

/** Old graphs hold a one-element vector where a scalar is meant. */
export function onlyNumberOf(name: string, operand: Operand): number {
  if (operand.size !== 1) checkRank(name, operand, 0);
  return numbersOf(operand)[0];
}

export function checkNotNegative(name: string, numbers: number[]): number[] {
  if (numbers.some((number) => isLess(number, 0))) {
    invalid(`${name} cannot be negative, but got [${numbers}].`);
  }
  return numbers;
}

export function checkBetween(name: string, value: number, least: number, most: number): number {
  if (isAtMost(least, value) && isAtMost(value, most)) return value;
  return invalid(`${name} must be from ${least} to ${most}, but is ${value}.`);
}

/** Requires `shape` to match `wanted`, and returns the sizes that either knows. */
export function checkMatches(name: string, shape: Shape, wanted: Shape): number[] {
  if (!compatibleShapes(shape, wanted)) {
    invalid(`${name} must have shape ${formatShape(wanted)}, but has ${formatShape(shape)}.`);
  }
  return shape.map((size, axis) => (size === -1 ? wanted[axis] : size));
}

/** Requires `shape` to begin with `prefix`, and returns the rest of it. */
export function shapeAfter(name: string, shape: Shape, prefix: Shape): number[] {
  const rest = shape.slice(prefix.length);
  checkMatches(name, shape, [...prefix, ...rest]);
  return rest;
}

/** `size / parts`, which must be whole. An unknown size stays unknown. */
export function divideSize(name: string, size: number, parts: number): number {
  if (size === -1) return -1;
  if (!sameSize(remainder(size, parts), 0))
    invalid(`${name} is ${size}, which ${parts} does not divide.`);
  return quotient(size, parts);
}
