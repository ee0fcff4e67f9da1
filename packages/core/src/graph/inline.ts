import { COUNTED_LOOP } from "../registry/counted-loop.ts";
import { isCall, isControlFlow, isLoop, isStateful } from "../registry/effects.ts";
import { type Graph, mapFunctions, type Node, type ValueId } from "../registry/graph.ts";
import { hasTrait } from "../registry/traits.ts";
import { isIdentity } from "../rules/identity.ts";
import { atOnce, type Work } from "../support/breathing.ts";
import { GraphBuilder } from "./builder.ts";

export interface InlineOptions {
  /** Stateful nodes without inputs that give the same value anywhere, such as a named VarHandleOp. */
  readonly isConstant?: (node: Node) => boolean;
  /** Keeps StopGradient and PreventGradient, for a graph that will be differentiated. */
  readonly keepGradientStops?: boolean;
}

/**
 * Inlines calls, drops identities and dead nodes, and moves the constants that are passed to a
 * loop or branch inside it, where a compiler can pack them ahead of time.
 */
export const inline = (graph: Graph, options?: InlineOptions): Graph =>
  atOnce(inlineInSteps(graph, options));

export function* inlineInSteps(graph: Graph, options: InlineOptions = {}): Work<Graph> {
  const inliner = new Inliner(options);
  const inputs = graph.inputs.map((type) => inliner.builder.input(type));
  return inliner.builder.finish(graph.name, yield* inliner.splice(graph, inputs));
}

class Inliner {
  readonly builder = new GraphBuilder();
  private readonly constants = new Set<ValueId>();
  private readonly imported = new Map<Node, readonly ValueId[]>();
  private readonly options: InlineOptions;

  constructor(options: InlineOptions) {
    this.options = options;
  }

  *splice(graph: Graph, args: readonly ValueId[]): Work<ValueId[]> {
    const values = [...args];
    for (const node of graph.nodes) {
      const inputs = node.inputs.map((id) => values[id]);
      const results = isCall(node.op)
        ? yield* this.splice(node.attrs.f as Graph, inputs)
        : this.add(node, inputs);
      yield;
      node.outputs.forEach((id, port) => {
        values[id] = results[port];
      });
    }
    return graph.outputs.map((id) => values[id]);
  }

  private add(node: Node, inputs: readonly ValueId[]): readonly ValueId[] {
    const { op } = node;
    if (isIdentity(op) && !(this.options.keepGradientStops && hasTrait(op, "stopsGradient")))
      return inputs;
    if (isLoop(op)) return this.addLoop(node, inputs);
    if (op === COUNTED_LOOP) {
      const attrs = mapFunctions(node.attrs, (body) => inline(body, this.options));
      return this.builder.add({ ...node, inputs, attrs }, node.outputs.length);
    }
    if (isControlFlow(op)) return this.addBranch(node, inputs);
    const outputs = this.builder.add({ ...node, inputs }, node.outputs.length);
    if (
      inputs.every((id) => this.constants.has(id)) &&
      (!isStateful(node) || this.options.isConstant?.(node))
    ) {
      for (const id of outputs) this.constants.add(id);
    }
    return outputs;
  }

  /** Copies in the nodes behind one of `outer`'s constants. */
  private importConstant(outer: Inliner, id: ValueId): ValueId {
    const node = outer.builder.producerOf(id) as Node;
    if (!this.imported.has(node)) {
      this.imported.set(
        node,
        this.add(
          node,
          node.inputs.map((input) => this.importConstant(outer, input)),
        ),
      );
    }
    return (this.imported.get(node) as ValueId[])[node.outputs.indexOf(id)];
  }

  /** `body` without its `moved` parameters, which become the constants in `args`. */
  private specialize(
    body: Graph,
    args: readonly ValueId[],
    moved: readonly boolean[],
    dropsResults = false,
  ): Graph {
    const inner = new Inliner(this.options);
    const parameters = body.inputs.map((type, index) =>
      moved[index] ? inner.importConstant(this, args[index]) : inner.builder.input(type),
    );
    const results = atOnce(inner.splice(body, parameters));
    return inner.builder.finish(body.name, dropsResults ? without(results, moved) : results);
  }

  private addLoop(node: Node, inputs: readonly ValueId[]): ValueId[] {
    const body = inline(node.attrs.body as Graph, this.options);
    const moved = inputs.map(
      (id, index) => this.constants.has(id) && body.outputs[index] === index,
    );
    const attrs = {
      ...node.attrs,
      T: without(node.attrs.T as string[], moved),
      output_shapes: without(node.attrs.output_shapes as number[][], moved),
      cond: this.specialize(node.attrs.cond as Graph, inputs, moved),
      body: this.specialize(body, inputs, moved, true),
    };
    const carried = without(inputs, moved);
    const results = this.builder.add({ ...node, inputs: carried, attrs }, carried.length);
    let port = 0;
    return inputs.map((id, index) => (moved[index] ? id : results[port++]));
  }

  private addBranch(node: Node, [selector, ...args]: readonly ValueId[]): readonly ValueId[] {
    const moved = args.map((id) => this.constants.has(id));
    const attrs = {
      ...mapFunctions(node.attrs, (branch) => this.specialize(branch, args, moved)),
      Tin: without(node.attrs.Tin as string[], moved),
    };
    return this.builder.add(
      { ...node, inputs: [selector, ...without(args, moved)], attrs },
      node.outputs.length,
    );
  }
}

const without = <T>(items: readonly T[], dropped: readonly boolean[]): T[] =>
  items.filter((_, index) => !dropped[index]);
