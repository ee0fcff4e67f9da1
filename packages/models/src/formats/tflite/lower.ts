/** From a subgraph's ops to TensorFlow's. */

import { TfnError } from "@tfn/core";
import { atOnce, invalid, mapInSteps, sizeOf, type Work, zeroedArray } from "@tfn/core/internal";
import { foreignOp } from "../../run/op-policy.ts";
import type { Value } from "../tensorflow/emitter.ts";
import type { OperatorDef } from "./file/file.ts";
import type { TensorDef } from "./file/tensors.ts";
import { type FileScope, narrow, Operation, type Scope } from "./ops/operation.ts";
import type { Writer } from "./ops/writer.ts";
import { translationOf } from "./translations.ts";

const isWidening = ({ op, isCustom, outputs }: OperatorDef): boolean =>
  !isCustom && op === "DEQUANTIZE" && outputs[0].dtype === "float32";

/** Writes one graph. */
export class Lowering implements Scope {
  readonly file: FileScope;
  readonly to: Writer;
  private readonly values = new Map<TensorDef, Value>();
  private readonly fed = new Set<TensorDef>();
  private readonly origins = new Map<TensorDef, TensorDef>();

  constructor(file: FileScope, to: Writer) {
    this.file = file;
    this.to = to;
  }

  feed(tensor: TensorDef, value: Value): void {
    this.fed.add(tensor);
    this.values.set(tensor, value);
  }

  /** Translates every op. Those that `results` do not need are dropped when the graph is finished. */
  run(operators: readonly OperatorDef[], results: readonly TensorDef[]): Value[] {
    return atOnce(this.runInSteps(operators, results));
  }

  *runInSteps(operators: readonly OperatorDef[], results: readonly TensorDef[]): Work<Value[]> {
    yield* mapInSteps(operators, (operator) => this.add(operator));
    return results.map((tensor) => this.valueOf(tensor));
  }

  valueOf(tensor: TensorDef): Value {
    const { to } = this;
    const { name, dtype, shape, constant } = tensor;
    if (tensor.isVariable) return to.one("ReadVariableOp", [this.handleOf(tensor)], { dtype });
    let value = this.values.get(tensor);
    if (!value) {
      // A constant without elements has no bytes either.
      if (!constant && sizeOf(shape) > 0) invalid(`tensor ${name} is used before it has a value.`);
      value = to.constant(
        constant ?? { dtype, shape, data: dtype === "string" ? [] : zeroedArray(dtype, shape) },
      );
      this.values.set(tensor, value);
    }
    return value;
  }

  originOf(tensor: TensorDef): TensorDef {
    return this.origins.get(tensor) ?? tensor;
  }

  assign(state: TensorDef, value: Value): void {
    this.to.emit("AssignVariableOp", [this.handleOf(state), value]);
  }

  private handleOf(state: TensorDef): Value {
    const attrs = { shared_name: this.file.stateName(state), dtype: state.dtype, shape: null };
    return this.to.one("VarHandleOp", [], attrs);
  }

  private add(operator: OperatorDef): void {
    const { op, inputs, outputs } = operator;
    this.to.name = outputs[0]?.name || op;
    const results = this.translate(operator);
    outputs.forEach((tensor, port) => {
      if (this.fed.has(tensor)) return;
      this.values.set(tensor, results[port]);
      const [source] = inputs;
      if (source && isWidening(operator) && this.to.constantOf(this.valueOf(source)))
        this.origins.set(tensor, source);
    });
  }

  /** An op that cannot be translated stays in the graph, so that all such can be reported together. */
  private translate(operator: OperatorDef): Value[] {
    const { to } = this;
    const { op, isCustom, outputs } = operator;
    const { name } = to;
    const foreign = (what: string): Value[] => {
      const inputs = operator.inputs.flatMap((input) => (input ? this.valueOf(input) : []));
      const id = to.one(foreignOp(what), inputs).id;
      return outputs.map(({ dtype }) => ({ id, dtype }));
    };
    const label = isCustom ? `custom op ${op}` : op;
    const translation = translationOf(operator);
    if (!translation) return foreign(label);
    try {
      const results = [translation(new Operation(operator, this))].flat();
      if (results.length < outputs.length) invalid(`it cannot have ${outputs.length} outputs.`);
      return outputs.map((tensor, port) => {
        const { id, dtype = tensor.dtype } = narrow(to, results[port], tensor);
        if (dtype !== tensor.dtype)
          invalid(`it gives ${dtype}, but its output is ${tensor.dtype}.`);
        return { id, dtype };
      });
    } catch (error) {
      if (!(error instanceof TfnError)) throw error;
      if (error.code === "UNSUPPORTED") return foreign(`${label} with ${error.message}`);
      if (error.op) throw error;
      throw new TfnError(error.code, `${name}: ${error.message}`, { op });
    }
  }
}
