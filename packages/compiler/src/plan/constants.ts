import type { TypedArray } from "@tfn/core";
import {
  bytesOfArray,
  exampleOf,
  type Handle,
  liveConstants,
  PIECE_BYTES,
} from "@tfn/core/internal";
import { LINEAR } from "../fused/linear.ts";
import { LINEAR_OPS } from "../fused/linear-ops.ts";
import { type IrInstruction, type IrValue, inDependencyOrder } from "../ir/builder.ts";
import { assemblyAt } from "./assembly.ts";
import { assembleApart, computeBlocks } from "./constant-steps.ts";
import { type Device, NO_BUFFER } from "./device.ts";
import { paceOf } from "./routine.ts";
import type { Pacer, Task } from "./task.ts";

/** But for products, steps on weights only pass over them once, and do that faster than another thread can answer. */
const QUICK_STEP_BYTES = 1 << 21;

const keyOf = (value: IrValue): string => value.constantKey as string;
const isLiteral = (value: IrValue): boolean => value.host !== undefined;

/** Constants that their holder has a count on, until `release`. */
export interface Lease {
  readonly blocks: readonly Handle[];
  release(): void;
}

interface Entry {
  readonly block: Handle;
  readonly bytes: number;
  holds: number;
  /** The end of a large literal, until it has been copied. Whoever needs the block goes on with that. */
  unwritten?: Uint8Array | undefined;
}

type Contents = Pick<Entry, "block" | "unwritten">;

/**
 * The constants on a device, counted and shared by key. So weights are folded and packed once
 * however many plans use them, and the steps on the way are freed as soon as they have served.
 */
export class ConstantPool {
  private readonly device: Device;
  private readonly entries = new Map<string, Entry>();

  constructor(device: Device) {
    this.device = device;
  }

  *lease(values: readonly IrValue[], pacer: Pacer | undefined): Task<Lease> {
    const isGiven = (value: IrValue): boolean => isLiteral(value) || this.entries.has(keyOf(value));
    const roots = values
      .filter((value) => !isGiven(value))
      .map(({ producer }) => producer as IrInstruction);
    const steps = inDependencyOrder(roots, isGiven);

    const usesLeft = new Map<string, number>();
    for (const key of [...values, ...steps.flatMap(({ inputs }) => inputs)].map(keyOf)) {
      usesLeft.set(key, (usesLeft.get(key) ?? 0) + 1);
    }
    const held = new Map<string, Entry>();
    const hold = (key: string, bytes: number, make: () => Contents): Entry => {
      if (!held.has(key)) held.set(key, this.retain(key, bytes, make));
      return held.get(key) as Entry;
    };
    const entryOf = (value: IrValue): Entry =>
      hold(keyOf(value), value.byteLength, () => this.allocate(value));
    const letGo = (key: string): void => {
      if (held.delete(key)) this.release(key);
    };
    const release = (): void => [...held.keys()].forEach(letGo);

    try {
      // Held now, because another plan may be evicted while this one is paused.
      for (const key of usesLeft.keys())
        if (this.entries.has(key)) hold(key, 0, () => ({ block: NO_BUFFER }));
      for (const step of steps) {
        const blocks = yield* this.compute(step, entryOf, pacer);
        step.outputs.forEach((output, port) => {
          const [key, block] = [keyOf(output), blocks[port]];
          if (!usesLeft.get(key) || hold(key, output.byteLength, () => ({ block })).block !== block)
            this.device.freeBlock(block);
        });
        for (const key of step.inputs.map(keyOf)) {
          const left = (usesLeft.get(key) as number) - 1;
          usesLeft.set(key, left);
          if (left === 0) letGo(key);
        }
      }
      return { blocks: yield* this.blocksOf(values, entryOf, pacer), release };
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Runs one instruction as a program of its own. The caller frees the results. */
  private *compute(
    step: IrInstruction,
    entryOf: (value: IrValue) => Entry,
    pacer: Pacer | undefined,
  ): Task<Handle[]> {
    const { draft, reads, constants } = assembleApart([step], step.outputs, this.device.target);
    const tables = yield* this.lease(constants, pacer);
    try {
      const blocks = [...(yield* this.blocksOf(reads, entryOf, pacer)), ...tables.blocks];
      const isProduct = LINEAR_OPS.has(step.op) || step.op === LINEAR.name;
      const assembly = assemblyAt(draft, exampleOf);
      const pace = paceOf(assembly, isProduct ? undefined : QUICK_STEP_BYTES);
      return yield* computeBlocks(this.device, assembly, blocks, pacer, pace);
    } finally {
      tables.release();
    }
  }

  private allocate({ byteLength, host }: IrValue): Contents {
    const { device } = this;
    if (!host || !device.writeBlock || byteLength <= PIECE_BYTES)
      return { block: device.allocateBlock(byteLength, host) };
    return { block: device.allocateBlock(byteLength), unwritten: bytesOfArray(host as TypedArray) };
  }

  private *blocksOf(
    values: readonly IrValue[],
    entryOf: (value: IrValue) => Entry,
    pacer: Pacer | undefined,
  ): Task<Handle[]> {
    const blocks: Handle[] = [];
    for (const value of values) {
      const entry = entryOf(value);
      do {
        this.writePiece(entry);
        if (pacer?.isDue) yield* pacer.wait();
      } while (entry.unwritten);
      blocks.push(entry.block);
    }
    return blocks;
  }

  private writePiece(entry: Entry): void {
    const { block, bytes, unwritten } = entry;
    if (!unwritten) return;
    this.device.writeBlock?.(block, bytes - unwritten.length, unwritten.subarray(0, PIECE_BYTES));
    entry.unwritten = unwritten.length > PIECE_BYTES ? unwritten.subarray(PIECE_BYTES) : undefined;
  }

  private retain(key: string, bytes: number, make: () => Contents): Entry {
    const entry = this.entries.get(key) ?? { ...make(), bytes, holds: 0 };
    this.entries.set(key, entry);
    if (entry.holds++ === 0) liveConstants.bytes += bytes;
    return entry;
  }

  private release(key: string): void {
    const entry = this.entries.get(key);
    if (!entry || --entry.holds > 0) return;
    this.entries.delete(key);
    liveConstants.bytes -= entry.bytes;
    this.device.freeBlock(entry.block);
  }
}
