/** Finds the loops and branches that TensorFlow 1 spells with Enter, Switch, Merge and Exit nodes. */
import { unsupported } from "@tfn/core/internal";
import {
  type Feeds,
  inDependencyOrder,
  type NodeDef,
  type NodeSet,
  nodeNameOf,
  portOf,
  type TensorName,
} from "./node-def.ts";

export interface Loop {
  readonly name: string;
  /** The values that change: each enters, is merged with its next value, and may exit. */
  readonly variables: { enter: TensorName; merge: TensorName; next: TensorName }[];
  /** The values that enter and stay as they are. */
  readonly invariants: Set<TensorName>;
  /** Each Exit node, with the Merge whose last value it gives. */
  readonly exits: Map<NodeDef, TensorName>;
  predicate?: TensorName;
}

export interface Conditional {
  readonly name: string;
  /** A bool, or the index of a branch. */
  readonly selector: TensorName;
  /** Each Merge node, with the tensor that it takes from each branch. False comes before true. */
  readonly merges: Map<NodeDef, TensorName[]>;
  /** What the branches use from outside them. */
  readonly captures: Set<TensorName>;
  readonly controls: Set<string>;
}

export type Region = Loop | Conditional;

const is = (kind: string, { op }: NodeDef): boolean => op === kind || op === `Ref${kind}`;
const isSwitch = (node: NodeDef): boolean => is("Switch", node) || node.op === "_SwitchN";

/** The selectors that decide whether a tensor is computed, each with the value that it must have. */
type Guards = ReadonlyMap<TensorName, number>;
const UNGUARDED: Guards = new Map();

/** The outputs of one tf.cond share this much of their names. */
const scopeOf = ({ name }: NodeDef): string =>
  name.replace(/\/(Merge(_\d+)?|(output|branch_executed)\/_\d+)$/, "/");

const NO_FEEDS: ReadonlySet<TensorName> = new Set();

/** What a node needs, leaving out the edges that go back to the start of a loop. */
const forwardNeeds = (nodes: NodeSet, node: NodeDef, feeds: Feeds = NO_FEEDS): NodeDef[] =>
  nodes.behind(node.inputs, node.controls, feeds).filter((need) => !is("NextIteration", need));

/** The nodes inside any loop or branch. */
export function nestedNodes(nodes: NodeSet): Set<NodeDef> {
  const depths = new Map<NodeDef, number>();
  function visit(node: NodeDef): void {
    const needs = forwardNeeds(nodes, node);
    const opens = is("Enter", node) || (isSwitch(node) && needs[1]?.op !== "LoopCond");
    const closes = is("Exit", node) || (is("Merge", node) && needs.length > 1);
    const depth = needs.reduce((most, need) => Math.max(most, depths.get(need) as number), 0);
    depths.set(node, depth + Number(opens) - Number(closes));
  }
  if (nodes.all.some(isSwitch)) {
    const needs = (node: NodeDef): NodeDef[] => forwardNeeds(nodes, node);
    for (const node of inDependencyOrder(nodes.all, needs, (each) => depths.has(each))) visit(node);
  }
  return new Set(nodes.all.filter((node) => (depths.get(node) ?? 0) > 0));
}

export class Regions {
  private readonly nodes: NodeSet;
  private readonly needed: ReadonlySet<NodeDef>;
  private readonly feeds: Feeds;
  private readonly guards = new Map<NodeDef, Guards>();
  private readonly byOutlet = new Map<NodeDef, Region>();

  constructor(nodes: NodeSet, needed: ReadonlySet<NodeDef>, feeds: Feeds) {
    this.nodes = nodes;
    this.needed = needed;
    this.feeds = feeds;
    this.findLoops();
    this.findConditionals();
  }

  /** The region whose result this Exit or Merge gives. */
  endingAt(node: NodeDef): Region | undefined {
    return this.byOutlet.get(node);
  }

  private inputFrom(kind: string, { inputs }: NodeDef): TensorName | undefined {
    return inputs.find((input) => !this.feeds.has(input) && is(kind, this.nodes.producerOf(input)));
  }

  /** Looks through Identity nodes. */
  private origin(tensor: TensorName): TensorName {
    let source = tensor;
    for (let steps = 0; steps < this.needed.size && !this.feeds.has(source); steps++) {
      const node = this.nodes.producerOf(source);
      if (!is("Identity", node)) break;
      [source] = node.inputs;
    }
    return source;
  }

  private findLoops(): void {
    const frames = new Map<string, Loop>();
    const byMerge = new Map<TensorName, Loop>();
    const loopOf = (enter: NodeDef): Loop => {
      const name = String(enter.attr("frame_name", "string"));
      if (!frames.has(name)) {
        frames.set(name, { name, variables: [], invariants: new Set(), exits: new Map() });
      }
      return frames.get(name) as Loop;
    };
    const all = (kind: string): NodeDef[] => [...this.needed].filter((node) => is(kind, node));

    for (const enter of all("Enter")) loopOf(enter).invariants.add(`${enter.name}:0`);
    for (const node of all("Merge")) {
      const enter = this.inputFrom("Enter", node);
      const next = this.inputFrom("NextIteration", node);
      if (!enter || !next) continue;
      const loop = loopOf(this.nodes.producerOf(enter));
      const merge = `${node.name}:0`;
      loop.variables.push({ enter, merge, next });
      if (!this.nodes.producerOf(enter).attr("is_constant", "bool")) loop.invariants.delete(enter);
      byMerge.set(merge, loop);
    }
    for (const exit of all("Exit")) {
      const gate = this.nodes.producerOf(this.origin(exit.inputs[0]));
      const merge = isSwitch(gate) ? this.origin(gate.inputs[0]) : "";
      const loop = byMerge.get(merge) ?? unsupported(`${exit.name} does not end a tf.while_loop.`);
      loop.exits.set(exit, merge);
      loop.predicate = gate.inputs[1];
      this.byOutlet.set(exit, loop);
    }
  }

  private findConditionals(): void {
    const groups = new Map<string, Conditional>();
    for (const node of this.needed) {
      if (!is("Merge", node) || node.inputs.length < 2 || this.inputFrom("NextIteration", node)) {
        continue;
      }
      const guards = node.inputs.map((input) => this.guardsOf(input));
      const branchOf = (selector: TensorName): (number | undefined)[] =>
        guards.map((each) => each.get(selector));
      const selector =
        [...guards[0].keys()].find((candidate) =>
          guards.every((_, branch) => branchOf(candidate).includes(branch)),
        ) ?? unsupported(`${node.name} does not join the branches of a tf.cond.`);

      const key = `${selector} ${scopeOf(node)}`;
      const group: Conditional = groups.get(key) ?? {
        name: node.name,
        selector,
        merges: new Map(),
        captures: new Set(),
        controls: new Set(),
      };
      groups.set(key, group);
      const order = branchOf(selector);
      const results = order.map((_, branch) => node.inputs[order.indexOf(branch)]);
      group.merges.set(node, results);
      this.byOutlet.set(node, group);
    }
    for (const group of groups.values()) this.findCaptures(group);
  }

  private findCaptures({ selector, merges, captures, controls }: Conditional): void {
    const isInside = (tensor: TensorName): boolean => this.guardsOf(tensor).has(selector);
    const inside = new Set([...merges.values()].flat().map((each) => this.nodes.producerOf(each)));
    for (const node of inside) {
      for (const input of node.inputs) {
        if (isInside(input)) inside.add(this.nodes.producerOf(input));
        else captures.add(input);
      }
      for (const name of node.controls) {
        if (isInside(`${name}:0`)) inside.add(this.nodes.named(name));
        else controls.add(name);
      }
    }
  }

  private guardsOf(tensor: TensorName): Guards {
    if (this.feeds.has(tensor)) return UNGUARDED;
    const node = this.nodes.named(nodeNameOf(tensor));
    const needs = (item: NodeDef): NodeDef[] => forwardNeeds(this.nodes, item, this.feeds);
    for (const item of inDependencyOrder([node], needs, (each) => this.guards.has(each)))
      this.guards.set(item, this.combineGuards(item));
    const guards = this.guards.get(node) as Guards;
    if (!isSwitch(node)) return guards;
    const selector = this.origin(node.inputs[1]);
    const endsLoop = this.nodes.find(nodeNameOf(selector))?.op === "LoopCond";
    return endsLoop ? guards : new Map(guards).set(selector, portOf(tensor));
  }

  private combineGuards(node: NodeDef): Guards {
    const inputs = node.inputs.filter(
      (input) => this.feeds.has(input) || !is("NextIteration", this.nodes.producerOf(input)),
    );
    const guards = inputs.map((input) => this.guardsOf(input));
    if (is("Merge", node)) {
      const isShared = ([selector, branch]: [TensorName, number]): boolean =>
        guards.every((each) => each.get(selector) === branch);
      return new Map([...(guards[0] ?? UNGUARDED)].filter(isShared));
    }
    for (const control of this.nodes.behind([], node.controls, this.feeds)) {
      guards.push(this.guards.get(control) ?? UNGUARDED);
    }
    const distinct = [...new Set(guards)].filter(({ size }) => size > 0);
    return distinct.length > 1
      ? new Map(distinct.flatMap((each) => [...each]))
      : (distinct[0] ?? UNGUARDED);
  }
}
