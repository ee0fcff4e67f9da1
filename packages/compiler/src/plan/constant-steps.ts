/** Runs instructions on constants, as a program of their own. */

import type { Handle } from "@tfn/core/internal";
import { type IrInstruction, IrValue } from "../ir/builder.ts";
import type { Target } from "../ir/target.ts";
import { type Assembled, assemble } from "./assembler.ts";
import type { Assembly } from "./assembly.ts";
import { type Device, NO_BUFFER } from "./device.ts";
import { type Pace, Routine } from "./routine.ts";
import type { Pacer, Task } from "./task.ts";

export interface AssembledApart extends Assembled {
  /** The values from before the steps that their commands read. */
  readonly reads: readonly IrValue[];
}

/** To the program, what `steps` read is an input like any other. Each of `wanted` gets a buffer. */
export function assembleApart(
  steps: readonly IrInstruction[],
  wanted: readonly IrValue[],
  target: Target,
): AssembledApart {
  const copies = new Map<IrValue, IrValue>();
  const given: IrValue[] = [];
  const copy = (value: IrValue): IrValue => {
    copies.set(value, Object.assign(new IrValue(value.spec), { host: value.host }));
    return copies.get(value) as IrValue;
  };
  const copyOf = (value: IrValue): IrValue => {
    if (!copies.has(value)) given.push(value);
    return copies.get(value) ?? copy(value);
  };
  const instructions = steps.map((step) => ({
    ...step,
    inputs: step.inputs.map(copyOf),
    outputs: step.outputs.map(copy),
  }));
  const listing = { inputs: given.map(copyOf), instructions, outputs: wanted.map(copyOf) };
  const { draft, constants } = assemble(listing, target, true);
  return { draft, constants, reads: given.filter((_, index) => draft.readsInput[index]) };
}

/** `blocks` holds what the program reads, and then its constants. The caller frees the results. */
export function* computeBlocks(
  device: Device,
  assembly: Assembly,
  blocks: readonly Handle[],
  pacer: Pacer | undefined,
  pace: Pace,
): Task<Handle[]> {
  let taken = 0;
  const sources = assembly.readsInput.map((isRead) => (isRead ? blocks[taken++] : NO_BUFFER));
  const results: Handle[] = [];
  let routine: Routine | undefined;
  try {
    for (const { byteLength } of assembly.buffers) results.push(device.allocateBlock(byteLength));
    routine = new Routine(device, assembly, pace);
    yield* routine.runPaced([NO_BUFFER, ...sources, ...results, ...blocks.slice(taken)], pacer);
    return results.splice(0);
  } finally {
    for (const block of results) device.freeBlock(block);
    routine?.dispose();
  }
}
