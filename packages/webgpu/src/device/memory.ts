/** Tensors' bytes on the GPU: making room for them, writing them, and reading them back. */

import type { DType, TypedArray } from "@tfn/core";
import type { Doubt } from "./doubt.ts";
import { COPY_DESTINATION, COPY_SOURCE, MAP_READ, STORAGE } from "./flags.ts";
import { type Page, Pool } from "./pool.ts";
import type { Queue } from "./queue.ts";

export interface Block {
  /** One, unless it is larger than a binding may be. */
  readonly pages: readonly Page[];
  /** Absent if the buffer is the user's. */
  readonly pool: Pool | undefined;
  /** Integers that came from the host, where they can be checked with no wait. */
  host?: { readonly dtype: DType; readonly data: TypedArray };
  doubt?: Doubt | undefined;
  /** The batch that wrote it. */
  batch: number;
}

const WORD_BYTES = 4;
const inWholeWords = (byteLength: number): number =>
  WORD_BYTES * Math.ceil(byteLength / WORD_BYTES);

/** For less, a second buffer costs less than a submit. */
const SMALLEST_UPLOAD_TO_SUBMIT_FOR = 1 << 16;

export class Memory {
  readonly pageBytes: number;
  readonly tensors: Pool;
  /** Apart, so that what the user holds does not change which buffers a run's temporaries get. */
  readonly temporaries: Pool;
  private readonly staging: Pool;
  private readonly queue: Queue;

  constructor(queue: Queue) {
    const { maxStorageBufferBindingSize, maxBufferSize } = queue.device.limits;
    const most = Math.min(maxStorageBufferBindingSize, maxBufferSize, 2 ** 30);
    this.pageBytes = 2 ** Math.floor(Math.log2(most));
    this.queue = queue;
    this.tensors = new Pool(queue, STORAGE | COPY_SOURCE | COPY_DESTINATION);
    this.temporaries = new Pool(queue, STORAGE);
    this.staging = new Pool(queue, MAP_READ | COPY_DESTINATION);
  }

  allocate(byteLength: number, pool: Pool = this.tensors, isForUpload = false): Block {
    if (isForUpload && byteLength >= SMALLEST_UPLOAD_TO_SUBMIT_FOR) this.queue.submit();
    const pages = this.piecesOf(byteLength).map((bytes) => pool.take(bytes, isForUpload));
    return { pages, pool, batch: this.queue.batch };
  }

  free({ pages, pool }: Block): void {
    for (const page of pages) pool?.give(page);
  }

  /** The block was allocated for an upload, and no command has used it yet. */
  write({ pages }: Block, byteOffset: number, bytes: Uint8Array): void {
    const { pageBytes } = this;
    const { queue } = this.queue.device;
    for (let done = 0; done < bytes.length; ) {
      const [page, start] = [
        Math.floor((byteOffset + done) / pageBytes),
        (byteOffset + done) % pageBytes,
      ];
      let piece = bytes.subarray(done, done + pageBytes - start);
      if (piece.length >= WORD_BYTES)
        piece = piece.subarray(0, piece.length - (piece.length % WORD_BYTES));
      else piece = Uint8Array.of(piece[0], piece[1], piece[2], 0);
      queue.writeBuffer(pages[page].buffer, start, piece as Uint8Array<ArrayBuffer>);
      done += piece.length;
    }
  }

  /** The bytes are those of this moment, so the block may be freed at once. They come with the next submit. */
  async read({ pages, batch, doubt }: Block, byteLength: number): Promise<ArrayBuffer> {
    const { queue, staging, pageBytes } = this;
    const lengths = this.piecesOf(byteLength);
    const copies = lengths.map((length) => staging.take(length));
    const readIn = queue.batch;
    copies.forEach((copy, at) => {
      queue.copy(pages[at].buffer, copy.buffer, inWholeWords(lengths[at]));
      pages[at].batch = copy.batch = readIn;
    });
    await new Promise<void>((resolve) => queue.afterSubmit(resolve));
    const mapping = Promise.allSettled(copies.map(({ buffer }) => buffer.mapAsync(MAP_READ)));
    try {
      const [mapped, fault] = await Promise.all([mapping, doubt?.verdict, queue.whenJudged()]);
      const { failure } = queue;
      if (failure && (failure.batch <= batch || queue.hasFailed(readIn))) throw failure.error;
      for (const each of mapped)
        if (each.status === "rejected") throw queue.noteLoss(each.reason.message);
      if (fault) throw fault;
      const bytes = new Uint8Array(byteLength);
      copies.forEach(({ buffer }, at) => {
        const range = buffer.getMappedRange(0, inWholeWords(lengths[at]));
        bytes.set(new Uint8Array(range, 0, lengths[at]), at * pageBytes);
      });
      return bytes.buffer;
    } finally {
      for (const copy of copies) {
        if (copy.buffer.mapState === "mapped") copy.buffer.unmap();
        staging.give(copy);
      }
    }
  }

  dropIdle(): void {
    for (const pool of [this.tensors, this.temporaries, this.staging]) pool.trim(0);
  }

  private piecesOf(byteLength: number): number[] {
    const { pageBytes } = this;
    if (byteLength <= pageBytes) return [byteLength];
    const length = Math.ceil(byteLength / pageBytes);
    return Array.from({ length }, (_, page) => Math.min(byteLength - page * pageBytes, pageBytes));
  }
}
