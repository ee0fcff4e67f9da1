/** Lowers a CountedLoop: its body is fused and assembled once, and only its slots move. */

import {
  ceilQuotient,
  identityKey,
  type LoopAttrs,
  loopInputsOf,
  minus,
  plus,
  prune,
  specOf,
  type Traced,
  times,
  type ValueId,
} from "@tfn/core/internal";
import { LOOP, type Loop, type Move } from "../fused/loop.ts";
import { type IrBuilder, type IrInstruction, IrValue, inDependencyOrder } from "../ir/builder.ts";
import { type Instruction, isConstant, type Value } from "../ir/ir.ts";
import { type Listing, Program } from "../ir/program.ts";
import type { Emitter } from "../ir/target.ts";
import { passesFor } from "../passes/index.ts";
import { ARENA_SLOT, type Draft } from "./assembly.ts";

type Assemble = (body: Listing) => { draft: Draft; constants: readonly IrValue[] };
type LoopInstruction = Instruction<{ readonly count: number }, LoopAttrs>;

const rowSpecOf = ({ dtype, shape }: Value) => specOf(dtype, shape.slice(1));
const isUsed = ({ users, isOutput }: Value): boolean => isOutput || users.length > 0;

/**
 * To the body an invariant is a constant. So whatever would be done to weights ahead of time, such
 * as packing, is done to it once before the loop.
 */
class Invariants {
  /** The value outside the loop, for each of the body's constants that is none there. */
  private readonly outside = new Map<Value, Value>();

  standIn(value: Value): IrValue {
    if (isConstant(value)) return value as IrValue;
    const standIn = Object.assign(new IrValue((value as IrValue).spec), { host: value.host });
    standIn.constantKey = identityKey(value);
    this.outside.set(standIn, value);
    return standIn;
  }

  /** Emits what computes the body's constants from the invariants. */
  compute(constants: readonly IrValue[], emit: IrBuilder): Value[] {
    const { outside } = this;
    const outer = (value: Value): Value => outside.get(value) ?? value;
    const roots = constants.flatMap(({ producer }): IrInstruction | [] => producer ?? []);
    for (const step of outside.size > 0 ? inDependencyOrder(roots) : []) {
      if (!step.inputs.some((input) => outside.has(input))) continue;
      const results = emit.repeat(step, step.inputs.map(outer));
      for (const [port, output] of step.outputs.entries()) outside.set(output, results[port]);
    }
    return constants.map(outer);
  }
}

/** Where the turns write one of the body's results. */
interface Destination {
  readonly buffer: Value;
  readonly kind: "row" | "alternate";
}

class Destinations {
  /** By the body's value. */
  readonly byValue = new Map<ValueId, Destination>();
  private readonly emit: Emitter;
  private readonly count: number;
  private readonly reverse: boolean;

  constructor({ attrs, geometry, inputs, outputs }: LoopInstruction, emit: Emitter) {
    const { body, states } = attrs;
    this.emit = emit;
    this.count = geometry.count;
    this.reverse = attrs.reverse;
    const histories = new Map<ValueId, Value>();
    const ports = [...outputs.keys()].filter((port) => port >= states && isUsed(outputs[port]));
    const wanted = new Set(ports.map((port) => body.outputs[port]));
    for (let state = 0; state < states; state++) {
      const [before, after] = [state + 1, body.outputs[state]];
      if (!wanted.has(before) || histories.has(before) || histories.has(after)) continue;
      const [early, late] = this.sharedHistories(inputs[before]);
      histories.set(before, early).set(after, late);
      this.byValue.set(after, { buffer: late, kind: "row" });
    }
    for (const port of ports) {
      const id = body.outputs[port];
      const written = histories.get(id);
      if (written) emit.alias(outputs[port], written);
      else this.byValue.set(id, { buffer: outputs[port], kind: "row" });
      histories.set(id, written ?? outputs[port]);
    }
    for (const [state, last] of outputs.slice(0, states).entries()) {
      const id = body.outputs[state];
      const destination = this.byValue.get(id) ?? {
        buffer: emit.temporary(last.dtype, [2, ...last.shape]),
        kind: "alternate",
      };
      this.byValue.set(id, destination);
      const row = destination.kind === "row" && !this.reverse ? minus(this.count, 1) : 0;
      emit.alias(last, this.rowsFrom(destination.buffer, row, last.shape));
    }
  }

  /** A state's histories before and after each turn, which are one row apart in one buffer. */
  private sharedHistories(initial: Value): Value[] {
    const { emit, count, reverse } = this;
    const both = emit.temporary(initial.dtype, [plus(count, 1), ...initial.shape]);
    emit.target.copy(emit, initial, this.rowsFrom(both, reverse ? count : 0, initial.shape));
    const firstRows = reverse ? [1, 0] : [0, 1];
    return firstRows.map((row) => this.rowsFrom(both, row, [count, ...initial.shape]));
  }

  private rowsFrom(buffer: Value, row: number, shape: Value["shape"]): Value {
    return this.emit.view(buffer, buffer.dtype, shape, times(row, rowSpecOf(buffer).byteLength));
  }
}

export function lowerLoop(
  instruction: LoopInstruction,
  emit: Emitter & IrBuilder,
  assemble: Assemble,
): void {
  const { attrs, geometry, inputs, outputs } = instruction;
  const { count } = geometry;
  const { body, reverse } = attrs;
  const { target } = emit;
  const { states, sequences, invariants } = loopInputsOf(inputs, attrs);
  if (count === 0) {
    for (const [state, initial] of states.entries()) emit.alias(outputs[state], initial);
    return;
  }
  const destinations = new Destinations(instruction, emit).byValue;
  const written = [...destinations.keys()];
  const turn = emit.temporary("int32", []);
  const specs = [turn, ...states, ...sequences.map(rowSpecOf)];
  const moving = specs.map((spec) => new IrValue(specOf(spec.dtype, spec.shape)));
  const fixed = new Invariants();
  const program = new Program(
    { ...body, ...prune(body.nodes, [...inputs.keys()], written) } as Traced["graph"],
    [...moving, ...invariants.map((invariant) => fixed.standIn(invariant))],
    target,
  );
  for (const pass of passesFor(target)) program.apply(pass);
  const { instructions, outputs: results } = program;
  const { draft, constants } = assemble({ inputs: moving, instructions, outputs: results });

  const firstInput = ARENA_SLOT + 1;
  const firstResult = firstInput + moving.length;
  const carries = states.map(
    (_, state): Move => ({
      slot: firstInput + 1 + state,
      kind: "carry",
      amount: firstResult + written.indexOf(body.outputs[state]),
    }),
  );
  const rows = [
    ...sequences.map((buffer) => ({ buffer, kind: "row" as const })),
    ...destinations.values(),
  ];
  const moves: Move[] = [
    ...carries,
    ...rows.map(({ buffer, kind }, at) => ({
      slot: firstInput + 1 + states.length + at,
      kind,
      amount: rowSpecOf(buffer).byteLength,
    })),
  ];
  if (draft.readsInput[0]) moves.push({ slot: firstInput, kind: "number", amount: 0 });
  const buffers = [
    turn,
    ...states,
    ...rows.map(({ buffer }) => buffer),
    ...fixed.compute(constants, emit),
  ];
  emitLoop(emit, draft, { count, reverse, moves }, buffers);
}

/** `buffers` fill the body's slots after that of its arena. */
export function emitLoop(
  emit: Emitter,
  body: Draft,
  turns: Omit<Loop, "code" | "commands">,
  buffers: readonly Value[],
): void {
  const arena = emit.temporary("int64", [ceilQuotient(body.arenaBytes, 8)]);
  const geometry: Loop = { ...turns, code: body.encode, commands: body.count };
  const loop = { geometry, inputs: [arena, ...buffers] };
  emit.target.fusedLowerings.get(LOOP.name)?.lower(loop as never, emit as never);
}
