/** What the graphs of one file share: functions, variables and states. */

import type { DType } from "@tfn/core";
import { type Graph, invalid } from "@tfn/core/internal";
import type { Value } from "../tensorflow/emitter.ts";
import { itemOf, type OperatorDef, type Subgraph, type TfliteFile } from "./file/file.ts";
import type { TensorDef } from "./file/tensors.ts";
import { Lowering } from "./lower.ts";
import type { FileScope, Role } from "./ops/operation.ts";
import { variableNameOf } from "./ops/state.ts";
import { Writer } from "./ops/writer.ts";

const MOST_NESTING = 64;

export class FileLowering implements FileScope {
  private readonly file: TfliteFile;
  private readonly prefix: string;
  private readonly functions = new Map<Subgraph, Map<string, Graph>>();
  private readonly variableTypes = new Map<string, DType>();
  private readonly stateNames = new Map<TensorDef, string>();
  private depth = 0;

  constructor(file: TfliteFile, prefix: string) {
    this.file = file;
    this.prefix = prefix;
    for (const { operators, tensors } of file.subgraphs) {
      this.findVariableTypes(operators);
      for (const tensor of tensors)
        if (tensor.isVariable) this.stateNames.set(tensor, `state ${this.stateNames.size}`);
    }
  }

  start(): Lowering {
    return new Lowering(this, new Writer(this.prefix));
  }

  /** Gives states their zeros, and runs the subgraphs that CALL_ONCE names. */
  setUp(): Graph {
    const lowering = this.start();
    const { to } = lowering;
    for (const state of this.stateNames.keys()) {
      const zero = to.numbers(state.scaling?.zeroPoints[0] ?? 0, state.dtype);
      lowering.assign(state, to.one("Fill", [to.ints(state.shape), zero]));
    }
    const indices = this.file.subgraphs
      .flatMap(({ operators }) => operators)
      .filter(({ op, isCustom }) => op === "CALL_ONCE" && !isCustom)
      .map((operator) => operator.options("CallOnce").subgraph);
    for (const index of new Set(indices)) to.call(this.functionOf(this.subgraphAt(index)), []);
    return to.finish("set_up", []);
  }

  subgraphAt(index: number): Subgraph {
    return itemOf(this.file.subgraphs, index, "subgraph");
  }

  functionNamed(name: string): Graph {
    const subgraph = this.file.subgraphs.find((each) => each.name === name);
    return this.functionOf(subgraph ?? invalid(`there is no subgraph ${name}.`));
  }

  functionOf(subgraph: Subgraph, role: Role = {}): Graph {
    const key = `${role.isCondition} ${role.lists?.map(({ port }) => port)}`;
    const known = this.functions.get(subgraph) ?? new Map<string, Graph>();
    this.functions.set(subgraph, known);
    if (!known.has(key)) {
      if (this.depth === MOST_NESTING)
        invalid(`the subgraphs call themselves, or are nested over ${MOST_NESTING} deep.`);
      this.depth++;
      try {
        known.set(key, this.lowerFunction(subgraph, role));
      } finally {
        this.depth--;
      }
    }
    return known.get(key) as Graph;
  }

  variableType(handle: OperatorDef): DType {
    return this.variableTypes.get(variableNameOf(handle)) ?? "float32";
  }

  stateName(state: TensorDef): string {
    return (
      this.stateNames.get(state) ?? invalid(`tensor ${state.name} is not marked as a variable.`)
    );
  }

  private lowerFunction(subgraph: Subgraph, { isCondition, lists = [] }: Role): Graph {
    const { name, inputs, outputs, operators } = subgraph;
    const lowering = this.start();
    const { to } = lowering;
    const listAt = new Map(lists.map((list) => [list.port, list]));
    const parameters = inputs.map((input, port) =>
      to.input(listAt.has(port) ? { dtype: "variant" } : input),
    );
    inputs.forEach((input, port) => void lowering.feed(input, parameters[port]));
    // To TensorFlow, a condition with an axis is true whatever it holds.
    if (isCondition)
      return to.finish(
        name,
        lowering.run(operators, outputs).map((each) => to.reshape(each, [])),
      );

    const replaced = new Set(lists.flatMap((list) => list.operators));
    lowering.run(
      operators.filter((operator) => !replaced.has(operator)),
      [],
    );
    const results = outputs.map((output, port): Value => {
      const list = listAt.get(port);
      if (!list) return lowering.valueOf(output);
      const item = to.squeeze(lowering.valueOf(list.item), 0);
      return to.one("TensorListSetItem", [parameters[port], lowering.valueOf(list.index), item]);
    });
    return to.finish(name, results);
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
