/** Keeps buffers for their next use, since making one, and the bind groups that name it, is slow. */

import type { Queue } from "./queue.ts";

export interface Page {
  readonly id: number;
  readonly buffer: GPUBuffer;
  readonly size: number;
  /** The last batch that has a command on it. */
  batch: number;
}

let nextId = 0;
export const pageOf = (buffer: GPUBuffer): Page => ({
  id: nextId++,
  buffer,
  size: buffer.size,
  batch: 0,
});

/** Powers of two, and from a megabyte on, four sizes to each. */
function roomFor(byteLength: number): number {
  const above = 2 ** Math.ceil(Math.log2(Math.max(byteLength, 256)));
  return above <= 1 << 20 ? above : (above / 8) * Math.ceil(byteLength / (above / 8));
}

/** So much stays idle for good. More goes back to the system once nothing has used it for a while. */
const KEPT_BYTES = 1 << 26;
const IDLE_MS = 5000;

export class Pool {
  private readonly queue: Queue;
  private readonly usage: number;
  /** By size, the oldest buffer last. A run that repeats then gets the same ones, and so its bind groups. */
  private readonly idle = new Map<number, Page[]>();
  /** The same, in the order in which they fell idle. */
  private readonly byAge = new Set<Page>();
  private idleBytes = 0;
  private busyBytes = 0;
  private peakBytes = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(queue: Queue, usage: number) {
    this.queue = queue;
    this.usage = usage;
  }

  /** A write from the host overtakes the batch that is being gathered, so it needs a buffer that has no part in it. */
  take(byteLength: number, isForUpload = false): Page {
    const size = roomFor(byteLength);
    const pages = this.idle.get(size) ?? [];
    const at = pages.findLastIndex(({ batch }) => !isForUpload || batch !== this.queue.batch);
    this.busyBytes += size;
    this.peakBytes = Math.max(this.peakBytes, this.busyBytes);
    if (at >= 0) return this.remove(pages[at]);
    this.trim(Math.max(2 * this.peakBytes, KEPT_BYTES));
    const { queue, usage } = this;
    return pageOf(queue.watch(() => queue.device.createBuffer({ size, usage })));
  }

  give(page: Page): void {
    const pages = this.idle.get(page.size) ?? [];
    pages.splice(pages.findLastIndex(({ id }) => id > page.id) + 1, 0, page);
    this.idle.set(page.size, pages);
    this.byAge.add(page);
    this.busyBytes -= page.size;
    this.idleBytes += page.size;
    if (this.queue.failure) this.trim(0);
    else if (this.idleBytes > KEPT_BYTES && this.timer === undefined) this.sweepLater();
  }

  /** Destroys the buffers that have been idle longest, as far as their last batch was before `batch`. */
  trim(mostBytes: number, batch = Infinity): void {
    for (const page of this.byAge) {
      if (this.idleBytes <= mostBytes || page.batch >= batch) return;
      this.remove(page);
      this.queue.afterSubmit(() => page.buffer.destroy());
    }
  }

  private sweepLater(): void {
    const { batch } = this.queue;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.trim(KEPT_BYTES, batch);
      this.peakBytes = this.busyBytes;
      if (this.idleBytes > KEPT_BYTES) this.sweepLater();
    }, IDLE_MS);
    // It must not keep Node running.
    (this.timer as { unref?(): void }).unref?.();
  }

  private remove(page: Page): Page {
    const pages = this.idle.get(page.size) as Page[];
    pages.splice(pages.lastIndexOf(page), 1);
    this.byAge.delete(page);
    this.idleBytes -= page.size;
    return page;
  }
}
