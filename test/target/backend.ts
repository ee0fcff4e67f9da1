/** A backend that works as a GPU's does: commands join a queue, and reading has to wait for it. */
import { setImmediate } from "node:timers/promises";
import { type Commands, Compiler, type Device } from "@tfn/compiler";
import type { TypedArray } from "@tfn/core";
import {
  type Backend,
  bytesOfArray,
  type Handle,
  type HostData,
  type NumberArray,
  type Spec,
  viewArray,
} from "@tfn/core/internal";
import { type Code, target } from "./target.ts";

export class QueueDevice implements Device<Code> {
  readonly target = target;
  readonly blocks = new Map<Handle, Uint8Array>();
  /** What has happened, for tests to look at. */
  readonly kernelsRun: string[] = [];
  reads = 0;
  private readonly queue: (() => void)[] = [];
  private nextHandle = 0;

  allocate = (spec: Spec) => this.allocateBlock(spec.byteLength);
  allocateArena = (byteLength: number) => this.allocateBlock(byteLength);
  freeBlock = (block: Handle) => void this.blocks.delete(block);
  freeArena = this.freeBlock;
  breathe = () => setImmediate();

  allocateBlock(byteLength: number, contents?: HostData): Handle {
    // Junk, so that reading what no kernel has written shows.
    const bytes = new Uint8Array(byteLength).fill(0xff);
    if (contents) bytes.set(bytesOfArray(contents as TypedArray));
    this.blocks.set(this.nextHandle, bytes);
    return this.nextHandle++;
  }

  load({ code }: Commands<Code>) {
    const replayPart = (slots: readonly Handle[], start: number, end: number) => {
      for (const { name, run, buffers } of code.slice(start, end)) {
        const arrays = buffers.map(({ dtype, size, slot, byteOffset }) =>
          viewArray(dtype, this.blocks.get(slots[slot])!.buffer, byteOffset, size),
        );
        this.kernelsRun.push(name);
        this.queue.push(() => run(...(arrays as NumberArray[])));
      }
      return undefined;
    };
    return {
      replayPart,
      replay: (slots: readonly Handle[]) => replayPart(slots, 0, code.length),
      dispose() {},
    };
  }

  async read(handle: Handle, { dtype, size }: Spec): Promise<HostData> {
    const { buffer } = this.blocks.get(handle)!;
    this.reads++;
    await setImmediate();
    for (const command of this.queue.splice(0)) command();
    return viewArray(dtype, buffer, 0, size).slice();
  }
}

/** `beside` runs host ops, and those that the target lacks. */
export function createQueueBackend(device: QueueDevice, beside: Backend): Backend {
  const backend: Backend = {
    info: { name: "queue" as never, device: "queue", threads: 1 },
    beside,
    create: (spec, data) => device.allocateBlock(spec.byteLength, data),
    allocate: device.allocate,
    readAsync: (handle, spec) => device.read(handle, spec),
    release: device.freeBlock,
    supports: (op, attrs) => compiler.supports(op, attrs),
    prepare: (call) => compiler.prepare(call),
    compile: (graph) => compiler.compile(graph),
    counts: () => ({ handles: device.blocks.size, sessions: 0 }),
  };
  const compiler = new Compiler(backend, device);
  return backend;
}
