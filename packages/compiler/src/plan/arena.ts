export interface Lifetime {
  readonly byteLength: number;
  /** The first and last commands that touch the buffer. */
  readonly first: number;
  readonly last: number;
}

/**
 * Gives each buffer the lowest offset that is free for its lifetime, so that a model keeps
 * returning to the same few megabytes of cache. `lifetimes` is in order of `first`.
 */
export function planArena(
  lifetimes: readonly Lifetime[],
  alignment: number,
): {
  offsets: number[];
  byteLength: number;
} {
  let live: { start: number; end: number; last: number }[] = [];
  let byteLength = 0;
  const offsets = lifetimes.map((buffer) => {
    const size = Math.ceil(buffer.byteLength / alignment) * alignment;
    live = live.filter(({ last }) => last >= buffer.first);
    let start = 0;
    let index = 0;
    while (index < live.length && live[index].start - start < size) start = live[index++].end;
    live.splice(index, 0, { start, end: start + size, last: buffer.last });
    byteLength = Math.max(byteLength, start + size);
    return start;
  });
  return { offsets, byteLength };
}
