/** What `adapt` keeps of numbers while they stream by. NaN is a gap, and is left out. */
import { invalid } from "@tfn/core/internal";

const refuseInfinite = (value: number, where: string): never =>
  invalid(`the data hold ${value}${where}. Mend it, or make it NaN, which counts as a gap.`);

/** The mean and variance of each feature, by Welford's method. */
export class Moments {
  private readonly counts: Float64Array;
  private readonly means: Float64Array;
  private readonly squares: Float64Array;

  constructor(features: number) {
    [this.counts, this.means, this.squares] = [0, 1, 2].map(() => new Float64Array(features));
  }

  /** The features are the last axis. */
  add(values: Float64Array): void {
    const { counts, means, squares } = this;
    for (
      let at = 0, feature = 0;
      at < values.length;
      at++, feature = (feature + 1) % counts.length
    ) {
      const value = values[at];
      if (Number.isNaN(value)) continue;
      if (!Number.isFinite(value)) refuseInfinite(value, ` in feature ${feature}`);
      const before = value - means[feature];
      means[feature] += before / ++counts[feature];
      squares[feature] += before * (value - means[feature]);
    }
  }

  result(): [means: Float64Array, variances: Float64Array] {
    const { counts, means, squares } = this;
    if (counts.includes(0)) invalid(`feature ${counts.indexOf(0)} has no value that is not NaN.`);
    return [means, squares.map((total, feature) => total / counts[feature])];
  }
}

/** Up to this many values give exact quantiles. Beyond, a rank is off by less than a ten-thousandth of the count. */
const LEVEL_SIZE = 1 << 18;

/** A full level is sorted, and every second value moves up to count double. */
export class Quantiles {
  private readonly levels: number[][] = [[]];
  private count = 0;
  private halvings = 0;

  add(values: Float64Array): void {
    for (const value of values) {
      if (Number.isNaN(value)) continue;
      if (!Number.isFinite(value)) refuseInfinite(value, "");
      this.count++;
      if (this.levels[0].push(value) === LEVEL_SIZE) this.halve(0);
    }
  }

  /** The boundaries between `bins` bins that hold equally many values. */
  result(bins: number): number[] {
    if (this.count === 0) invalid("the data have no value that is not NaN.");
    const sorted = this.levels.map((level) => Float64Array.from(level).sort());
    const next = sorted.map(() => 0);
    const boundaries: number[] = [];
    for (let rank = 0; boundaries.length < bins - 1; ) {
      const heads = sorted.map((values, level) => values[next[level]] ?? Infinity);
      const level = heads.indexOf(Math.min(...heads));
      next[level]++;
      rank += 2 ** level;
      while (
        boundaries.length < bins - 1 &&
        rank > Math.floor(((boundaries.length + 1) * this.count) / bins)
      )
        boundaries.push(heads[level]);
    }
    return boundaries;
  }

  private halve(level: number): void {
    const sorted = Float64Array.from(this.levels[level].splice(0)).sort();
    this.levels[level + 1] ??= [];
    const above = this.levels[level + 1];
    // Taking odd and even places in turn keeps the errors from adding up.
    for (let at = this.halvings++ % 2; at < sorted.length; at += 2) above.push(sorted[at]);
    if (above.length === LEVEL_SIZE) this.halve(level + 1);
  }
}
