import type { RemoteSlot, RunAnswer } from "./messages.ts";
import type { KernelExports } from "./module.ts";
import { faultAt, PROGRESS_WORDS } from "./progress.ts";

const outOfMemory = (): never => {
  throw new RangeError("the worker's WebAssembly memory, of 4 GiB at most, is full.");
};

/** The worker's side of a RemoteDevice: a model's constants and commands, in its own memory. */
export class Store {
  private readonly kernels: KernelExports;
  private readonly memory: WebAssembly.Memory;
  private readonly addresses = new Map<number, number>();

  constructor(kernels: KernelExports, memory: WebAssembly.Memory) {
    this.kernels = kernels;
    this.memory = memory;
  }

  keep(block: number, byteLength: number, contents: Uint8Array | undefined): void {
    this.addresses.set(block, this.allocate(byteLength, contents));
  }

  free(block: number): void {
    this.kernels.tfn_free(this.addresses.get(block) ?? 0);
    this.addresses.delete(block);
  }

  run(commands: number, count: number, slots: readonly RemoteSlot[]): RunAnswer {
    const temporaries: number[] = [];
    const temporary = (byteLength: number, contents?: Uint8Array): number =>
      temporaries[temporaries.push(this.allocate(byteLength, contents)) - 1];
    // A block is missing only if there was no room to keep it.
    const addressOf = (block: number): number => this.addresses.get(block) ?? outOfMemory();
    try {
      const addresses = slots.map((slot) =>
        typeof slot === "number"
          ? addressOf(slot)
          : temporary(slot.byteLength, slot instanceof Uint8Array ? slot : undefined),
      );
      const failure = temporary(4 * PROGRESS_WORDS, new Uint8Array(4 * PROGRESS_WORDS));
      const table = temporary(4 * slots.length, new Uint8Array(Uint32Array.from(addresses).buffer));
      const status = this.kernels.tfn_replay(addressOf(commands), count, table, failure);
      const { buffer } = this.memory;
      const results = slots.flatMap((slot, index) =>
        typeof slot === "object" && "isResult" in slot && slot.isResult
          ? [new Uint8Array(buffer, addresses[index], slot.byteLength).slice()]
          : [],
      );
      return { fault: status === 0 ? undefined : faultAt(buffer, failure, status), results };
    } finally {
      for (const address of temporaries) this.kernels.tfn_free(address);
    }
  }

  private allocate(byteLength: number, contents: Uint8Array | undefined): number {
    const address = this.kernels.tfn_malloc(byteLength) >>> 0 || outOfMemory();
    if (contents) new Uint8Array(this.memory.buffer).set(contents, address);
    return address;
  }
}
