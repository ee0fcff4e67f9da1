import { TfnError, type TypedArray } from "@tfn/core";
import { bytesOfArray, type Spec, viewArray, zeroedArray } from "@tfn/core/internal";
import type { KernelExports } from "./module.ts";

/** The module's memory. It grows, so its views are checked before each use. */
export class Heap {
  private readonly memory: WebAssembly.Memory;
  private readonly kernels: KernelExports;
  private cachedWords: Int32Array;
  /** The end of the highest block so far. The views must reach it. */
  private top = 0;
  private kept: number[] | undefined;

  constructor(memory: WebAssembly.Memory, kernels: KernelExports) {
    this.memory = memory;
    this.kernels = kernels;
    this.cachedWords = new Int32Array(memory.buffer);
  }

  get words(): Int32Array {
    // Growing empties the views of plain memory, and leaves those of shared memory short.
    if (this.cachedWords.length * 4 < this.top)
      this.cachedWords = new Int32Array(this.memory.buffer);
    return this.cachedWords;
  }

  allocate(byteLength: number): number {
    const address = byteLength < 2 ** 32 - 2 ** 16 ? this.kernels.tfn_malloc(byteLength) >>> 0 : 0;
    if (address === 0) {
      const mebibytes = (bytes: number): number => Math.ceil(bytes / 2 ** 20);
      throw new TfnError(
        "RESOURCE_EXHAUSTED",
        `cannot allocate ${mebibytes(byteLength)} MiB: WebAssembly's memory, of 4 GiB at most, is ` +
          `${mebibytes(this.memory.buffer.byteLength)} MiB already. Dispose tensors, or use smaller ones.`,
      );
    }
    this.top = Math.max(this.top, address + byteLength + 1);
    return address;
  }

  free(address: number): void {
    if (this.kept) this.kept.push(address);
    else this.kernels.tfn_free(address);
  }

  /**
   * Puts off all freeing until a replay that nobody waits for has stopped. Replays stop in the
   * order in which they started.
   */
  keepUntil(stopped: Promise<unknown>): void {
    const kept: number[] = [];
    this.kept = kept;
    const free = (): void => {
      if (this.kept === kept) this.kept = undefined;
      for (const address of kept) this.kernels.tfn_free(address);
    };
    stopped.then(free, free);
  }

  write(address: number, data: TypedArray): void {
    // Asking a small array for its buffer makes the engine move it off its heap, which is slow.
    if (data instanceof Float32Array)
      new Float32Array(this.words.buffer, address, data.length).set(data);
    else if (data instanceof Int32Array) this.words.set(data, address >>> 2);
    else new Uint8Array(this.words.buffer, address, data.byteLength).set(bytesOfArray(data));
  }

  view(address: number, { dtype, size }: Spec): TypedArray {
    return viewArray(dtype, this.words.buffer, address, size);
  }

  read(address: number, spec: Spec): TypedArray {
    const copy = zeroedArray(spec.dtype, spec.shape);
    copy.set(this.view(address, spec) as never);
    return copy;
  }
}
