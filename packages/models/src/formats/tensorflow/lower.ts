/** Puts the part of a TensorFlow graph that some results need into running order, as a Graph. */

import { type DType, TfnError } from "@tfn/core";
import { type Graph, hostTensor, invalid, unsupported, type Work } from "@tfn/core/internal";
import { carriedType, Emitter, type Value } from "./emitter.ts";
import type { Rewrite } from "./legacy-ops.ts";
import {
  inDependencyOrder,
  type NodeDef,
  type NodeSet,
  nodeNameOf,
  portOf,
  type TensorName,
} from "./node-def.ts";
import { type Conditional, type Loop, type Region, Regions } from "./regions.ts";

export const MAX_NESTING = 64;

export const tooDeep = (): TfnError =>
  new TfnError(
    "RESOURCE_EXHAUSTED",
    `functions, loops and branches are nested past the limit of ${MAX_NESTING}.`,
  );

export interface Scope {
  readonly nodes: NodeSet;
  readonly rewrite: Rewrite;
  /** Lowers the functions that a node calls, which `rewrite` would do without a pause. */
  readonly lowerCallees: (node: NodeDef) => Work<void>;
  /** How many loops and branches enclose it. */
  readonly depth?: number;
}

type Step = NodeDef | Region;

/** One graph in the making. Feed it, then fetch from it once. */
export class Lowering {
  readonly to: Emitter = new Emitter();
  private readonly scope: Scope;
  private readonly feeds = new Map<TensorName, Value>();
  /** Nodes that have run before this graph does. */
  private readonly finished = new Set<TensorName>();
  private readonly results = new Map<Step, readonly Value[]>();

  constructor(scope: Scope) {
    if ((scope.depth ?? 0) > MAX_NESTING) throw tooDeep();
    this.scope = scope;
  }

  feed(tensor: TensorName, value: Value): void {
    this.feeds.set(tensor, value);
  }

  /** Emits what `fetches` and the nodes in `targets` need. References come back unread. */
  *fetch(fetches: readonly TensorName[], targets: readonly string[] = []): Work<Value[]> {
    const { nodes } = this.scope;
    const cut = { has: (name: TensorName) => this.feeds.has(name) || this.finished.has(name) };
    const roots = nodes.behind(fetches, targets, cut);
    const regions = new Regions(nodes, nodes.reachable(roots, cut), cut);
    const byIndex = (list: NodeDef[]): NodeDef[] => list.sort((a, b) => a.index - b.index);
    const needs = (step: Step): Step[] => {
      if ("variables" in step) {
        const entering = [...step.variables.map(({ enter }) => enter), ...step.invariants];
        return byIndex(nodes.behind(entering, [], cut));
      }
      if ("selector" in step) {
        return byIndex(nodes.behind([step.selector, ...step.captures], [...step.controls], cut));
      }
      const region = regions.endingAt(step);
      if (region) return [region];
      return byIndex(nodes.behind(step.inputs, step.controls, cut));
    };
    yield;
    const isDone = (step: Step): boolean => this.results.has(step);
    for (const step of inDependencyOrder<Step>(byIndex(roots), needs, isDone)) {
      this.to.name = step.name;
      if ("variables" in step) yield* this.lowerLoop(step);
      else if ("selector" in step) yield* this.lowerConditional(step);
      else {
        yield* this.scope.lowerCallees(step);
        this.results.set(step, this.lowerNode(step));
      }
      if (!("op" in step)) this.results.set(step, []);
      yield;
    }
    return fetches.map((tensor) => this.valueOf(tensor));
  }

  *finish(name: string, fetches: readonly TensorName[], targets?: readonly string[]): Work<Graph> {
    const results = (yield* this.fetch(fetches, targets)).map((value) => this.to.read(value));
    return this.to.finish(name, results);
  }

  private valueOf(tensor: TensorName): Value {
    const fed = this.feeds.get(tensor);
    if (fed) return fed;
    const outputs = this.results.get(this.scope.nodes.producerOf(tensor)) ?? [];
    // An op that cannot be run stands for all its outputs with one.
    const value = outputs[outputs[0]?.dtype ? portOf(tensor) : 0];
    return value ?? invalid(`node ${nodeNameOf(tensor)} has no output ${portOf(tensor)}.`);
  }

  private lowerNode(node: NodeDef): readonly Value[] {
    const inputs = node.inputs.map((input) => this.valueOf(input));
    if (node.op !== "Merge" && node.op !== "RefMerge")
      return this.scope.rewrite(this.to, node, inputs);
    if (inputs.length !== 1) unsupported(`${node.name} is inside a loop, and has no one value.`);
    return [inputs[0], this.branchIndex(0)];
  }

  private branchIndex(index: number): Value {
    return this.to.constant(hostTensor(index, [], "int32"));
  }

  /** A function whose parameters stand for `tensors`, and are like `values`. */
  private nested(tensors: readonly TensorName[], values: readonly Value[]): Lowering {
    const inner = new Lowering({ ...this.scope, depth: (this.scope.depth ?? 0) + 1 });
    tensors.forEach((tensor, index) => void inner.feed(tensor, inner.to.input(values[index])));
    return inner;
  }

  private *lowerLoop({ name, variables, invariants, exits, predicate }: Loop): Work<void> {
    const parameters = [...variables.map(({ merge }) => merge), ...invariants];
    const args = [
      ...variables.map(({ enter }) => this.to.read(this.valueOf(enter))),
      ...[...invariants].map((tensor) => this.valueOf(tensor)),
    ];
    const cond = yield* this.nested(parameters, args).finish(`${name}/cond`, [
      predicate as TensorName,
    ]);
    const inner = this.nested(parameters, args);
    // The condition has been computed already, and may have effects.
    inner.feed(predicate as TensorName, inner.to.constant(hostTensor(true)));
    const next = yield* inner.fetch([...variables.map((variable) => variable.next), ...invariants]);
    const body = inner.to.finish(
      `${name}/body`,
      next.map((value, index) => (index < variables.length ? inner.to.read(value) : value)),
    );
    const T = args.map(carriedType) as DType[];
    const attrs = { T, cond, body, output_shapes: [], parallel_iterations: 10 };
    const results = this.to.add("While", args, attrs);
    const ports = new Map(parameters.map((tensor, port) => [tensor, port]));
    for (const [exit, merge] of exits)
      this.results.set(exit, [results[ports.get(merge) as number]]);
  }

  private *lowerConditional({
    name,
    selector,
    merges,
    captures,
    controls,
  }: Conditional): Work<void> {
    const args = [...captures].map((tensor) => this.valueOf(tensor));
    const choices = [...merges.values()];
    let Tout: DType[] = [];
    const branches: Graph[] = [];
    for (const branch of choices[0].keys()) {
      const inner = this.nested([...captures], args);
      for (const control of controls) inner.finished.add(`${control}:0`);
      const taken = choices.map((tensors) => tensors[branch]);
      const results = (yield* inner.fetch(taken)).map((value) => inner.to.read(value));
      // A Merge's second output says which of its inputs it took.
      for (const [merge, tensors] of merges) {
        results.push(inner.branchIndex(merge.inputs.indexOf(tensors[branch])));
      }
      Tout = results.map(({ dtype }) => dtype as DType);
      branches.push(inner.to.finish(`${name}/${branch}`, results));
    }
    const choice = this.to.read(this.valueOf(selector));
    const shared = { Tin: args.map(carriedType) as DType[], Tout, output_shapes: [] };
    const [else_branch, then_branch] = branches;
    const results =
      choice.dtype === "int32"
        ? this.to.add("Case", [choice, ...args], { ...shared, branches })
        : this.to.add("If", [choice, ...args], {
            Tcond: "bool",
            ...shared,
            then_branch,
            else_branch,
          });
    [...merges.keys()].forEach((merge, port) => {
      this.results.set(merge, [results[port], results[port + merges.size]]);
    });
  }
}
