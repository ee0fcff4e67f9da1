/** Lowers a listing to commands, and decides where each of its values lives. */
import {
  blame,
  type DType,
  type HostData,
  type Shape,
  type Spec,
  specOf,
  TfnError,
} from "@tfn/core/internal";
import { planArena } from "./arena.ts";
import { COPY_BYTES } from "./commands/bytes.ts";
import {
  type Command,
  encodeCommand,
  type Fields,
  type Layout,
  type Reference,
} from "./commands/schema.ts";
import type { Commands } from "./device.ts";
import type { Target, Value } from "./ir.ts";
import { IrBuilder, type IrInstruction, IrValue, isConstantInstruction } from "./ir-builder.ts";
import { checkBuffer, checkWord } from "./limits.ts";
import type { Emitter, Explain } from "./lowering.ts";
import { LOWERINGS } from "./lowerings/index.ts";
import type { Listing } from "./program.ts";

export const ARENA_SLOT = 0;

/** A result is a slot's buffer, which an input or another result may share, or else a literal. */
export type Result = { readonly spec: Spec } & (
  | { readonly slot: number }
  | { readonly literal: HostData }
);

export interface Origin {
  readonly op: string;
  readonly node: string;
  readonly command: string;
  readonly explain: Explain | undefined;
}

/** Slots are the arena, then the inputs, then `buffers`, then `constants`. */
export interface Assembly extends Commands {
  readonly origins: readonly Origin[];
  readonly arenaBytes: number;
  /** Whether any command reads each input. */
  readonly readsInput: readonly boolean[];
  /** What each run allocates for its results. */
  readonly buffers: readonly Spec[];
  readonly constants: readonly IrValue[];
  readonly results: readonly Result[];
}

/** The memory that a run touches: a rough measure of how long it takes. */
export const footprintOf = ({ slots }: Assembly): number =>
  slots.reduce((sum, { byteLength }) => sum + byteLength, 0);

/** With `ownBuffers`, every result has a buffer to itself. */
export function assemble(listing: Listing, target: Target, ownBuffers = false): Assembly {
  const assembler = new Assembler(target);
  for (const instruction of listing.instructions) assembler.added(instruction);
  return assembler.link(listing, ownBuffers);
}

interface Place {
  readonly base: IrValue;
  readonly byteOffset: number;
}

class Assembler extends IrBuilder implements Emitter {
  private readonly words: number[] = [];
  /** These two have an entry for each command. */
  private readonly origins: Origin[] = [];
  private readonly references: Reference<Value>[][] = [];
  private readonly views = new Map<Value, Place>();
  private current: IrInstruction | undefined;

  protected get nodeName(): string {
    return this.current?.name ?? "";
  }

  added(instruction: IrInstruction): void {
    // A constant is computed only if a command turns out to read it.
    if (isConstantInstruction(instruction)) return;
    const isEmpty = instruction.outputs.every(({ size }) => size === 0);
    if (isEmpty && !LOWERINGS.get(instruction.op)?.checksWhenEmpty) return;
    const outer = this.current;
    this.current = outer ?? instruction;
    try {
      // A lowering's own work may grow with its results, so it is spared those that cannot be.
      for (const output of instruction.outputs) checkBuffer(output, this.target);
      const lower = (instruction.fused ?? LOWERINGS.get(instruction.op))?.lower;
      if (!lower) throw new TfnError("INTERNAL", `${instruction.op} has no lowering.`);
      lower(instruction as never, this);
    } catch (error) {
      throw outer ? error : blame(instruction.op, error);
    } finally {
      this.current = outer;
    }
  }

  command<L extends Layout>(
    command: Command<L>,
    fields: Fields<L, Value>,
    explain?: Explain,
  ): void {
    const op = this.current?.op ?? command.name;
    this.origins.push({ op, node: this.nodeName, command: command.name, explain });
    const references = encodeCommand(command, fields, this.words);
    for (const { buffer } of references) checkBuffer(buffer, this.target);
    this.references.push(references);
  }

  temporary(dtype: DType, shape: Shape): IrValue {
    return new IrValue(specOf(dtype, shape));
  }

  view(value: Value, dtype: DType, shape: Shape, byteOffset = 0): IrValue {
    const view = new IrValue(specOf(dtype, shape));
    this.views.set(view, { base: value as IrValue, byteOffset });
    // Constant too, so that packing it is still done ahead of time.
    if (value.constantKey !== undefined) {
      view.constantKey = `${value.constantKey}@${byteOffset}${view.key}`;
      view.producer = sliceOf(value as IrValue, view, byteOffset);
    }
    return view;
  }

  alias(output: Value, value: Value): void {
    this.views.set(output, { base: value as IrValue, byteOffset: 0 });
  }

  private placeOf(value: Value): Place {
    let base = value as IrValue;
    let byteOffset = 0;
    for (let view = this.views.get(base); view; view = this.views.get(base)) {
      base = view.base;
      byteOffset += view.byteOffset;
    }
    return { base, byteOffset };
  }

  link({ inputs, outputs }: Listing, ownBuffers: boolean): Assembly {
    const slots = new Map(inputs.map((input, index) => [input, ARENA_SLOT + 1 + index]));
    const buffers: Spec[] = [];
    const results = outputs.map((output): Result => {
      const { spec } = output;
      if (output.host && !output.producer && output.constantKey && !ownBuffers)
        return { spec, literal: output.host };
      let { base, byteOffset } = this.placeOf(output);
      const isWhole =
        byteOffset === 0 && base.byteLength === spec.byteLength && base.dtype === spec.dtype;
      if (!isWhole || base.constantKey !== undefined || (ownBuffers && slots.has(base))) {
        base = new IrValue(spec);
        if (spec.size > 0)
          this.command(COPY_BYTES, { from: output, to: base, byteCount: spec.byteLength });
      }
      if (!slots.has(base)) slots.set(base, ARENA_SLOT + inputs.length + buffers.push(spec));
      return { spec, slot: slots.get(base) as number };
    });

    const constants: IrValue[] = [];
    const touched = new Set<IrValue>();
    const lifetimes = new Map<IrValue, { byteLength: number; first: number; last: number }>();
    const { words, origins } = this;
    const inArena: { position: number; base: IrValue }[] = [];
    this.references.forEach((references, index) => {
      for (const { buffer, position } of references) {
        const { base, byteOffset } = this.placeOf(buffer);
        touched.add(base);
        if (base.constantKey !== undefined && !slots.has(base))
          slots.set(base, ARENA_SLOT + inputs.length + buffers.length + constants.push(base));
        words[position] = slots.get(base) ?? ARENA_SLOT;
        words[position + 1] = checkWord(byteOffset, "u32");
        if (words[position] !== ARENA_SLOT) continue;
        inArena.push({ position, base });
        const lifetime = lifetimes.get(base);
        if (lifetime) lifetime.last = index;
        else lifetimes.set(base, { byteLength: base.byteLength, first: index, last: index });
      }
    });
    const arena = planArena([...lifetimes.values()]);
    checkWord(arena.byteLength, "u32");
    const offsets = new Map<IrValue, number>();
    for (const value of lifetimes.keys()) offsets.set(value, arena.offsets[offsets.size]);
    for (const { position, base } of inArena) words[position + 1] += offsets.get(base) as number;
    return {
      words: new Int32Array(words),
      count: origins.length,
      slots: [
        { role: "arena", byteLength: arena.byteLength },
        ...inputs.map((input) => ({
          role: "input" as const,
          byteLength: touched.has(input) ? input.byteLength : 0,
        })),
        ...buffers.map(({ byteLength }) => ({ role: "result" as const, byteLength })),
        ...constants.map(({ byteLength }) => ({ role: "constant" as const, byteLength })),
      ],
      origins,
      // An empty temporary still needs an address that is safe to read.
      arenaBytes: lifetimes.size > 0 ? Math.max(arena.byteLength, 1) : 0,
      readsInput: inputs.map((input) => touched.has(input)),
      buffers,
      constants,
      results,
    };
  }
}

/** The instruction that computes a view of a constant, should another constant depend on it. */
const sliceOf = (whole: IrValue, part: IrValue, byteOffset: number): IrInstruction => ({
  op: "View",
  name: "",
  attrs: {},
  geometry: undefined,
  inputs: [whole],
  outputs: [part],
  fused: {
    name: "View",
    lower: ({ inputs, outputs }, emit) =>
      emit.alias(outputs[0], emit.view(inputs[0], part.dtype, part.shape, byteOffset)),
  },
});
