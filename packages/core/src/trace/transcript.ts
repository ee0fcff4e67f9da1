/** A record of all that some code did to a trace, to hold another run of that code against. */

import { hostTensor } from "../dispatch/create.ts";
import {
  activeInterceptor,
  applyOp,
  type Interceptor,
  passingOn,
  withInterceptor,
} from "../dispatch/dispatch.ts";
import { SizeStorage } from "../dispatch/size-storage.ts";
import { SymbolicStorage, type Trace, type TracedValues, withTrace } from "../dispatch/symbolic.ts";
import { Variable } from "../dispatch/variable.ts";
import { narrowValueOf } from "../graph/narrow.ts";
import type { ValueId } from "../registry/graph.ts";
import { attrsKey, dataKey } from "../registry/keys.ts";
import type { Attrs } from "../registry/op-def.ts";
import { unwatched } from "../sizes/reading.ts";
import type { Sizing } from "../sizes/scope.ts";
import { isHandle } from "../tensor/dtype.ts";
import type { HostData } from "../tensor/host-tensor.ts";
import { type Shape, type Spec, specOf } from "../tensor/shape.ts";
import { Storage } from "../tensor/storage.ts";
import { Tensor } from "../tensor/tensor.ts";

/** A tensor, in a form that outlives it. One field tells what it holds. */
interface Operand {
  readonly spec: Spec;
  /** Traced values are numbered as they are met. */
  readonly number?: ValueId;
  readonly sizes?: readonly number[];
  readonly data?: HostData;
  readonly variable?: Variable;
  /** A handle, a narrow weight, or what cannot be read at once. */
  readonly storage?: Storage;
}

/** An op, the use of a variable, the start or the end. */
interface Entry {
  readonly what: string;
  readonly inputs: readonly Operand[];
  readonly outputs: readonly Operand[];
}

export type Transcript = readonly Entry[];

/** Stands between some code and the trace or tape that is active when this is made. */
export class Recorder implements Trace {
  readonly entries: Entry[] = [];
  /** The code has left a function of its own on a tape, which no transcript shows. */
  hasGradientOutside = false;
  private readonly trace: Trace;
  private readonly outer = activeInterceptor();
  private readonly numbers = new Map<Storage, ValueId>();

  constructor(trace: Trace) {
    this.trace = trace;
  }

  within<T>(body: () => T): T {
    const { outer, trace } = this;
    const interceptor = passingOn(outer, (op, inputs, attrs) => {
      const apply = (): Tensor[] => withInterceptor(outer, () => applyOp(op, inputs, attrs));
      return this.note(op + attrsKey(attrs), inputs, () => withTrace(trace, apply));
    });
    const recordCustom: Interceptor["recordCustom"] = (...custom) => {
      this.hasGradientOutside ||= outer?.follows !== undefined;
      withTrace(trace, () => outer?.recordCustom?.(...custom));
    };
    return withTrace(this, () => withInterceptor({ ...interceptor, recordCustom }, body));
  }

  note(what: string, inputs: readonly Tensor[], act: () => Tensor[] = () => []): Tensor[] {
    const outputs = unwatched(act);
    const describe = (tensor: Tensor): Operand => this.describe(tensor);
    this.entries.push({ what, inputs: inputs.map(describe), outputs: outputs.map(describe) });
    return outputs;
  }

  readVariable(variable: Variable): Tensor {
    return this.note("read", [variable], () => [this.trace.readVariable(variable)])[0];
  }

  writeVariable(variable: Variable, value: Tensor): void {
    this.note("write", [variable, value]);
    this.trace.writeVariable(variable, value);
  }

  naming<T>(name: string, body: () => T): T {
    return this.trace.naming(name, body);
  }

  canUnfold(op: string, inputs: readonly Tensor[], attrs: Attrs): boolean {
    return this.trace.canUnfold(op, inputs, attrs);
  }

  withDataSizes(tensor: Tensor, shape: Shape): Tensor | undefined {
    const act = (): Tensor[] => [this.trace.withDataSizes(tensor, shape) ?? []].flat();
    return this.note("sized", [tensor], act)[0];
  }

  private describe(tensor: Tensor): Operand {
    const { spec, storage, dtype } = tensor;
    if (tensor instanceof Variable) return { spec, variable: tensor };
    if (storage instanceof SizeStorage) return { spec, sizes: storage.sizes };
    if (storage instanceof SymbolicStorage) {
      if (!this.numbers.has(storage)) this.numbers.set(storage, this.numbers.size);
      return { spec, number: this.numbers.get(storage) as ValueId };
    }
    if (isHandle(dtype) || !storage.isReadable || narrowValueOf(tensor)) return { spec, storage };
    storage.host ??= storage.read();
    return { spec, data: storage.host };
  }
}

function sameData(a: HostData, b: HostData): boolean {
  if (a === b) return true;
  if (!ArrayBuffer.isView(a)) return dataKey(a) === dataKey(b);
  for (let index = 0; index < a.length; index++) if (!Object.is(a[index], b[index])) return false;
  return true;
}

const unknown = (): undefined => undefined;
const NO_VALUES: TracedValues = {
  isKnown: () => false,
  evaluate: unknown,
  pin: unknown,
  sizesOf: unknown,
};

/** Gives code the results in a transcript, at other sizes, for as long as it does the same. */
export class Playback implements Interceptor, Trace {
  /** The code may catch the error that says so. */
  hasStrayed = false;
  private readonly transcript: Transcript;
  private readonly sizing: Sizing;
  private next = 0;

  constructor(transcript: Transcript, sizing: Sizing) {
    this.transcript = transcript;
    this.sizing = sizing;
  }

  within<T>(body: () => T): T {
    return withTrace(this, () => withInterceptor(this, body));
  }

  expect(what: string, inputs: readonly Tensor[]): Tensor[] {
    const entry = this.transcript[this.next++];
    this.hasStrayed ||=
      entry?.what !== what ||
      entry.inputs.length !== inputs.length ||
      !entry.inputs.every((operand, at) => this.matches(inputs[at], operand));
    if (this.hasStrayed) throw new Error("At this size the code does something else.");
    return entry.outputs.map((operand) => this.revive(operand));
  }

  apply(op: string, inputs: readonly Tensor[], attrs: Attrs): Tensor[] {
    return this.expect(op + attrsKey(attrs), inputs);
  }

  readVariable(variable: Variable): Tensor {
    return this.expect("read", [variable])[0];
  }

  writeVariable(variable: Variable, value: Tensor): void {
    this.expect("write", [variable, value]);
  }

  naming<T>(_name: string, body: () => T): T {
    return body();
  }

  canUnfold(): boolean {
    return false;
  }

  withDataSizes(tensor: Tensor): Tensor | undefined {
    return this.expect("sized", [tensor])[0];
  }

  private dataOf({ spec, sizes, data }: Operand): HostData | undefined {
    return sizes ? hostTensor(sizes.map(this.sizing), undefined, spec.dtype).data : data;
  }

  private matches(tensor: Tensor, operand: Operand): boolean {
    const { spec, storage } = tensor;
    const { dtype, shape } = operand.spec;
    if (operand.variable || tensor instanceof Variable) return tensor === operand.variable;
    if (spec.dtype !== dtype || spec.shape.length !== shape.length) return false;
    if (!shape.every((size, axis) => this.sizing(size) === spec.shape[axis])) return false;
    if (storage instanceof SymbolicStorage)
      return storage.trace === NO_VALUES && storage.value === operand.number;
    const data = this.dataOf(operand);
    return data
      ? storage.isReadable && sameData(data, storage.read())
      : storage === operand.storage;
  }

  private revive(operand: Operand): Tensor {
    const { dtype, shape, ranked } = operand.spec;
    const spec = specOf(dtype, ranked ? shape.map(this.sizing) : null);
    if (operand.number !== undefined)
      return new Tensor(spec, new SymbolicStorage(NO_VALUES, operand.number));
    return new Tensor(spec, operand.storage ?? new Storage(spec, this.dataOf(operand)));
  }
}
