/** Checksums of files that may be gigabytes long. */
import { PIECE_BYTES, type Work } from "@tfn/core/internal";

/** Takes the checksum of what came before, or 0. */
export type Checksum = (bytes: Uint8Array, before: number) => number;

export function* piecesOf(parts: readonly Uint8Array[]): Generator<Uint8Array, void> {
  for (const part of parts) {
    for (let start = 0; start < part.length; start += PIECE_BYTES)
      yield part.subarray(start, start + PIECE_BYTES);
  }
}

export function* checksumOf(parts: readonly Uint8Array[], update: Checksum): Work<number> {
  let sum = 0;
  for (const piece of piecesOf(parts)) {
    sum = update(piece, sum) >>> 0;
    yield;
  }
  return sum;
}

interface NodeLike {
  readonly process?: { getBuiltinModule?(name: string): { crc32?: Checksum } | undefined };
}

/** A zip's. Node's own is ten times as fast as JavaScript. */
export async function loadCrc32(): Promise<Checksum> {
  const builtIn = (globalThis as NodeLike).process?.getBuiltinModule?.("node:zlib")?.crc32;
  return builtIn ?? (await import("crc-32")).default.buf;
}
