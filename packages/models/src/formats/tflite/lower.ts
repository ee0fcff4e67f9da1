/** From a file's subgraphs to graphs of TensorFlow's ops. */

import { type DType, TfnError } from "@tfn/core";
import { type Graph, invalid, sizeOf, zeroedArray } from "@tfn/core/internal";
import { foreignOp } from "../../run/op-policy.ts";
import type { Value } from "../tensorflow/emitter.ts";
import { itemOf, type OperatorDef, type Subgraph, type TfliteFile } from "./file/file.ts";
import type { TensorDef } from "./file/tensors.ts";
import { translationOf } from "./ops/index.ts";
import { narrow, Operation, type Scope } from "./ops/operation.ts";
import { variableNameOf } from "./ops/state.ts";
import { Writer } from "./ops/writer.ts";

const MOST_NESTING = 64;

/** What the graphs of one file share. */
export class FileLowering {
  private readonly file: TfliteFile;
  private readonly functions = new Map<string, Graph>();
  private readonly variableTypes = new Map<string, DType>();
  private readonly stateNames = new Map<TensorDef, string>();
  private depth = 0;

  constructor(file: TfliteFile) {
    this.file = file;
    for (const { operators, tensors } of file.subgraphs) {
      this.findVariableTypes(operators);
      for (const tensor of tensors)
        if (tensor.isVariable) this.stateNames.set(tensor, `state ${this.stateNames.size}`);
    }
  }

  /** Gives states their zeros, and runs the subgraphs that CALL_ONCE names. */
  setUp(): Graph {
    const lowering = new Lowering(this);
    const { to } = lowering;
    for (const state of this.stateNames.keys()) {
      const zero = to.numbers(state.scaling?.zeroPoints[0] ?? 0, state.dtype);
      lowering.assign(state, to.one("Fill", [to.ints(state.shape), zero]));
    }
    const indices = this.file.subgraphs
      .flatMap(({ operators }) => operators)
      .filter(({ op, isCustom }) => op === "CALL_ONCE" && !isCustom)
      .map((operator) => operator.options("CallOnce").subgraph);
    for (const index of new Set(indices)) to.call(this.functionAt(index, false), []);
    return to.finish("set_up", []);
  }

  functionAt(index: number, isCondition: boolean): Graph {
    const key = `${index} ${isCondition}`;
    let graph = this.functions.get(key);
    if (graph) return graph;
    if (this.depth === MOST_NESTING)
      invalid(`the subgraphs call themselves, or are nested over ${MOST_NESTING} deep.`);
    const subgraph = itemOf(this.file.subgraphs, index, "subgraph");
    const lowering = new Lowering(this);
    const { to } = lowering;
    for (const input of subgraph.inputs) lowering.feed(input, to.input(input));
    this.depth++;
    try {
      const results = lowering.run(subgraph, subgraph.outputs);
      // To TensorFlow, a condition with an axis is true whatever it holds.
      graph = to.finish(
        subgraph.name,
        isCondition ? results.map((each) => to.reshape(each, [])) : results,
      );
    } finally {
      this.depth--;
    }
    this.functions.set(key, graph);
    return graph;
  }

  variableType(operator: OperatorDef): DType {
    return this.variableTypes.get(variableNameOf(operator)) ?? "float32";
  }

  stateName(state: TensorDef): string {
    return (
      this.stateNames.get(state) ?? invalid(`tensor ${state.name} is not marked as a variable.`)
    );
  }

  /** A handle does not say what it holds, but the ops that use it do. */
  private findVariableTypes(operators: readonly OperatorDef[]): void {
    const names = new Map<TensorDef | undefined, string>();
    for (const operator of operators) {
      const { op, inputs, outputs } = operator;
      if (op === "VAR_HANDLE") names.set(outputs[0], variableNameOf(operator));
      const contents = op === "READ_VARIABLE" ? outputs[0] : op === "ASSIGN_VARIABLE" && inputs[1];
      const name = names.get(inputs[0]);
      if (contents && name !== undefined) this.variableTypes.set(name, contents.dtype);
    }
  }
}

const isWidening = ({ op, isCustom, outputs }: OperatorDef): boolean =>
  !isCustom && op === "DEQUANTIZE" && outputs[0].dtype === "float32";

/** Writes one graph. */
export class Lowering implements Scope {
  readonly to: Writer = new Writer();
  private readonly file: FileLowering;
  private readonly values = new Map<TensorDef, Value>();
  private readonly fed = new Set<TensorDef>();
  private readonly origins = new Map<TensorDef, TensorDef>();

  constructor(file: FileLowering) {
    this.file = file;
  }

  feed(tensor: TensorDef, value: Value): void {
    this.fed.add(tensor);
    this.values.set(tensor, value);
  }

  /** Translates every op. Those that `results` do not need are dropped when the graph is finished. */
  run({ operators }: Subgraph, results: readonly TensorDef[]): Value[] {
    for (const operator of operators) this.add(operator);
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

  functionAt(index: number, isCondition: boolean): Graph {
    return this.file.functionAt(index, isCondition);
  }

  variableType(operator: OperatorDef): DType {
    return this.file.variableType(operator);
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
