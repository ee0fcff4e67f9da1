import type { DType, Shape } from "@tfn/core";
import {
  type Attrs,
  attrsKey,
  type Call,
  COUNTED_LOOP,
  checkCall,
  FREE_MARK,
  type HostData,
  type HostTensor,
  identityKey,
  literalKey,
  NO_ATTRS,
  plainKey,
  type Spec,
  specOf,
} from "@tfn/core/internal";
import {
  type BufferType,
  type Builder,
  type FusedOp,
  type Instruction,
  isConstant,
  type Value,
} from "./ir.ts";

/** A Value as the compiler itself sees it. */
export class IrValue implements Value {
  readonly spec: Spec;
  readonly dtype: DType;
  readonly shape: Shape;
  readonly ranked = true;
  readonly size: number;
  readonly byteLength: number;
  readonly key: string;
  producer: IrInstruction | undefined = undefined;
  host: HostData | undefined = undefined;
  constantKey: string | undefined = undefined;
  users: IrInstruction[] = [];
  isOutput = false;

  constructor(spec: Spec) {
    this.spec = spec;
    this.dtype = spec.dtype;
    this.shape = spec.shape;
    this.size = spec.size;
    this.byteLength = spec.byteLength;
    this.key = spec.key;
  }
}

export interface IrInstruction extends Instruction {
  readonly inputs: IrValue[];
  readonly outputs: readonly IrValue[];
}

// A key spells out the whole expression. Past this length a constant is simply not shared.
const LONGEST_CONSTANT_KEY = 4096;

function literalValue(spec: Spec, data: HostData): IrValue {
  const value = new IrValue(spec);
  value.host = data;
  value.constantKey = literalKey(spec, data);
  return value;
}

export abstract class IrBuilder implements Builder {
  protected abstract added(instruction: IrInstruction): void;
  /** The name that new instructions take. */
  protected abstract get nodeName(): string;

  literal({ dtype, shape, data }: HostTensor): IrValue {
    return literalValue(specOf(dtype, shape), data);
  }

  op(name: string, inputs: readonly Value[], attrs: Attrs = NO_ATTRS): readonly IrValue[] {
    return this.call(
      checkCall(name, inputs, attrs, (index) => inputs[index].host),
      inputs,
      this.nodeName,
    );
  }

  fused<Geometry>(
    op: FusedOp<Geometry>,
    inputs: readonly Value[],
    geometry: Geometry,
    outputs: readonly BufferType[],
  ): readonly IrValue[] {
    return this.instruct({
      op: op.name,
      name: this.nodeName,
      attrs: NO_ATTRS,
      geometry,
      isFused: true,
      inputs: inputs.slice() as IrValue[],
      outputs: outputs.map(({ dtype, shape }) => new IrValue(specOf(dtype, shape))),
    });
  }

  call(
    { op, attrs, geometry, outputs }: Call,
    inputs: readonly Value[],
    name: string,
  ): readonly IrValue[] {
    return this.instruct({
      op,
      name,
      attrs,
      geometry,
      isFused: false,
      inputs: inputs.slice() as IrValue[],
      outputs: outputs.map(newValue),
    });
  }

  /** The same instruction, on other inputs of the same shapes. */
  repeat(instruction: IrInstruction, inputs: readonly Value[]): readonly IrValue[] {
    const outputs = instruction.outputs.map(({ spec }) => newValue(spec));
    return this.instruct({ ...instruction, inputs: inputs.slice() as IrValue[], outputs });
  }

  private instruct(instruction: IrInstruction): readonly IrValue[] {
    const { op, inputs, outputs } = instruction;
    // A loop computes only the histories that are used, so it cannot be shared between plans.
    const key = inputs.every(isConstant) && op !== COUNTED_LOOP && constantKeyOf(instruction);
    for (let port = 0; port < outputs.length; port++) {
      const output = outputs[port];
      output.producer = instruction;
      if (key) output.constantKey = `${key}:${port}${output.key}`;
    }
    this.added(instruction);
    return outputs;
  }
}

const newValue = (spec: Spec): IrValue => new IrValue(spec);

function constantKeyOf(instruction: IrInstruction): string {
  const { op, attrs, geometry, isFused, inputs } = instruction;
  let key = `${op}{${isFused ? plainKey(geometry) : attrsKey(attrs)}}(`;
  for (const { constantKey } of inputs) key += `${constantKey} `;
  key += ")";
  if (key.length <= LONGEST_CONSTANT_KEY) return key;
  return identityKey(instruction) + (key.includes(FREE_MARK) ? FREE_MARK : "");
}

/** Whether a constant has to be computed anew for each choice of the free sizes. */
export const dependsOnSizes = ({ constantKey }: Value): boolean =>
  constantKey?.includes(FREE_MARK) ?? false;

export const isConstantInstruction = ({ outputs }: Instruction): boolean =>
  outputs[0]?.constantKey !== undefined;

/** `roots` and all that they depend on, producers first, not looking behind values that `isGiven`. */
export function inDependencyOrder(
  roots: readonly IrInstruction[],
  isGiven: (value: IrValue) => boolean = () => false,
): IrInstruction[] {
  const order: IrInstruction[] = [];
  const seen = new Set<IrInstruction>();
  // An explicit stack, because a deep graph is a very long chain.
  const stack: IrInstruction[] = [];
  const nextInputs: number[] = [];
  const visit = (instruction: IrInstruction | undefined): void => {
    if (!instruction || seen.has(instruction)) return;
    seen.add(instruction);
    stack.push(instruction);
    nextInputs.push(0);
  };
  for (const root of roots) {
    visit(root);
    while (stack.length > 0) {
      const top = stack.length - 1;
      const { inputs } = stack[top];
      const next = nextInputs[top]++;
      if (next === inputs.length) {
        order.push(stack.pop() as IrInstruction);
        nextInputs.pop();
      } else if (!isGiven(inputs[next])) visit(inputs[next].producer);
    }
  }
  return order;
}
