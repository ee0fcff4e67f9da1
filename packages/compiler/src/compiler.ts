import {
  type Attrs,
  type Backend,
  type Call,
  type Executable,
  type Graph,
  inline,
  isStateful,
  type Node,
  type PreparedOp,
  runImplementation,
  specOf,
  subgraphsOf,
  unsupported,
} from "@tfn/core/internal";
import { CompiledGraph, type Strategy } from "./compiled-graph.ts";
import { ConstantPool } from "./constants.ts";
import type { Device } from "./device.ts";
import { KernelExecutable, RunQueue } from "./executable.ts";
import { IrValue } from "./ir-builder.ts";
import { type Machine, Plan } from "./plan.ts";
import { routeOf } from "./routes.ts";
import { Segment } from "./segment.ts";
import { finishNow } from "./task.ts";

function canPlan(node: Node): boolean {
  const kind = routeOf(node.op, node.attrs)?.kind;
  return (kind === "lowering" || kind === "decomposition") && !isStateful(node);
}

const nodesOf = (graph: Graph): Node[] =>
  graph.nodes.flatMap((node) => [node, ...subgraphsOf(node.attrs).flatMap(nodesOf)]);

/**
 * Runs ops and graphs on a device's kernels. Whatever in a graph cannot be planned goes to the
 * backend's own eager ops.
 */
export class Compiler {
  private readonly machine: Machine;
  private readonly queue = new RunQueue();

  constructor(backend: Backend, device: Device) {
    this.machine = { backend, device, constants: new ConstantPool(device) };
  }

  supports(op: string, attrs: Attrs): boolean {
    return op === "Const" || routeOf(op, attrs) !== undefined;
  }

  /** An eager op is a plan of one instruction. */
  prepare(call: Call): PreparedOp {
    const { op, def, attrs, geometry } = call;
    const route = routeOf(op, attrs);
    if (!route) {
      const types = def.attrs
        .filter(({ kind }) => kind === "type")
        .map(({ name }) => `${name} = ${attrs[name]}`);
      unsupported(
        `the ${this.machine.backend.info.name} backend cannot run this op${types.length > 0 ? ` with ${types.join(", ")}` : ""}.`,
      );
    }
    const { implementation } = route;
    if (implementation) return { run: (inputs) => runImplementation(implementation, inputs, call) };
    const inputs = call.inputs.map(({ dtype, shape, host }) =>
      Object.assign(new IrValue(specOf(dtype, shape)), { host }),
    );
    const outputs = call.outputs.map((spec) => new IrValue(spec));
    const instructions = [{ op, name: op, attrs, geometry, fused: undefined, inputs, outputs }];
    return finishNow(Plan.make(this.machine, { inputs, instructions, outputs }, undefined));
  }

  compile(source: Graph): Executable {
    const graph = inline(source);
    const strategy: Strategy = { canPlan, segment: (step) => new Segment(this.machine, step) };
    const loaders = [
      ...new Set(
        nodesOf(graph).flatMap(
          ({ op, attrs }) => routeOf(op, attrs)?.implementation?.preload ?? [],
        ),
      ),
    ];
    const preload = (): Promise<unknown> => Promise.all(loaders.map((load) => load()));
    return new KernelExecutable(
      this.machine,
      this.queue,
      new CompiledGraph(graph, strategy),
      preload,
    );
  }
}
