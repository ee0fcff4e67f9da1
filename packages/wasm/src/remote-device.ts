/**
 * For a page that cannot share memory between threads. A model's weights, commands and arena live
 * in one worker, and only each run's inputs and results are copied across.
 */
import {
  type CommandList,
  type Commands,
  type Device,
  NO_BUFFER,
  PAUSED,
  type Replay,
  type Target,
} from "@tfn/compiler";
import { TfnError, type TypedArray } from "@tfn/core";
import { bytesOfArray, type Handle, type HostData, type Spec, specOf } from "@tfn/core/internal";
import type { Channel } from "./channel.ts";
import type { Heap } from "./heap.ts";
import type { RemoteSlot, RunAnswer } from "./messages.ts";

/** The worker's blocks count down from here, apart from the addresses of local tensors. */
const FIRST_BLOCK = NO_BUFFER - 1;

function onlyAsynchronous(): never {
  throw new TfnError("INTERNAL", "A worker's commands cannot be replayed synchronously.");
}

class RemoteDevice implements Device<Int32Array> {
  readonly isRemote = true;
  readonly target: Target;
  private readonly channel: Channel;
  private readonly local: Device;
  private readonly heap: Heap;
  private nextBlock = FIRST_BLOCK;
  private nextReplay = 0;

  constructor(channel: Channel, local: Device, heap: Heap) {
    this.channel = channel;
    this.local = local;
    this.heap = heap;
    this.target = local.target;
  }

  allocate(spec: Spec): Handle {
    return this.local.allocate(spec);
  }

  allocateBlock(byteLength: number, data?: HostData): Handle {
    const block = this.nextBlock--;
    // A view would be sent with the whole file that it is part of.
    const contents = data && bytesOfArray(data as TypedArray).slice();
    this.channel.tell(
      { kind: "store", block, byteLength, contents },
      contents && [contents.buffer],
    );
    return block;
  }

  writeBlock(block: Handle, byteOffset: number, bytes: Uint8Array): void {
    const contents = new Uint8Array(bytes);
    this.channel.tell({ kind: "write", block, byteOffset, contents }, [contents.buffer]);
  }

  freeBlock(block: Handle): void {
    this.channel.tell({ kind: "free", block });
  }

  allocateArena(): Handle {
    return NO_BUFFER;
  }

  freeArena(): void {}

  load({ code: words, count, slots: layout }: Commands<Int32Array>): CommandList {
    const commands = this.allocateBlock(words.byteLength, words);
    return {
      replay: onlyAsynchronous,
      replayPart: onlyAsynchronous,
      replayElsewhere: (handles) => this.replay(commands, { count, slots: layout }, handles),
      dispose: () => this.freeBlock(commands),
    };
  }

  breathe(): Promise<void> {
    return this.local.breathe();
  }

  private replay(
    commands: Handle,
    { count, slots: layout }: Omit<Commands, "code">,
    handles: readonly Handle[],
  ): Replay {
    const { channel, heap } = this;
    const replay = this.nextReplay++;
    const destinations: Handle[] = [];
    const transfer: ArrayBuffer[] = [];
    const slotOf = (handle: Handle, index: number): RemoteSlot => {
      const { role, byteLength } = layout[index];
      if (handle <= FIRST_BLOCK) return handle;
      if (role === "result") destinations.push(handle);
      if (role !== "input" || handle === NO_BUFFER)
        return { byteLength, isResult: role === "result" };
      const bytes = heap.read(handle, specOf("uint8", [byteLength])) as Uint8Array<ArrayBuffer>;
      transfer.push(bytes.buffer);
      return bytes;
    };
    let isOpen = false;
    return {
      async go() {
        const task = isOpen ? undefined : { commands, count, slots: handles.map(slotOf) };
        isOpen = true;
        const request = { kind: "run", replay, task } as const;
        const { isPaused, fault, results } = await channel.ask<RunAnswer>(
          request,
          transfer.splice(0),
        );
        // Once it has been disposed, its results have nowhere to go.
        if (isPaused || !isOpen) return PAUSED;
        isOpen = false;
        results.forEach((bytes, index) => void heap.write(destinations[index], bytes));
        return fault;
      },
      pause: () => channel.tell({ kind: "pause", replay }),
      dispose() {
        if (isOpen) channel.tell({ kind: "drop", replay });
        isOpen = false;
      },
    };
  }
}

/** Undefined if the worker cannot start, as under a strict content security policy. */
export async function startRemoteDevice(
  channel: Channel,
  module: WebAssembly.Module,
  local: Device,
  heap: Heap,
): Promise<Device | undefined> {
  try {
    await channel.ask({ kind: "start", module });
    return new RemoteDevice(channel, local, heap);
  } catch {
    channel.close();
    return undefined;
  }
}
