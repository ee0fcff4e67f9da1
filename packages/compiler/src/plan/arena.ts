import { deriveAll } from "@tfn/core/internal";

export interface Lifetime {
  readonly byteLength: number;
  /** The first and last commands that touch the buffer. */
  readonly first: number;
  readonly last: number;
}

/** The gaps between the buffers that are alive, lowest first. The last one never ends. */
class Gaps {
  private readonly starts = [0];
  private readonly ends = [Number.POSITIVE_INFINITY];

  take(size: number): number {
    const { starts, ends } = this;
    let index = 0;
    while (ends[index] - starts[index] < size) index++;
    const start = starts[index];
    starts[index] += size;
    if (starts[index] === ends[index]) this.remove(index);
    return start;
  }

  give(start: number, end: number): void {
    const { starts, ends } = this;
    let next = 0;
    while (starts[next] < end) next++;
    if (starts[next] === end) starts[next] = start;
    else {
      starts.splice(next, 0, start);
      ends.splice(next, 0, end);
    }
    if (next === 0 || ends[next - 1] < start) return;
    starts[next] = starts[next - 1];
    this.remove(next - 1);
  }

  private remove(index: number): void {
    this.starts.splice(index, 1);
    this.ends.splice(index, 1);
  }
}

/** Outside `planArena`, so that it holds nothing but numbers. */
function placer(lifetimes: readonly Lifetime[], alignment: number) {
  const byLast = [...lifetimes.keys()].sort((a, b) => lifetimes[a].last - lifetimes[b].last);
  return (byteLengths: readonly number[]): number[] => {
    const gaps = new Gaps();
    const offsets: number[] = [];
    const ends: number[] = [];
    let arenaBytes = 0;
    for (let index = 0, dead = 0; index < lifetimes.length; index++) {
      for (; lifetimes[byLast[dead]].last < lifetimes[index].first; dead++) {
        const old = byLast[dead];
        if (ends[old] > offsets[old]) gaps.give(offsets[old], ends[old]);
      }
      const size = Math.ceil(byteLengths[index] / alignment) * alignment;
      offsets.push(size > 0 ? gaps.take(size) : 0);
      ends.push(offsets[index] + size);
      arenaBytes = Math.max(arenaBytes, ends[index]);
    }
    offsets.push(arenaBytes);
    return offsets;
  };
}

/**
 * Gives each buffer the lowest offset that is free for its lifetime, so that a model keeps
 * returning to the same few megabytes of cache. `lifetimes` is in order of `first`.
 */
export function planArena(
  lifetimes: readonly Lifetime[],
  alignment: number,
): { offsets: number[]; byteLength: number } {
  const byteLengths = lifetimes.map(({ byteLength }) => byteLength);
  const offsets = deriveAll(byteLengths, placer(lifetimes, alignment));
  return { offsets, byteLength: offsets[lifetimes.length] };
}
