/**
 * For a page that cannot share memory between threads. A model's weights, commands and arena live
 * in one worker, and only each run's inputs and results are copied across.
 */
import {
  type CommandList,
  type Commands,
  type Device,
  NO_BUFFER,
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
      replayAsync: async (handles) => {
        const destinations: Handle[] = [];
        const transfer: ArrayBuffer[] = [];
        const slots = handles.map((handle, index): RemoteSlot => {
          const { role, byteLength } = layout[index];
          if (handle <= FIRST_BLOCK) return handle;
          if (role === "result") destinations.push(handle);
          if (role !== "input" || handle === NO_BUFFER)
            return { byteLength, isResult: role === "result" };
          const bytes = this.heap.read(
            handle,
            specOf("uint8", [byteLength]),
          ) as Uint8Array<ArrayBuffer>;
          transfer.push(bytes.buffer);
          return bytes;
        });
        const { fault, results } = await this.channel.ask<RunAnswer>(
          { kind: "run", commands, count, slots },
          transfer,
        );
        results.forEach((bytes, index) => void this.heap.write(destinations[index], bytes));
        return fault;
      },
      dispose: () => this.freeBlock(commands),
    };
  }

  breathe(): Promise<void> {
    return this.local.breathe();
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
