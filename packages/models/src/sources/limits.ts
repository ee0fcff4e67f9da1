const MAX_UNPACKED_BYTES = 2 ** 33;
/** Weights hardly compress. Files that unpack to less than the floor may have any ratio. */
const MAX_RATIO = 100;
const RATIO_FLOOR_BYTES = 2 ** 28;

/** The most that a compressed file of some size may unpack to. */
export const mostUnpackedBytes = (packedBytes: number): number =>
  Math.min(Math.max(packedBytes * MAX_RATIO, RATIO_FLOOR_BYTES), MAX_UNPACKED_BYTES);
