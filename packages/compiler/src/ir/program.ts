import {
  attrsKey,
  type Call,
  type HostTensor,
  type Traced,
  type TracedNode,
} from "@tfn/core/internal";
import {
  IrBuilder,
  type IrInstruction,
  type IrValue,
  inDependencyOrder,
  isConstantInstruction,
} from "./builder.ts";
import type { Value } from "./ir.ts";
import type { Pass, Rewriter, Target } from "./target.ts";

/** What the assembler takes. */
export interface Listing {
  readonly inputs: readonly IrValue[];
  readonly instructions: readonly IrInstruction[];
  readonly outputs: readonly IrValue[];
}

const isUsed = ({ users, isOutput }: IrValue): boolean => isOutput || users.length > 0;

/** An instruction that makes this call already: gradients and exports both repeat themselves. */
function twinOf({ op, attrs }: Call, inputs: readonly IrValue[]): IrInstruction | undefined {
  let fewest = inputs[0]?.users;
  for (const { users } of inputs) if (users.length < fewest.length) fewest = users;
  return fewest?.find(
    (user) =>
      user.op === op &&
      user.inputs.length === inputs.length &&
      user.inputs.every((input, index) => input === inputs[index]) &&
      (user.attrs === attrs || attrsKey(user.attrs) === attrsKey(attrs)),
  );
}

/** A trace in the form that passes rewrite. */
export class Program extends IrBuilder implements Listing, Rewriter {
  readonly target: Target;
  readonly inputs: readonly IrValue[];
  instructions: IrInstruction[] = [];
  outputs: IrValue[] = [];
  protected nodeName = "";
  private fresh: IrInstruction[] = [];
  private readonly orphans: IrInstruction[] = [];
  private readonly dropped = new Set<IrInstruction>();
  /** Where each value stands among the outputs. */
  private readonly places = new Map<IrValue, number[]>();

  constructor(graph: Traced["graph"], parameters: readonly IrValue[], target: Target) {
    super();
    this.target = target;
    this.inputs = parameters;
    const values = [...this.inputs];
    for (const { name, attrs, call, inputs: ids } of graph.nodes as readonly TracedNode[]) {
      if (!call) {
        values.push(this.literal(attrs.value as HostTensor));
        continue;
      }
      const inputs = ids.map((id) => values[id]);
      for (let index = 0; index < inputs.length; index++)
        inputs[index].host ??= call.inputs[index].host;
      for (const output of twinOf(call, inputs)?.outputs ?? this.call(call, inputs, name))
        values.push(output);
    }
    this.instructions = this.fresh;
    graph.outputs.forEach((id, place) => void this.setOutput(place, values[id]));
  }

  protected added(instruction: IrInstruction): void {
    for (const input of instruction.inputs) input.users.push(instruction);
    this.fresh.push(instruction);
  }

  apply({ direction, rewrite }: Pass): void {
    const { instructions, dropped } = this;
    /** What each rewrite built, which goes before the instruction that it stands for. */
    const built = new Map<IrInstruction, IrInstruction[]>();
    this.fresh = [];
    for (let index = 0, last = instructions.length - 1; index <= last; index++) {
      const instruction = instructions[direction === "forward" ? index : last - index];
      if (isConstantInstruction(instruction) || (dropped.size > 0 && dropped.has(instruction)))
        continue;
      this.nodeName = instruction.name;
      const replacements = rewrite(instruction, this);
      if (replacements || this.orphans.length + this.fresh.length > 0)
        built.set(instruction, this.settle(instruction, replacements));
    }
    if (built.size === 0) return;
    const kept: IrInstruction[] = [];
    const keep = (instruction: IrInstruction): void => {
      if (!dropped.has(instruction)) kept.push(instruction);
    };
    for (const instruction of instructions) {
      built.get(instruction)?.forEach(keep);
      keep(instruction);
    }
    this.instructions = inDependencyOrder(kept);
    dropped.clear();
  }

  replace(old: Value, replacement: Value): void {
    const [from, to] = [old as IrValue, replacement as IrValue];
    if (from === to) return;
    for (const user of from.users.splice(0)) {
      user.inputs[user.inputs.indexOf(from)] = to;
      to.users.push(user);
    }
    if (from.isOutput) {
      for (const place of this.places.get(from) as number[]) this.setOutput(place, to);
      from.isOutput = false;
    }
    if (from.producer) this.orphans.push(from.producer);
  }

  private setOutput(place: number, value: IrValue): void {
    if (!value.isOutput) this.places.set(value, []);
    this.places.get(value)?.push(place);
    this.outputs[place] = value;
    value.isOutput = true;
  }

  /** Ends a rewrite, and gives what it built. */
  private settle({ outputs }: IrInstruction, replacements: readonly Value[] = []): IrInstruction[] {
    for (let port = 0; port < replacements.length; port++)
      this.replace(outputs[port], replacements[port]);
    const { fresh } = this;
    this.fresh = [];
    this.dropUnused(fresh.concat(this.orphans.splice(0)));
    return fresh;
  }

  private dropUnused(candidates: IrInstruction[]): void {
    for (let instruction = candidates.pop(); instruction; instruction = candidates.pop()) {
      if (this.dropped.has(instruction) || instruction.outputs.some(isUsed)) continue;
      this.dropped.add(instruction);
      for (const input of instruction.inputs) {
        input.users.splice(input.users.indexOf(instruction), 1);
        if (input.producer) candidates.push(input.producer);
      }
    }
  }
}
