/** The GPU, as the compiler sees it. */

import { type CommandList, type Commands, type Device, type Fault, NO_BUFFER } from "@tfn/compiler";
import type { DType, TfnError, TypedArray } from "@tfn/core";
import {
  breathe,
  bytesOfArray,
  type Handle,
  type HostData,
  isInteger,
  type Spec,
  viewArray,
} from "@tfn/core/internal";
import type { Gpu } from "../lowerings/lowering.ts";
import { GpuCommandList, type Parts } from "./command-list.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { Code } from "./encoder.ts";
import { type Block, Memory } from "./memory.ts";
import { Pipelines } from "./pipelines.ts";
import { Queue } from "./queue.ts";
import { gpuTarget } from "./target.ts";

/** Constants come with no dtype, and indices are one of these. */
const indexTypeOf = (data: HostData): DType | undefined =>
  data instanceof Int32Array ? "int32" : data instanceof BigInt64Array ? "int64" : undefined;

export class GpuDevice implements Device<Code>, Parts {
  readonly target: Gpu;
  readonly queue: Queue;
  readonly memory: Memory;
  readonly pipelines: Pipelines;
  readonly dispatcher: Dispatcher;
  readonly blocks = new Map<Handle, Block>();
  private nextHandle = 0;

  constructor(device: GPUDevice) {
    this.queue = new Queue(device);
    this.memory = new Memory(this.queue);
    this.pipelines = new Pipelines(this.queue, this.memory.pageBytes);
    this.dispatcher = new Dispatcher(this.queue, this.memory, this.pipelines);
    this.target = gpuTarget(this.memory.pageBytes);
  }

  adopt(block: Block): Handle {
    this.blocks.set(this.nextHandle, block);
    return this.nextHandle++;
  }

  blockOf(handle: Handle): Block {
    return this.blocks.get(handle) as Block;
  }

  allocate(spec: Spec): Handle {
    this.queue.checkAlive();
    this.target.checkSize(spec as never);
    return this.adopt(this.memory.allocate(spec.byteLength));
  }

  /** `contents` never changes. */
  allocateBlock(
    byteLength: number,
    contents?: HostData,
    dtype = contents && indexTypeOf(contents),
  ): Handle {
    const { memory } = this;
    this.queue.checkAlive();
    const block = memory.allocate(byteLength, memory.tensors, true);
    const data = contents as TypedArray | undefined;
    if (data) memory.write(block, 0, bytesOfArray(data));
    if (data && dtype && isInteger(dtype)) block.host = { dtype, data };
    return this.adopt(block);
  }

  writeBlock(block: Handle, byteOffset: number, bytes: Uint8Array): void {
    this.memory.write(this.blockOf(block), byteOffset, bytes);
  }

  freeBlock(block: Handle): void {
    this.memory.free(this.blockOf(block));
    this.blocks.delete(block);
  }

  allocateArena(): Handle {
    return NO_BUFFER;
  }

  freeArena(): void {}

  load(commands: Commands<Code>, errorOf: (fault: Fault) => TfnError): CommandList {
    return new GpuCommandList(this, commands, errorOf);
  }

  async read(handle: Handle, { dtype, size, byteLength }: Spec): Promise<HostData> {
    return viewArray(dtype, await this.memory.read(this.blockOf(handle), byteLength), 0, size);
  }

  breathe(): Promise<void> {
    return breathe();
  }
}
