/** The `tfn_progress` of kernels/include/tfn_kernels.h, in WebAssembly's memory. */
import type { Fault, Progress } from "@tfn/compiler";

const DEPTH_WORD = 1;
const DETAILS_WORD = 2;
const PLACES_WORD = 6;
const PLACE_WORDS = 4;
const MOST_DEPTH = 8;

export const PROGRESS_WORDS: number = PLACES_WORD + MOST_DEPTH * PLACE_WORDS;

/** What `tfn_replay` returns after a pause. */
export const PAUSED_STATUS = 2;
/** The allowances of a replay that never pauses, and of one that pauses only when it is asked to. */
export const NO_PAUSE = 0;
export const NO_LIMIT: number = 2 ** 31 - 1;

/** Safe while another thread replays. */
export function allow(words: Int32Array, address: number, cycles: number): void {
  Atomics.store(words, address >>> 2, cycles);
}

/** Makes the progress at `address` that of a replay yet to begin, or to go on `from` a pause. */
export function setProgress(
  words: Int32Array,
  address: number,
  cycles: number,
  from?: Progress,
): void {
  if (from) words.set(from, address >>> 2);
  else words[(address >>> 2) + DEPTH_WORD] = 0;
  words[address >>> 2] = cycles;
}

export const progressAt = (words: Int32Array, address: number): Progress =>
  words.slice(address >>> 2, (address >>> 2) + PROGRESS_WORDS);

/** Reads what a `tfn_replay` that began at command `start` left at `address`. */
export function faultAt(
  memory: ArrayBufferLike,
  address: number,
  status: number,
  start = 0,
): Fault {
  const words = new Int32Array(memory, address, PROGRESS_WORDS);
  const [outermost, ...nested] = Array.from(
    { length: words[DEPTH_WORD] },
    (_, depth) => words[PLACES_WORD + depth * PLACE_WORDS],
  );
  const place = { command: start + outermost, nested };
  const [value, position] = new BigInt64Array(memory, address + 4 * DETAILS_WORD, 2);
  return status < 0 ? place : { ...place, details: [Number(value), Number(position)] };
}
