/** Random numbers that depend only on where they are used, so that a pass can be replayed. */

/** MurmurHash3's finaliser. */
function mix(word: number): number {
  const first = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

const GOLDEN = 0x9e3779b9;

/** 32 bits for one `index` of a seed. It serves as a seed in turn. */
export const derive = (seed: number, index: number): number =>
  mix(mix(seed + GOLDEN) + Math.imul(index + 1, GOLDEN));

/** A whole number from 0 up to `count`. */
export const below = (count: number, seed: number, index: number): number =>
  Math.floor((derive(seed, index) / 2 ** 32) * count);

export function shuffleInPlace<Item>(items: Item[], seed: number): Item[] {
  for (let last = items.length - 1; last > 0; last--) {
    const other = below(last + 1, seed, last);
    [items[last], items[other]] = [items[other], items[last]];
  }
  return items;
}
