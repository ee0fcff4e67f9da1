import {
  attrsKey,
  type HostTensor,
  specOf,
  type Traced,
  type TracedNode,
} from "@tfn/core/internal";
import type { Fusion, Rewriter } from "./fusion.ts";
import type { Target, Value } from "./ir.ts";
import {
  IrBuilder,
  type IrInstruction,
  IrValue,
  inDependencyOrder,
  isConstantInstruction,
} from "./ir-builder.ts";

/** What the assembler takes. */
export interface Listing {
  readonly inputs: readonly IrValue[];
  readonly instructions: readonly IrInstruction[];
  readonly outputs: readonly IrValue[];
}

const isUsed = ({ users, isOutput }: IrValue): boolean => isOutput || users.length > 0;

/** A trace in the form that fusions rewrite. */
export class Program extends IrBuilder implements Listing, Rewriter {
  readonly inputs: readonly IrValue[];
  instructions: IrInstruction[] = [];
  outputs: IrValue[] = [];
  protected nodeName = "";
  private fresh: IrInstruction[] = [];
  private readonly orphans: IrInstruction[] = [];
  private readonly dropped = new Set<IrInstruction>();

  constructor(graph: Traced["graph"], target: Target) {
    super(target);
    this.inputs = graph.inputs.map(({ dtype, shape }) => new IrValue(specOf(dtype, shape)));
    const values = [...this.inputs];
    const numbers = new Map<IrValue, number>();
    const numberOf = (value: IrValue): number =>
      numbers.get(value) ?? numbers.set(value, numbers.size).size - 1;
    const earlier = new Map<string, readonly IrValue[]>();
    for (const { op, name, attrs, call, inputs: ids } of graph.nodes as readonly TracedNode[]) {
      if (!call) {
        values.push(this.literal(attrs.value as HostTensor));
        continue;
      }
      const inputs = ids.map((id) => values[id]);
      inputs.forEach((input, index) => {
        input.host ??= call.inputs[index].host;
      });
      // Gradients and exports both compute the same thing twice.
      const key = `${op} ${inputs.map(numberOf)} ${attrsKey(attrs)}`;
      if (!earlier.has(key)) earlier.set(key, this.call(call, inputs, name));
      for (const output of earlier.get(key) as IrValue[]) values.push(output);
    }
    this.instructions = this.fresh;
    this.outputs = graph.outputs.map((id) => values[id]);
    for (const output of this.outputs) output.isOutput = true;
  }

  protected added(instruction: IrInstruction): void {
    for (const input of instruction.inputs) input.users.push(instruction);
    this.fresh.push(instruction);
  }

  fuse({ direction, rewrite }: Fusion): void {
    const forward = direction === "forward";
    const groups: IrInstruction[][] = [];
    let hasChanged = false;
    for (const instruction of forward ? this.instructions : [...this.instructions].reverse()) {
      if (this.dropped.has(instruction)) continue;
      this.fresh = [];
      this.nodeName = instruction.name;
      const replacements = isConstantInstruction(instruction)
        ? undefined
        : rewrite(instruction, this);
      replacements?.forEach((value, port) => void this.replace(instruction.outputs[port], value));
      hasChanged ||= this.orphans.length + this.fresh.length > 0;
      this.dropUnused([...this.fresh, ...this.orphans.splice(0)]);
      this.fresh.push(instruction);
      groups.push(this.fresh);
    }
    if (!hasChanged) return;
    const kept = (forward ? groups : groups.reverse())
      .flat()
      .filter((instruction) => !this.dropped.has(instruction));
    this.instructions = inDependencyOrder(kept);
    this.dropped.clear();
  }

  replace(old: Value, replacement: Value): void {
    const [from, to] = [old as IrValue, replacement as IrValue];
    if (from === to) return;
    for (const user of from.users.splice(0)) {
      user.inputs[user.inputs.indexOf(from)] = to;
      to.users.push(user);
    }
    if (from.isOutput) {
      this.outputs = this.outputs.map((output) => (output === from ? to : output));
      from.isOutput = false;
      to.isOutput = true;
    }
    if (from.producer) this.orphans.push(from.producer);
  }

  private dropUnused(candidates: IrInstruction[]): void {
    for (let instruction = candidates.pop(); instruction; instruction = candidates.pop()) {
      if (this.dropped.has(instruction) || instruction.outputs.some(isUsed)) continue;
      this.dropped.add(instruction);
      for (const input of instruction.inputs) {
        input.users.splice(input.users.lastIndexOf(instruction), 1);
        if (input.producer) candidates.push(input.producer);
      }
    }
  }
}
