/**
 * Works out all of a scope's sizes for a new call. It comes just after a model's weights have
 * passed through the caches, so it reads one flat list and not a web of objects.
 */
import type { Polynomial } from "./polynomial.ts";

/** The values that a size may take. */
export interface Condition {
  least: number;
  most: number;
  readonly excluded: number[];
}

/** For each size: its terms, then -1 or its condition. Each list follows its length. */
export function flatten(sizes: readonly [Polynomial, Condition | undefined][]): Float64Array {
  const program: number[] = [];
  for (const [polynomial, condition] of sizes) {
    program.push(polynomial.length);
    for (const { coefficient, factors } of polynomial)
      program.push(coefficient, factors.length, ...factors);
    if (!condition) program.push(-1);
    else
      program.push(
        condition.excluded.length,
        condition.least,
        condition.most,
        ...condition.excluded,
      );
  }
  return Float64Array.from(program);
}

/**
 * Fills `values` in the order in which the sizes were made, and stops with false at a condition
 * that fails. So an unknown is computed only where the conditions before it hold.
 */
export function evaluateAll(
  program: Float64Array,
  unknown: (index: number) => number,
  values: Float64Array,
): boolean {
  const unknowns: number[] = [];
  for (let index = 0, at = 0; at < program.length; index++) {
    let sum = 0;
    for (let terms = program[at++]; terms > 0; terms--) {
      let product = program[at++];
      for (let factors = program[at++]; factors > 0; factors--) {
        const factor = program[at++];
        while (unknowns.length <= factor) unknowns.push(unknown(unknowns.length));
        product *= unknowns[factor];
      }
      sum += product;
    }
    values[index] = sum;
    let excluded = program[at++];
    if (excluded < 0) continue;
    if (!(sum >= program[at++] && sum <= program[at++])) return false;
    for (; excluded > 0; excluded--) if (sum === program[at++]) return false;
  }
  return true;
}
