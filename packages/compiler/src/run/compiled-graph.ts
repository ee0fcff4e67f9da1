import type { Tensor } from "@tfn/core";
import {
  applyOp,
  checkArguments,
  Frame,
  type Graph,
  isControlFlow,
  lastUses,
  type Node,
  runControlFlow,
  subgraphsOf,
  type ValueId,
} from "@tfn/core/internal";
import type { Pacer, Task } from "../plan/task.ts";
import { type Part, partition } from "./partition.ts";

/** Anything that runs on borrowed inputs: a segment, or a whole graph. */
export interface Runner {
  run(inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Tensor[]>;
  dispose(): void;
}

export interface Strategy {
  canPlan(node: Node): boolean;
  /** Undefined leaves a node to the backend's eager ops. */
  runnerOf(part: Part, isNested: boolean): Runner | undefined;
}

/** An inlined graph as segments, with loops, branches, lists, tables and strings run between them. */
export class CompiledGraph implements Runner {
  private readonly graph: Graph;
  private readonly isNested: boolean;
  private readonly parts: readonly Part[];
  private readonly runners: readonly (Runner | undefined)[];
  private readonly bodies = new Map<Graph, CompiledGraph>();
  private readonly dying: readonly (readonly ValueId[])[];

  constructor(graph: Graph, strategy: Strategy, isNested = false) {
    this.graph = graph;
    this.isNested = isNested;
    this.parts = partition(graph, strategy.canPlan);
    this.runners = this.parts.map((part) => strategy.runnerOf(part, isNested));
    this.dying = lastUses(this.parts, graph.inputs.length, graph.outputs);
    for (const { op, attrs } of graph.nodes) {
      if (!isControlFlow(op)) continue;
      for (const body of subgraphsOf(attrs))
        this.bodies.set(body, new CompiledGraph(body, strategy, true));
    }
  }

  *run(inputs: readonly Tensor[], pacer: Pacer | undefined): Task<Tensor[]> {
    checkArguments(this.graph, inputs);
    const frame = new Frame(inputs);
    try {
      // Checked here so that even a loop with an empty body can be cancelled.
      if (this.isNested && pacer?.isDue) yield* pacer.wait();
      for (let index = 0; index < this.parts.length; index++) {
        const part = this.parts[index];
        const args = frame.get(part.inputs);
        const runner = this.runners[index];
        const { op, attrs } = part as Node;
        let results: Tensor[];
        if (runner) results = yield* runner.run(args, pacer);
        else if (isControlFlow(op)) results = yield* this.runControlFlow(part as Node, args, pacer);
        else {
          // It may be a host op, or have shapes that depend on its inputs' elements.
          if (pacer) yield* pacer.fetch(args);
          results = applyOp(op, args, attrs);
        }
        frame.advance(part, results, this.dying[index]);
      }
      return frame.results(this.graph.outputs);
    } finally {
      frame.dispose();
    }
  }

  private runControlFlow(
    { op, attrs }: Node,
    args: readonly Tensor[],
    pacer: Pacer | undefined,
  ): Task<Tensor[]> {
    const invoke = (body: Graph, passed: readonly Tensor[]): Task<Tensor[]> =>
      (this.bodies.get(body) as CompiledGraph).run(passed, pacer);
    return runControlFlow(op, args, attrs, invoke, pacer && ((tensors) => pacer.fetch(tensors)));
  }

  dispose(): void {
    for (const runner of [...this.runners, ...this.bodies.values()]) runner?.dispose();
  }
}
