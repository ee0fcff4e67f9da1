import {
  ceilQuotient,
  derive,
  exampleOf,
  isFree,
  isLess,
  larger,
  matchPattern,
  minus,
  plus,
  quotient,
  remainder,
  SizeScope,
  sameSize,
  smaller,
  times,
  Variation,
} from "@tfn/core/internal";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { planArena } from "../../packages/compiler/src/plan/arena.ts";

const positive = (size) => larger(size, 1);
const STEPS = [
  plus,
  minus,
  times,
  smaller,
  larger,
  (a, b) => quotient(a, positive(b)),
  (a, b) => ceilQuotient(a, positive(b)),
  (a, b) => remainder(a, positive(b)),
  (a, b) => (isLess(a, b) ? a : plus(b, 3)),
  (a, b) => (sameSize(a, b) ? 7 : a),
  (a, b) => derive([a, b], ([p, q]) => p ^ q),
  (a, b) => a + b,
];
const variables = fc.array(fc.integer({ min: 0, max: 9 }), { minLength: 3, maxLength: 3 });
const programs = fc.array(fc.tuple(fc.nat(STEPS.length - 1), fc.nat(), fc.nat()), { maxLength: 6 });

function run(program, given) {
  const values = [...given, 2, 3, -4];
  for (const [step, a, b] of program)
    values.push(STEPS[step](values[a % values.length], values[b % values.length]));
  return values;
}

test("wherever a scope's conditions hold, its sizes are what plain numbers give", () => {
  let held = 0;
  fc.assert(
    fc.property(programs, variables, variables, (program, example, other) => {
      const scope = new SizeScope();
      const sizes = run(
        program,
        example.map((size) => scope.variable(size)),
      );
      const at = (sizing) => sizes.map((size) => sizing(size) + 0);
      const plain = (given) => run(program, given).map((size) => size + 0);
      expect(at(exampleOf)).toEqual(plain(example));
      expect(at(scope.at(example))).toEqual(plain(example));
      const sizing = scope.at(other);
      // A variable below 2 is a plain number, which its maker must compare.
      if (!sizing || example.some((size, place) => size < 2 && size !== other[place])) return;
      held++;
      expect(at(sizing)).toEqual(plain(other));
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect(held).toBeGreaterThan(300);
});

test("sizes that have moved together share a variable, until they part", () => {
  const together = new Variation([1, 5, 6, 64]).after([1, 8, 9, 64]);
  const scope = new SizeScope();
  const pattern = together.patternFor([1, 8, 9, 64], scope);
  expect(pattern.sizes.map(isFree)).toEqual([false, true, true, false]);
  expect(pattern.leaders).toEqual([1]);
  expect(matchPattern(pattern, scope, [1, 20, 21, 64])(pattern.sizes[2])).toBe(21);
  expect(matchPattern(pattern, scope, [1, 20, 22, 64])).toBeUndefined();
  expect(matchPattern(pattern, scope, [2, 20, 21, 64])).toBeUndefined();
  const parted = together.after([1, 20, 22, 64]).patternFor([1, 20, 22, 64], new SizeScope());
  expect(parted.leaders).toEqual([1, 2]);
});

test("each buffer of an arena has the lowest place that is free for its lifetime", () => {
  const buffers = fc.array(fc.tuple(fc.nat(70), fc.nat(2), fc.nat(9)), { maxLength: 40 });
  fc.assert(
    fc.property(buffers, (drawn) => {
      let first = 0;
      const lifetimes = drawn.map(([byteLength, wait, span]) => {
        first += wait;
        return { byteLength, first, last: first + span };
      });
      const { offsets, byteLength } = planArena(lifetimes, 8);
      const endOf = (index) => offsets[index] + Math.ceil(lifetimes[index].byteLength / 8) * 8;
      for (const [index, buffer] of lifetimes.entries()) {
        const alive = [...lifetimes.keys()]
          .slice(0, index)
          .filter((old) => lifetimes[old].last >= buffer.first && lifetimes[old].byteLength > 0);
        let lowest = 0;
        while (
          alive.some((old) => lowest < endOf(old) && offsets[old] < lowest + buffer.byteLength)
        )
          lowest += 8;
        expect(offsets[index]).toBe(lowest);
      }
      expect(byteLength).toBe(Math.max(0, ...lifetimes.map((_, index) => endOf(index))));
    }),
    { seed: 1, numRuns: 300 },
  );
});
