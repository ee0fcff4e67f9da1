/** Says how two records of a model differ. Each function gives undefined if they do not. */
import { type Calls, isExact, type Ports, type Steps, type Stored } from "./observation.ts";

export type Difference = string | undefined;

/** Errors that rounding explains, as shares of the largest value and of the largest update. */
export interface Tolerance {
  readonly value: number;
  readonly update: number;
  /** Of a weight as it is stored. */
  readonly rounding: number;
}

/** Keras rounds after each op of a half-precision layer, and tfn only at the end. */
export function toleranceFor(computeDtypes: readonly string[]): Tolerance {
  if (computeDtypes.includes("bfloat16")) return { value: 5e-2, update: 2e-1, rounding: 2 ** -7 };
  if (computeDtypes.includes("float16")) return { value: 1e-2, update: 5e-2, rounding: 2 ** -10 };
  return { value: 1e-4, update: 1e-3, rounding: 2 ** -22 };
}

/** Values that should be 0 come out as the rounding errors of terms of about this size. */
const SMALLEST_SCALE = 0.01;

/** Two means of the same distribution are this many standard errors apart once in 100,000 times. */
const STANDARD_ERRORS = 5;

const sum = (values: readonly number[]): number => values.reduce((total, x) => total + x, 0);
const mean = (values: readonly number[]): number => sum(values) / values.length;
const numbersOf = ({ values }: Stored): number[] => values.map(Number);
const largest = (values: readonly number[]): number =>
  values.reduce((most, x) => (Number.isFinite(x) ? Math.max(most, Math.abs(x)) : most), 0);
const typeOf = ({ dtype, shape }: Stored): string => `${dtype} [${shape.join(", ")}]`;

function firstOf<T>(items: readonly T[], differ: (item: T, at: number) => Difference): Difference {
  return items.map(differ).find((difference) => difference !== undefined);
}

export const within = (place: string, difference: Difference): Difference =>
  difference && `${place}: ${difference}`;

function numberDifference(got: number[], want: number[], allowed: number): Difference {
  const at = want.findIndex((x, i) => !Object.is(x, got[i]) && !(Math.abs(x - got[i]) <= allowed));
  return at < 0 ? undefined : `has ${got[at]} at ${at}, not ${want[at]}`;
}

export function tensorDifference(got: Stored, want: Stored, tolerance: Tolerance): Difference {
  if (typeOf(got) !== typeOf(want)) return `is ${typeOf(got)}, not ${typeOf(want)}`;
  if (isExact(want.dtype)) {
    const at = want.values.findIndex((value, index) => value !== got.values[index]);
    return at < 0 ? undefined : `has "${got.values[at]}" at ${at}, not "${want.values[at]}"`;
  }
  const scale = Math.max(largest(numbersOf(want)), SMALLEST_SCALE);
  return numberDifference(numbersOf(got), numbersOf(want), tolerance.value * scale);
}

/** Each is one number for a draw. The next draw shows how much one differs from another. */
const STATISTICS: Record<string, (draw: number[], next: number[]) => number> = {
  size: (draw) => draw.length,
  mean: (draw) => mean(draw),
  "root mean square": (draw) => Math.sqrt(mean(draw.map((x) => x * x))),
  "share of zeros": (draw) => mean(draw.map((x) => Number(x === 0))),
  "mean weighted by position": (draw) => mean(draw.map((x, at) => x * Math.cos(at))),
  "step between neighbours": (draw) => mean(draw.map((x, at) => Math.abs(x - draw.at(at - 1)!))),
  "distance between draws": (draw, next) =>
    mean(draw.map((x, at) => Math.abs(x - next[at % next.length]))),
};

function distributionDifference(got: Stored[], want: Stored[], tolerance: Tolerance): Difference {
  const hasOneShape = want.every((draw) => typeOf(draw) === typeOf(want[0]));
  if (got[0].dtype !== want[0].dtype || (hasOneShape && typeOf(got[0]) !== typeOf(want[0])))
    return `is ${typeOf(got[0])}, not ${typeOf(want[0])}`;
  if (want[0].dtype === "string") return tensorDifference(got[0], want[0], tolerance);
  const sides = [got, want].map((draws) => draws.map(numbersOf));
  const rounding = tolerance.value * largest(sides[1][0]);
  return firstOf(Object.entries(STATISTICS), ([name, statistic]) => {
    const [ours, theirs] = sides.map((draws) =>
      draws.map((draw, at) => statistic(draw, draws.at(at - 1)!)),
    );
    const squares = [ours, theirs].flatMap((side) => side.map((x) => (x - mean(side)) ** 2));
    const variance = sum(squares) / (squares.length - 2);
    const standardError = Math.sqrt(variance * (1 / ours.length + 1 / theirs.length));
    // Neighbouring distances share a draw, so they are worth half as many.
    const dependence = statistic.length === 2 ? Math.SQRT2 : 1;
    const allowed = STANDARD_ERRORS * standardError * dependence + rounding;
    if (Math.abs(mean(ours) - mean(theirs)) <= allowed) return undefined;
    return `its ${name} averages ${mean(ours).toPrecision(4)}, not ${mean(theirs).toPrecision(4)}`;
  });
}

export function callsDifference(
  got: readonly Ports[],
  want: Calls,
  tolerance: Tolerance,
): Difference {
  const [ours, keys] = [got[0], want.outputs[0]].map((ports) => Object.keys(ports));
  if (ours.toSorted().join() !== keys.toSorted().join())
    return `the outputs are ${ours.join(", ")}, not ${keys.join(", ")}`;
  return firstOf(keys, (key) => {
    const [drawn, wanted] = [got, want.outputs].map((calls) =>
      calls.map((ports) => (ports as Record<string, Stored>)[key]),
    );
    if (want.isRandom)
      return within(`output ${key}`, distributionDifference(drawn, wanted, tolerance));
    return firstOf(wanted, (tensor, call) =>
      within(`output ${key} of call ${call}`, tensorDifference(drawn[call], tensor, tolerance)),
    );
  });
}

/** Weights are paired by the values that they start from, since names and orders vary. */
export function weightsDifference(
  got: readonly { before: Stored; after: Stored }[],
  want: Steps["weights"],
  tolerance: Tolerance,
): Difference {
  const updateOf = ({ before, after }: (typeof got)[number]): number[] =>
    numbersOf(after).map((x, at) => x - Number(before.values[at]));
  const largestUpdate = largest(want.flatMap(updateOf));
  return firstOf(want, (weight) => {
    const [start, update] = [numbersOf(weight.before), updateOf(weight)];
    const rounding = tolerance.rounding * largest(start);
    const distanceOf = ({ before }: (typeof got)[number]): number =>
      largest(numbersOf(before).map((x, at) => x - start[at]));
    // A call in training has already changed some weights, such as moving statistics.
    const [twin] = got
      .filter(({ before }) => before.values.length === start.length)
      .filter((candidate) => distanceOf(candidate) <= tolerance.value * largest(start))
      .sort((a, b) => distanceOf(a) - distanceOf(b));
    if (!twin)
      return largest(update) > 0 ? `no weight has the values of ${weight.name}` : undefined;
    // A gradient that should cancel to 0 is left with the rounding errors of the others.
    const scale = Math.max(largest(update), largestUpdate / 10);
    const allowed = tolerance.update * scale + 2 * rounding;
    return within(
      `the update of ${weight.name}`,
      numberDifference(updateOf(twin), update, allowed),
    );
  });
}
