import type { RemoteTask, RunAnswer } from "./messages.ts";
import type { KernelExports } from "./module.ts";
import { faultAt, PAUSED_STATUS, PROGRESS_WORDS, setProgress } from "./progress.ts";

/** A replay reads the worker's messages this often, and looks at the clock after this much work. */
const SLICE_MS = 2;
const CYCLES_BETWEEN_CLOCKS = 2e5;

interface Replay {
  args: Parameters<KernelExports["tfn_replay"]>;
  readonly temporaries: number[];
  readonly results: [address: number, byteLength: number][];
  mustPause: boolean;
}

const outOfMemory = (): never => {
  throw new RangeError("the worker's WebAssembly memory, of 4 GiB at most, is full.");
};

/** The worker's side of a RemoteDevice: a model's constants and commands, in its own memory. */
export class Store {
  private readonly kernels: KernelExports;
  private readonly memory: WebAssembly.Memory;
  private readonly addresses = new Map<number, number>();
  private readonly replays = new Map<number, Replay>();
  private readonly alarm = new MessageChannel();
  private readonly wakers: ((value?: unknown) => void)[] = [];

  constructor(kernels: KernelExports, memory: WebAssembly.Memory) {
    this.kernels = kernels;
    this.memory = memory;
    this.alarm.port1.onmessage = () => this.wakers.shift()?.();
  }

  keep(block: number, byteLength: number, contents: Uint8Array | undefined): void {
    this.addresses.set(block, this.allocate(byteLength, contents));
  }

  write(block: number, byteOffset: number, contents: Uint8Array): void {
    const address = this.addresses.get(block) ?? outOfMemory();
    new Uint8Array(this.memory.buffer).set(contents, address + byteOffset);
  }

  free(block: number): void {
    this.kernels.tfn_free(this.addresses.get(block) ?? 0);
    this.addresses.delete(block);
  }

  /** Reads its messages now and then, which is the only way to hear that it should pause. */
  async run(id: number, task: RemoteTask | undefined): Promise<RunAnswer> {
    let isPaused = false;
    try {
      const replay = task ? this.open(id, task) : (this.replays.get(id) as Replay);
      replay.mustPause = false;
      for (let sliceEnd = performance.now() + SLICE_MS; !replay.mustPause; ) {
        const status = this.kernels.tfn_replay(...replay.args);
        if (status !== PAUSED_STATUS) return this.answer(replay, status);
        if (performance.now() < sliceEnd) continue;
        await this.readMessages();
        sliceEnd = performance.now() + SLICE_MS;
      }
      isPaused = true;
      return { isPaused, fault: undefined, results: [] };
    } finally {
      if (!isPaused) this.drop(id);
    }
  }

  pause(id: number): void {
    const replay = this.replays.get(id);
    if (replay) replay.mustPause = true;
  }

  drop(id: number): void {
    this.pause(id);
    for (const address of this.replays.get(id)?.temporaries ?? []) this.kernels.tfn_free(address);
    this.replays.delete(id);
  }

  private open(id: number, { commands, count, slots }: RemoteTask): Replay {
    const replay: Replay = { args: [0, 0, 0, 0], temporaries: [], results: [], mustPause: false };
    this.replays.set(id, replay);
    const temporary = (byteLength: number, contents?: ArrayBufferView): number => {
      const address = this.allocate(byteLength, contents);
      replay.temporaries.push(address);
      return address;
    };
    // A block is missing only if there was no room to keep it.
    const addressOf = (block: number): number => this.addresses.get(block) ?? outOfMemory();
    const table = Uint32Array.from(slots, (slot) => {
      if (typeof slot === "number") return addressOf(slot);
      if (slot instanceof Uint8Array) return temporary(slot.byteLength, slot);
      const address = temporary(slot.byteLength);
      if (slot.isResult) replay.results.push([address, slot.byteLength]);
      return address;
    });
    const progress = new Int32Array(PROGRESS_WORDS);
    setProgress(progress, 0, CYCLES_BETWEEN_CLOCKS);
    const [tableAt, progressAt] = [table, progress].map((words) =>
      temporary(words.byteLength, words),
    );
    replay.args = [addressOf(commands), count, tableAt, progressAt];
    return replay;
  }

  private answer({ args, results }: Replay, status: number): RunAnswer {
    const { buffer } = this.memory;
    return {
      isPaused: false,
      fault: status === 0 ? undefined : faultAt(buffer, args[3], status),
      results: results.map((place) => new Uint8Array(buffer, ...place).slice()),
    };
  }

  private readMessages(): Promise<unknown> {
    return new Promise((resolve) => {
      this.wakers.push(resolve);
      this.alarm.port2.postMessage(0);
    });
  }

  private allocate(byteLength: number, contents: ArrayBufferView | undefined): number {
    const address = this.kernels.tfn_malloc(byteLength) >>> 0 || outOfMemory();
    if (contents) new Uint8Array(this.memory.buffer).set(new Uint8Array(contents.buffer), address);
    return address;
  }
}
