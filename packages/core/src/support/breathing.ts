/** How long work on the caller's thread, such as loading and saving, lets the event loop turn. */

/** Work that may be paused wherever it yields. */
export type Work<Result> = Generator<void, Result, void>;

/** The longest that such work keeps the thread, between the places where it may pause. */
const SLICE_MS = 4;
/** Copying this many bytes to fresh memory takes about a millisecond. */
export const PIECE_BYTES: number = 1 << 21;

const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => void };

let sliceStart = 0;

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

export async function breatheIfDue(): Promise<void> {
  if (!isDue()) return;
  await breathe();
  sliceStart = Date.now();
}

export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export async function inSlices<Result>(work: Work<Result>): Promise<Result> {
  for (;;) {
    if (isDue()) await breatheIfDue();
    const step = work.next();
    if (step.done) return step.value;
  }
}

export function* copyBytes(source: Uint8Array, target: Uint8Array, offset = 0): Work<void> {
  for (let start = 0; start < source.length; start += PIECE_BYTES) {
    target.set(source.subarray(start, start + PIECE_BYTES), offset + start);
    yield;
  }
}
