/** Finds which of a call's sizes should be free, from the calls so far. */
import { plus } from "./arithmetic.ts";
import { isFree, type SizeScope, type Sizing } from "./scope.ts";

/** After this many traces that could not keep a size free, it stays plain. */
const MOST_PINS = 2;

/** The sizes of one call, as a trace takes them. */
export interface Pattern {
  readonly sizes: readonly number[];
  /** For each variable of the scope, the place of the size that gives its value. */
  readonly leaders: readonly number[];
}

/**
 * A size that has never changed stays plain. Those that have always changed by the same amount,
 * such as the lengths of a cache and of its mask, share a variable, so that a trace can tell that
 * they agree.
 */
export class Variation {
  private readonly first: readonly number[];
  /** Sizes that have moved together have one label, which is 0 if they have not moved. */
  private readonly labels: readonly number[];
  private readonly pins: number[];

  constructor(first: readonly number[], labels = first.map(() => 0), pins = first.map(() => 0)) {
    this.first = first;
    this.labels = labels;
    this.pins = pins;
  }

  /** A copy, so that a call that then fails need leave no mark. */
  after(sizes: readonly number[]): Variation {
    const known = new Map([["0 0", 0]]);
    const labels = this.labels.map((label, place) => {
      const history = `${label} ${sizes[place] - this.first[place]}`;
      if (!known.has(history)) known.set(history, known.size);
      return known.get(history) as number;
    });
    return new Variation(this.first, labels, [...this.pins]);
  }

  /** For the sizes that it came `after`. */
  patternFor(given: readonly number[], scope: SizeScope): Pattern {
    const { labels, pins } = this;
    const canBeFree = (place: number): boolean =>
      labels[place] !== 0 && given[place] >= 2 && pins[place] < MOST_PINS;
    const smallestFirst = [...given.keys()].filter(canBeFree).sort((a, b) => given[a] - given[b]);
    const sizes = [...given];
    const leaders = new Map<number, number>();
    for (const place of smallestFirst) {
      const leader = leaders.get(labels[place]) ?? place;
      leaders.set(labels[place], leader);
      sizes[place] =
        leader === place
          ? scope.variable(given[place])
          : plus(sizes[leader], given[place] - given[leader]);
    }
    return { sizes, leaders: [...leaders.values()] };
  }

  /** Notes that a trace could not keep the size at `place` free. */
  pin(place: number): void {
    for (const [other, label] of this.labels.entries())
      if (label === this.labels[place]) this.pins[other]++;
  }
}

/** The sizes of a trace at those of another call, or undefined if the trace does not hold there. */
export function matchPattern(
  { sizes, leaders }: Pattern,
  scope: SizeScope,
  given: readonly number[],
): Sizing | undefined {
  // The plain ones first, since they are the quickest to refuse.
  if (sizes.some((size, place) => !isFree(size) && size !== given[place])) return undefined;
  const sizing = scope.at(leaders.map((place) => given[place]));
  return sizing && sizes.every((size, place) => sizing(size) === given[place]) ? sizing : undefined;
}
