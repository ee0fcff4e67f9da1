/** Turns commands into the dispatches that a replay makes. */

import {
  type Address,
  type Encoder,
  type Kernel,
  LOOP,
  type Loop,
  type Value,
} from "@tfn/compiler";
import { TfnError } from "@tfn/core";
import { type Sizing, withSizes } from "@tfn/core/internal";
import { STAND_INS } from "../kernels/index.ts";
import type { GpuKernel, Launch, Launcher, Operand, Placed } from "../shader/shader.ts";

export interface LoopFields extends Loop {
  /** For the body's slots, from 1 on. */
  readonly buffers: readonly Value[];
}

export const LOOP_KERNEL: Kernel<LoopFields> = { name: LOOP.name };

export interface Command {
  readonly launches: readonly Launch[];
  readonly loop?: Placed<LoopFields> & { readonly body: Code };
  /** The temporaries that it is the first to use, and the last. */
  readonly opens: readonly number[];
  readonly closes: readonly number[];
}

/**
 * No arena: WebGPU lets a dispatch either read or write a buffer, and limits a buffer's size. Each
 * temporary borrows a buffer of its own while it lives.
 */
export interface Code {
  readonly commands: readonly Command[];
  readonly temporaryBytes: readonly number[];
}

interface Draft {
  /** Absent for a loop. */
  readonly launcher: Launcher | undefined;
  readonly fields: object;
  readonly opens: number[];
  readonly closes: number[];
}

const isValue = (field: unknown): field is Value => Object(field).users !== undefined;

function commandAt({ launcher, fields, opens, closes }: Draft, sizing: Sizing): Command {
  const placed = withSizes(fields, sizing);
  if (launcher) return { launches: [launcher(placed as never)].flat(), opens, closes };
  const loop = placed as Placed<LoopFields>;
  return { launches: [], loop: { ...loop, body: loop.code(sizing) as Code }, opens, closes };
}

/** Outside the class, so that it does not hold the values, and with them the program. */
const coder =
  (drafts: readonly Draft[], temporaryBytes: readonly number[]) =>
  (sizing: Sizing): Code => ({
    commands: drafts.map((draft) => commandAt(draft, sizing)),
    temporaryBytes: temporaryBytes.map(sizing),
  });

export class DispatchEncoder implements Encoder<Code> {
  private readonly drafts: Draft[] = [];
  private readonly uses: { value: Value; operand: Operand; draft: Draft }[] = [];

  add(kernel: Kernel, given: unknown): readonly Value[] {
    const { launcher } = (STAND_INS.get(kernel.name) ?? kernel) as Partial<GpuKernel>;
    if (!launcher && kernel !== LOOP_KERNEL)
      throw new TfnError("INTERNAL", `${kernel.name} has no WGSL kernel.`);
    const fields: Record<string, unknown> = {};
    const draft = { launcher, fields, opens: [], closes: [] };
    const firstUse = this.uses.length;
    const place = (field: unknown): unknown => {
      if (Array.isArray(field)) return field.map(place);
      if (!isValue(field)) return field;
      const operand = { dtype: field.dtype, size: field.size, slot: 0, byteOffset: 0 };
      this.uses.push({ value: field, operand, draft });
      return operand;
    };
    for (const [name, field] of Object.entries(given as object)) fields[name] = place(field);
    this.drafts.push(draft);
    return this.uses.slice(firstUse).map(({ value }) => value);
  }

  finish(locate: (buffer: Value) => Address): (sizing: Sizing) => Code {
    const temporaries = new Map<Value, { readonly index: number; last: Draft }>();
    for (const { value, operand, draft } of this.uses) {
      const { slot, byteOffset, inArena } = locate(value);
      Object.assign(operand, { slot, byteOffset });
      if (!inArena) continue;
      const temporary = temporaries.get(inArena.whole) ?? { index: temporaries.size, last: draft };
      if (temporary.index === temporaries.size) draft.opens.push(temporary.index);
      temporary.last = draft;
      temporaries.set(inArena.whole, temporary);
      Object.assign(operand, { slot: -1 - temporary.index, byteOffset: inArena.byteOffset });
    }
    for (const { index, last } of temporaries.values()) last.closes.push(index);
    return coder(
      this.drafts,
      [...temporaries.keys()].map(({ byteLength }) => byteLength),
    );
  }
}
