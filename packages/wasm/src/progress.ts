/** The `tfn_progress` of kernels/include/tfn_kernels.h, in WebAssembly's memory. */
import type { Fault } from "@tfn/compiler";

const DEPTH_WORD = 1;
const DETAILS_WORD = 2;
const PLACES_WORD = 6;
const PLACE_WORDS = 4;
const MOST_DEPTH = 8;

export const PROGRESS_WORDS: number = PLACES_WORD + MOST_DEPTH * PLACE_WORDS;

/** Makes the progress at `address` that of a replay yet to begin, which will not pause. */
export function resetProgress(words: Int32Array, address: number): void {
  words[address >>> 2] = 0;
  words[(address >>> 2) + DEPTH_WORD] = 0;
}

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
