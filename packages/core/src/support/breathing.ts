/** How long work on the caller's thread, such as loading and saving, lets the event loop turn. */
import { throwIfAborted } from "./errors.ts";

/** Work that may be paused wherever it yields. */
export type Work<Result> = Generator<void, Result, void>;

/** The longest that such work keeps the thread, between the places where it may pause. */
const SLICE_MS = 4;
/** Copying this many bytes to fresh memory takes about a millisecond. */
export const PIECE_BYTES: number = 1 << 21;

const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => void };

let sliceStart = 0;
let lastTurn = Promise.resolve();

/** Resolves after the event loop has had a turn. Timers are slow, and slower in a hidden tab. */
export const breathe = (): Promise<void> =>
  new Promise((resolve) => {
    if (setImmediate) return setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });

// Node takes milliseconds to load `performance`. The date, unlike that, may be set back.
const isDue = (): boolean => Math.abs(Date.now() - sliceStart) >= SLICE_MS;

/** Each caller gets a turn of the event loop to itself, or their slices would add up. */
export async function breatheIfDue(): Promise<void> {
  if (!isDue()) return;
  lastTurn = lastTurn.then(breathe);
  await lastTurn;
  sliceStart = Date.now();
}

export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Cancelled work is unwound as by an error. */
export async function inSlices<Result>(work: Work<Result>, signal?: AbortSignal): Promise<Result> {
  for (;;) {
    if (isDue()) await breatheIfDue();
    try {
      throwIfAborted(signal);
    } catch (error) {
      work.throw(error);
      throw error;
    }
    const step = work.next();
    if (step.done) return step.value;
  }
}

export function* inOneStep<Result>(body: () => Result): Work<Result> {
  const result = body();
  yield;
  return result;
}

/** Runs `body` in some surroundings, such as under a tape, and then restores those from before. */
export type Surround = <T>(body: () => T) => T;

/** Other work may run between two steps, so the surroundings are set up anew for each. */
export function* surrounded<Result>(surround: Surround, work: Work<Result>): Work<Result> {
  const advance = (): IteratorResult<void, Result> => work.next();
  for (let next = advance; ; ) {
    const step = surround(next);
    if (step.done) return step.value;
    try {
      yield;
      next = advance;
    } catch (error) {
      next = () => work.throw(error);
    }
  }
}

export function* copyBytes(source: Uint8Array, target: Uint8Array, offset = 0): Work<void> {
  for (let start = 0; start < source.length; start += PIECE_BYTES) {
    target.set(source.subarray(start, start + PIECE_BYTES), offset + start);
    yield;
  }
}

export function* copyOfBytes(source: Uint8Array): Work<Uint8Array<ArrayBuffer>> {
  const copy = new Uint8Array(source.length);
  yield* copyBytes(source, copy);
  return copy;
}

export function* joinBytes(parts: readonly Uint8Array[]): Work<Uint8Array<ArrayBuffer>> {
  const whole = new Uint8Array(byteLengthOf(parts));
  let offset = 0;
  for (const part of parts) {
    yield* copyBytes(part, whole, offset);
    offset += part.length;
  }
  return whole;
}

export const byteLengthOf = (parts: readonly Uint8Array[]): number =>
  parts.reduce((total, { length }) => total + length, 0);

/** `Array.map`, with a pause after each item. */
export function* mapInSteps<Item, Result>(
  items: Iterable<Item>,
  map: (item: Item, index: number) => Result,
): Work<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(map(item, results.length));
    yield;
  }
  return results;
}
