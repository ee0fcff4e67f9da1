/** Lowers a listing to commands, and decides where each of its values lives. */

import { type DType, type Shape, TfnError } from "@tfn/core";
import {
  atOnce,
  blame,
  COUNTED_LOOP,
  larger,
  plus,
  type Spec,
  sameSize,
  sizeKey,
  specOf,
  type Work,
} from "@tfn/core/internal";
import type { Move } from "../fused/loop.ts";
import { IrBuilder, type IrInstruction, IrValue, isConstantInstruction } from "../ir/builder.ts";
import { type Builder, fusedOp, type Value } from "../ir/ir.ts";
import type { Listing } from "../ir/program.ts";
import type { Address, Emitter, Encoder, Explain, Kernel, Lower, Target } from "../ir/target.ts";
import { planArena } from "./arena.ts";
import { ARENA_SLOT, type Draft, type Origin, type Result } from "./assembly.ts";
import { emitLoop, lowerLoop } from "./loop.ts";

export interface Assembled {
  readonly draft: Draft;
  /** What the last slots must hold. */
  readonly constants: readonly IrValue[];
}

/** With `ownBuffers`, every result has a buffer to itself. */
export const assemble = (listing: Listing, target: Target, ownBuffers = false): Assembled =>
  atOnce(assembleInSteps(listing, target, ownBuffers));

export function* assembleInSteps(
  listing: Listing,
  target: Target,
  ownBuffers = false,
): Work<Assembled> {
  const assembler = new Assembler(target, listing.inputs);
  for (const instruction of listing.instructions) {
    assembler.added(instruction);
    yield;
  }
  return assembler.link(listing, ownBuffers);
}

interface Place {
  readonly base: IrValue;
  readonly byteOffset: number;
}

/** After the arena's slot come those of the inputs, the results and the constants, in that order. */
type Slots = Map<IrValue, number>;

function addSlot(slots: Slots, value: IrValue): void {
  slots.set(value, ARENA_SLOT + 1 + slots.size);
}

/** The instruction that computes a view of a constant, should another constant depend on it. */
const VIEW = fusedOp<{ readonly byteOffset: number }>("View");

const lowerView: Lower<{ readonly byteOffset: number }> = (
  { inputs, outputs: [y], geometry },
  emit,
) => emit.alias(y, emit.view(inputs[0], y.dtype, y.shape, geometry.byteOffset));

const OWN_LOWERINGS = new Map<string, Lower<never, never, never>>([
  [VIEW.name, lowerView],
  [
    COUNTED_LOOP,
    (loop, emit: Emitter) =>
      lowerLoop(loop, emit as Assembler, (body) => assemble(body, emit.target, true)),
  ],
]);

class Assembler extends IrBuilder implements Emitter {
  readonly target: Target;
  private readonly inputs: ReadonlySet<Value>;
  private readonly encoder: Encoder;
  /** These two have an entry for each command. */
  private readonly origins: Origin[] = [];
  private readonly buffersUsed: (readonly Value[])[] = [];
  private readonly views = new Map<Value, Place>();
  private current: IrInstruction | undefined;

  constructor(target: Target, inputs: readonly Value[]) {
    super();
    this.inputs = new Set(inputs);
    this.target = target;
    this.encoder = target.newEncoder();
  }

  protected get nodeName(): string {
    return this.current?.name ?? "";
  }

  added(instruction: IrInstruction): void {
    // A constant is computed only if a command turns out to read it.
    if (isConstantInstruction(instruction)) return;
    const { op, outputs, isFused } = instruction;
    const { lowerings, fusedLowerings } = this.target;
    const isEmpty = outputs.every(({ size }) => size === 0);
    if (isEmpty && !lowerings.get(op)?.checksWhenEmpty) return;
    const outer = this.current;
    this.current = outer ?? instruction;
    try {
      // A lowering's own work may grow with its results, so it is spared those that cannot be.
      for (const output of outputs) this.target.checkSize(output);
      const lower = OWN_LOWERINGS.get(op) ?? (isFused ? fusedLowerings : lowerings).get(op)?.lower;
      if (!lower) throw new TfnError("INTERNAL", `${op} has no lowering.`);
      lower(instruction as never, this as never);
    } catch (error) {
      throw outer ? error : blame(op, error);
    } finally {
      this.current = outer;
    }
  }

  command<Fields>(kernel: Kernel<Fields>, fields: Fields, explain?: Explain): void {
    const op = this.current?.op ?? kernel.name;
    this.origins.push({ op, node: this.nodeName, command: kernel.name, explain });
    const buffers = this.encoder.add(kernel, fields);
    for (const buffer of buffers) this.target.checkSize(buffer);
    this.buffersUsed.push(buffers);
  }

  temporary(dtype: DType, shape: Shape): IrValue {
    return new IrValue(specOf(dtype, shape));
  }

  view(value: Value, dtype: DType, shape: Shape, byteOffset = 0): IrValue {
    const view = new IrValue(specOf(dtype, shape));
    this.views.set(view, { base: value as IrValue, byteOffset });
    // Constant too, so that packing it is still done ahead of time.
    if (value.constantKey !== undefined) {
      view.constantKey = `${value.constantKey}@${sizeKey(byteOffset)}${view.key}`;
      view.producer = {
        op: VIEW.name,
        name: "",
        attrs: {},
        geometry: { byteOffset },
        isFused: true,
        inputs: [value as IrValue],
        outputs: [view],
      };
    }
    return view;
  }

  inParts(
    count: number,
    inputs: readonly Value[],
    shapes: readonly Shape[],
    output: Value,
    buildPart: (parts: readonly Value[], build: Builder) => Value,
  ): void {
    const parts = inputs.map(({ dtype }, port) => new IrValue(specOf(dtype, shapes[port])));
    const body = new Assembler(this.target, parts);
    const result = buildPart(parts, body) as IrValue;
    const { draft, constants } = body.link({ inputs: parts, outputs: [result] }, true);
    const moves = [...parts, result].map(
      ({ byteLength }, at): Move => ({
        slot: ARENA_SLOT + 1 + at,
        kind: "row",
        amount: byteLength,
      }),
    );
    emitLoop(this, draft, { count, reverse: false, moves }, [...inputs, output, ...constants]);
  }

  alias(output: Value, value: Value): void {
    this.views.set(output, { base: value as IrValue, byteOffset: 0 });
  }

  house(part: Value, whole: Value, byteOffset: number): boolean {
    const { base } = this.placeOf(part);
    const isMovable = base !== whole && base.constantKey === undefined && !this.inputs.has(base);
    if (!isMovable || base.isOutput || part.isOutput || base.byteLength !== part.byteLength)
      return false;
    this.views.set(base, { base: whole as IrValue, byteOffset });
    return true;
  }

  private placeOf(value: Value): Place {
    let base = value as IrValue;
    let byteOffset = 0;
    for (let view = this.views.get(base); view; view = this.views.get(base)) {
      base = view.base;
      byteOffset = plus(byteOffset, view.byteOffset);
    }
    return { base, byteOffset };
  }

  /** Whether the buffer that holds `output` cannot be handed out as it is. */
  private needsCopy(output: IrValue): boolean {
    const { base, byteOffset } = this.placeOf(output);
    const isWhole =
      base.dtype === output.dtype &&
      sameSize(base.byteLength, output.byteLength) &&
      sameSize(byteOffset, 0);
    return !isWhole || base.constantKey !== undefined;
  }

  /** Gives each output a slot, unless it is known already. `buffers` are the slots that this adds. */
  private placeResults(outputs: Listing["outputs"], slots: Slots, ownBuffers: boolean) {
    const buffers: Spec[] = [];
    const results = outputs.map((output): Result => {
      const { spec, host } = output;
      if (host && !output.producer && output.constantKey && !ownBuffers)
        return { spec, literal: host };
      let { base } = this.placeOf(output);
      if (this.needsCopy(output) || (ownBuffers && slots.has(base))) {
        base = new IrValue(spec);
        if (spec.size !== 0) this.target.copy(this, output, base);
      }
      if (!slots.has(base)) {
        addSlot(slots, base);
        buffers.push(spec);
      }
      return { spec, slot: slots.get(base) as number };
    });
    return { buffers, results };
  }

  /** Whatever the commands touch that has no slot yet is a constant, or lies in the arena. */
  private placeTheRest(slots: Slots) {
    const constants: IrValue[] = [];
    const touched = new Set<IrValue>();
    const lifetimes = new Map<IrValue, { byteLength: number; first: number; last: number }>();
    this.buffersUsed.forEach((used, index) => {
      for (const buffer of used) {
        const { base } = this.placeOf(buffer);
        touched.add(base);
        if (slots.has(base)) continue;
        if (base.constantKey !== undefined) {
          addSlot(slots, base);
          constants.push(base);
          continue;
        }
        const lifetime = lifetimes.get(base);
        if (lifetime) lifetime.last = index;
        else lifetimes.set(base, { byteLength: base.byteLength, first: index, last: index });
      }
    });
    return { constants, touched, lifetimes };
  }

  link({ inputs, outputs }: Omit<Listing, "instructions">, ownBuffers: boolean): Assembled {
    const slots: Slots = new Map();
    for (const input of inputs) addSlot(slots, input);
    const { buffers, results } = this.placeResults(outputs, slots, ownBuffers);
    const { constants, touched, lifetimes } = this.placeTheRest(slots);
    const arena = planArena([...lifetimes.values()], this.target.alignment);
    const offsets = new Map<IrValue, number>();
    for (const value of lifetimes.keys()) offsets.set(value, arena.offsets[offsets.size]);
    const locate = (buffer: Value): Address => {
      const { base, byteOffset } = this.placeOf(buffer);
      const slot = slots.get(base);
      if (slot !== undefined) return { slot, byteOffset };
      return {
        slot: ARENA_SLOT,
        byteOffset: plus(byteOffset, offsets.get(base) as number),
        inArena: { whole: base, byteOffset },
      };
    };
    const { origins } = this;
    const draft: Draft = {
      encode: this.encoder.finish(locate),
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
      arenaBytes: lifetimes.size > 0 ? larger(arena.byteLength, 1) : 0,
      readsInput: inputs.map((input) => touched.has(input)),
      buffers,
      results,
    };
    return { draft, constants };
  }
}
