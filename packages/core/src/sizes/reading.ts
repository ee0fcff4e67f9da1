/** Tells when a user's code gets hold of a free size, after which anything may depend on it. */

/** It is typed as `number`, and is a `FreeSize`. */
type Size = number;

export class SizeWatch {
  readonly scope: object;
  hasSeenRead = false;
  /** The sizes that were turned into text, by their values. */
  readonly spelled = new Map<number, Size>();

  constructor(scope: object) {
    this.scope = scope;
  }
}

/** Present while a user's own code runs on free sizes. */
export let watch: SizeWatch | undefined;

export function withWatch<T>(inner: SizeWatch | undefined, body: () => T): T {
  const outer = watch;
  watch = inner;
  try {
    return body();
  } finally {
    watch = outer;
  }
}

/** For tfn's own code, which treats free sizes as they must be treated. */
export const unwatched = <T>(body: () => T): T => (watch ? withWatch(undefined, body) : body());

export function noteRead(size: Size): Size {
  if (watch && typeof size !== "number") watch.hasSeenRead = true;
  return size;
}

/** A copy that notes when a free size is read from it. Reading its other sizes counts for nothing. */
export function watchedShape(shape: readonly Size[]): readonly Size[] {
  const copy = [...shape];
  shape.forEach((size, axis) => {
    if (typeof size !== "number") Object.defineProperty(copy, axis, { get: () => noteRead(size) });
  });
  return Object.freeze(copy);
}

/** The free size that a number in a text may have come from. A wrong guess fails the audit. */
export const unspelled = (number: number): Size => watch?.spelled.get(number) ?? number;
