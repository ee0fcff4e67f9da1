/** Turns a model or a function into graphs, and the state that they use. */
import { type DType, executeOp, Tensor, tidy, Variable } from "@tfn/core";
import {
  checkOptions,
  checkShape,
  type Graph,
  type HostTensor,
  hasStateTrait,
  invalid,
  isCall,
  isControlFlow,
  isHandle,
  isLoop,
  isPlainObject,
  type Node,
  type Storage,
  subgraphsOf,
  toHost,
  unsupported,
  type ValueId,
  weightOf,
} from "@tfn/core/internal";
import { Emitter } from "../formats/tensorflow/emitter.ts";
import { DEFAULT_SIGNATURE, type RunnableModel, type TensorInfo } from "../model/model.ts";
import { type Body, traceAsDeclared, traceForAnySize } from "./any-size.ts";

/** A function to save. The variables that it uses are saved with it. */
export interface SavedFunction {
  /** float32 unless said otherwise. null or -1 for a size that may vary. */
  readonly inputs: Readonly<
    Record<string, { readonly dtype?: DType; readonly shape: readonly (number | null)[] }>
  >;
  /** A single tensor is named "output". */
  call(inputs: Record<string, Tensor>): Tensor | Readonly<Record<string, Tensor>>;
}

/** A model, a function, or functions by the names of their signatures. */
export type Saveable = RunnableModel | SavedFunction | Readonly<Record<string, SavedFunction>>;

export interface SavedVariable {
  readonly name: string;
  readonly trainable: boolean;
  readonly value: HostTensor;
}

export interface SavedTable {
  readonly isMutable: boolean;
  readonly keys: HostTensor;
  readonly values: HostTensor;
}

export type Resource = SavedVariable | SavedTable;
export const isVariable = (resource: Resource): resource is SavedVariable => "value" in resource;

export type Port = readonly [name: string, info: TensorInfo];

export interface Endpoint {
  readonly name: string;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /** Takes the inputs, then a handle to each of `resources`. */
  readonly graph: Graph;
  readonly resources: readonly Resource[];
}

export interface Program {
  readonly endpoints: readonly Endpoint[];
  readonly resources: readonly Resource[];
}

export const isModel = (value: unknown): value is RunnableModel =>
  typeof (value as RunnableModel | undefined)?.run === "function";

/** The nodes that act on a handle, inside loops and branches too. */
const usersOf = (graph: Graph, id: ValueId): Node[] =>
  graph.nodes.flatMap((node) =>
    node.inputs.flatMap((input, position) => {
      if (input !== id) return [];
      if (!isControlFlow(node.op)) return [node];
      const parameter = isLoop(node.op) || isCall(node.op) ? position : position - 1;
      return subgraphsOf(node.attrs).flatMap((body) => usersOf(body, parameter));
    }),
  );

const changesTable = (op: string): boolean => hasStateTrait(op, "changesTable");
const isGenerator = (op: string): boolean => hasStateTrait(op, "advancesGenerator");

/** A handle does not say what it holds, but the ops that use it do. */
function readHandle(handle: Tensor, users: readonly Node[], name: string): Resource {
  const lookUp = users.find(
    ({ op, attrs }) => (op === "LookupTableFindV2" || changesTable(op)) && attrs.Tout,
  );
  const dtype = users
    .filter(({ op }) => hasStateTrait(op, "usesVariable") || isGenerator(op))
    .map(({ op, attrs }) => (isGenerator(op) ? "int64" : (attrs.dtype ?? attrs.T)))
    .find(Boolean);
  return tidy(() => {
    if (lookUp) {
      const types = { Tkeys: lookUp.attrs.Tin, Tvalues: lookUp.attrs.Tout };
      const [keys, values] = executeOp("LookupTableExportV2", [handle], types).map(toHost);
      if (values.shape.length === 1)
        return { keys, values, isMutable: users.some(({ op }) => changesTable(op)) };
    } else if (dtype) {
      const [value] = executeOp("ReadVariableOp", [handle], { dtype });
      return { name, trainable: false, value: toHost(value) };
    }
    return unsupported(`The state that ${users[0]?.op ?? "the model"} uses cannot be saved.`);
  });
}

const byName = (ports: readonly Port[], values: readonly Tensor[]): Record<string, Tensor> =>
  Object.fromEntries(ports.map(([key], at) => [key, values[at]]));

class ProgramBuilder {
  readonly endpoints: Endpoint[] = [];
  readonly resources = new Map<Variable | Storage, Resource>();
  /** Each gives a resource its value. */
  readonly reads: Promise<unknown>[] = [];

  /** A trace also captures a constant that could only be read by waiting. It is saved as a frozen variable. */
  addValue(tensor: Tensor): Resource {
    const key = tensor instanceof Variable ? tensor : tensor.storage;
    const known = this.resources.get(key);
    if (known) return known;
    const { name, trainable } =
      tensor instanceof Variable
        ? tensor
        : { name: `constant_${this.resources.size}`, trainable: false };
    const resource = { name, trainable } as SavedVariable;
    this.reads.push(weightOf(tensor).then((value) => Object.assign(resource, { value })));
    this.resources.set(key, resource);
    return resource;
  }

  addFunction(
    name: string,
    inputs: readonly Port[],
    call: SavedFunction["call"],
    traceBody: typeof traceForAnySize,
  ): void {
    let names: string[] = [];
    const body: Body = (values) => {
      const result = call(byName(inputs, values));
      const named = result instanceof Tensor ? { output: result } : result;
      const results = isPlainObject(named) ? Object.values(named) : [];
      if (results.length === 0 || !results.every((item) => item instanceof Tensor))
        invalid("A function to save must return a tensor, or an object of tensors by name.");
      names = Object.keys(named);
      return results;
    };
    const traced = traceBody(
      inputs.map(([, info]) => info),
      body,
    );
    try {
      const { graph, captures, writes, resultSpecs } = traced;
      const used = [...new Set([...captures, ...writes])];
      const resources = used.map((item, at) =>
        isHandle(item.dtype)
          ? this.addHandle(item, usersOf(graph, inputs.length + at))
          : this.addValue(item),
      );
      const to = new Emitter();
      const given = inputs.map(([, info]) => to.input(info, info.shape));
      const handles = used.map(() => to.input({ dtype: "resource" }));
      const captured = captures.map((item, at) =>
        isHandle(item.dtype)
          ? handles[at]
          : to.one("ReadVariableOp", [handles[at]], { dtype: item.dtype }),
      );
      const types = [...resultSpecs, ...writes].map(({ dtype }) => dtype);
      const results = to.call(graph, [...given, ...captured], types);
      results.splice(names.length).forEach((value, at) => {
        to.emit("AssignVariableOp", [handles[used.indexOf(writes[at])], value]);
      });
      const outputs = resultSpecs.map(
        ({ dtype, shape, ranked }, at): Port => [
          names[at],
          { dtype, shape: ranked ? shape : null },
        ],
      );
      this.endpoints.push({ name, inputs, outputs, resources, graph: to.finish(name, results) });
    } finally {
      traced.dispose();
    }
  }

  private addHandle(handle: Tensor, users: readonly Node[]): Resource {
    const known = this.resources.get(handle.storage);
    const resource = known ?? readHandle(handle, users, `state_${this.resources.size}`);
    // Another signature may be the one that changes a table.
    if (users.some(({ op }) => changesTable(op))) Object.assign(resource, { isMutable: true });
    this.resources.set(handle.storage, resource);
    return resource;
  }
}

function declaredInputs(saved: SavedFunction): Port[] {
  if (typeof saved?.call !== "function" || !isPlainObject(saved.inputs))
    invalid("Only a model, or a function given as { inputs, call }, can be saved.");
  return Object.entries(saved.inputs).map(([name, info]) => {
    checkOptions(`Input "${name}"`, info, { dtype: true, shape: true });
    if (!Array.isArray(info?.shape))
      invalid(`Input "${name}" needs a shape, such as { shape: [null, 3] }.`);
    const shape = info.shape.map((size) => size ?? -1);
    checkShape(shape.filter((size) => size !== -1));
    return [name, { dtype: info.dtype ?? "float32", shape }];
  });
}

/** A frozen graph declares no inputs, and freezing leaves it placeholders that Python would want values for. */
function usedInputs(inputs: readonly Port[], call: SavedFunction["call"]): Port[] {
  const traced = traceAsDeclared(
    inputs.map(([, info]) => info),
    (values) => Object.values(call(byName(inputs, values))),
  );
  const { nodes, outputs } = traced.graph;
  const used = new Set([...outputs, ...nodes.flatMap((node) => node.inputs)]);
  traced.dispose();
  return inputs.filter((_, id) => used.has(id));
}

/** The values are taken before this first waits. */
export async function programOf(source: Saveable): Promise<Program> {
  const builder = new ProgramBuilder();
  if (isModel(source)) {
    const traceBody = "layers" in source ? traceForAnySize : traceAsDeclared;
    const signatures = Object.entries(source.signatures);
    for (const variable of source.variables) builder.addValue(variable);
    for (const [signature, { inputs }] of signatures) {
      const call: SavedFunction["call"] = (values) => source.apply(values, { signature });
      const all = Object.entries(inputs);
      const ports = source.format === "graph_def" ? usedInputs(all, call) : all;
      builder.addFunction(signature, ports, call, traceBody);
    }
  } else {
    const isSeveral = isPlainObject(source) && !("inputs" in source) && Object.keys(source).length;
    const functions = (isSeveral ? source : { [DEFAULT_SIGNATURE]: source }) as Record<
      string,
      SavedFunction
    >;
    for (const [name, saved] of Object.entries(functions))
      builder.addFunction(name, declaredInputs(saved), (x) => saved.call(x), traceForAnySize);
  }
  await Promise.all(builder.reads);
  return { endpoints: builder.endpoints, resources: [...builder.resources.values()] };
}
