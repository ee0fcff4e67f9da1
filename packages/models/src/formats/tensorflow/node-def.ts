/** A TensorFlow graph as its file has it: named nodes, with data and control edges, in any order. */
import type { DType } from "@tfn/core";
import {
  type AttrDef,
  type AttrKind,
  type Attrs,
  type AttrValue,
  argTypes,
  invalid,
  type Message,
  mapInSteps,
  opDefIfAny,
  type Work,
} from "@tfn/core/internal";
import { type AttrDecoder, asList } from "./decode-attr.ts";

/** "node:port", always with the port. */
export type TensorName = string;

/** The tensors whose values are given, so that what lies behind them is not needed. */
export type Feeds = Pick<ReadonlySet<TensorName>, "has">;

export const tensorName = (name: string): TensorName => (/:\d+$/.test(name) ? name : `${name}:0`);
export const nodeNameOf = (tensor: TensorName): string => tensor.slice(0, tensor.lastIndexOf(":"));
export const portOf = (tensor: TensorName): number =>
  Number(tensor.slice(tensor.lastIndexOf(":") + 1));

export class NodeDef {
  readonly name: string;
  readonly op: string;
  /** Its position in the file, which is the order in which the program made it. */
  readonly index: number;
  inputs: readonly TensorName[] = [];
  /** The nodes that must run first. */
  controls: readonly string[] = [];
  private readonly message: Message<"NodeDef">;
  private readonly decoder: AttrDecoder;
  private raw: Map<string, Message<"AttrValue">> | undefined;
  /** Kept so that every graph made from this node shares its constant. */
  private readonly decoded = new Map<string, AttrValue | undefined>();

  constructor(message: Message<"NodeDef">, index: number, decoder: AttrDecoder) {
    this.name = message.string("name");
    this.op = message.string("op");
    this.index = index;
    this.message = message;
    this.decoder = decoder;
  }

  /** Reads the edges, once every node that they may name exists. */
  link(resolve: (input: string) => TensorName): void {
    const inputs: TensorName[] = [];
    const controls: string[] = [];
    for (const input of this.message.strings("input")) {
      if (input.startsWith("^")) controls.push(input.slice(1));
      // Some converters drop the "^", and a Const can have no other kind of input.
      else if (this.op === "Const") controls.push(nodeNameOf(resolve(input)));
      else inputs.push(resolve(input));
    }
    this.inputs = inputs;
    this.controls = controls;
  }

  get rawAttrs(): ReadonlyMap<string, Message<"AttrValue">> {
    this.raw ??= this.message.map("attr");
    return this.raw;
  }

  attr<T extends AttrValue>(name: string, kind: AttrKind, list = false): T | undefined {
    if (!this.decoded.has(name)) {
      const message = this.rawAttrs.get(name);
      this.decoded.set(name, message && this.decoder.decode(message, { kind, list }));
    }
    return this.decoded.get(name) as T | undefined;
  }

  /** Those of `op`'s attributes that the node has. Any others, from a newer TensorFlow, are left out. */
  attrsFor(op: string, isWanted: (attr: AttrDef) => boolean = () => true): Attrs {
    const defs = opDefIfAny(op)?.attrs.filter(isWanted) ?? [];
    return Object.fromEntries(
      defs.map(({ name, kind, list }) => [name, this.attr(name, kind, list)]),
    );
  }

  /** The names of the functions in the op's attributes. */
  callees(): string[] {
    const attrs = opDefIfAny(this.op)?.attrs.filter(({ kind }) => kind === "func") ?? [];
    return attrs.flatMap(({ name, list }) => {
      const value = this.rawAttrs.get(name);
      const functions = value && (list ? value.message("list") : asList(value)).messages("func");
      return functions?.map((each) => each.string("name")) ?? [];
    });
  }

  /** The dtypes of each of the op's outputs, or undefined if the registry lacks the op. */
  outputTypes(): DType[][] | undefined {
    const def = opDefIfAny(this.op);
    const given = this.attrsFor(this.op, ({ kind }) => kind === "type" || kind === "int");
    const attrs = def?.attrs.map((attr) => [attr.name, given[attr.name] ?? attr.default]);
    return def?.outputs.map((arg) => argTypes([arg], Object.fromEntries(attrs ?? [])));
  }
}

/** The nodes of a graph or of a function. */
export class NodeSet {
  readonly all: NodeDef[] = [];
  private readonly byName = new Map<string, NodeDef>();

  *addAll(messages: readonly Message<"NodeDef">[], decoder: AttrDecoder): Work<this> {
    yield* mapInSteps(messages, (message) => this.add(message, decoder));
    return this;
  }

  add(message: Message<"NodeDef">, decoder: AttrDecoder): NodeDef {
    const node = new NodeDef(message, this.all.length, decoder);
    if (this.find(node.name)) invalid(`two nodes are named ${JSON.stringify(node.name)}.`);
    this.all.push(node);
    this.byName.set(node.name, node);
    return node;
  }

  find(name: string): NodeDef | undefined {
    return this.byName.get(name);
  }

  named(name: string): NodeDef {
    return (
      this.find(name) ?? invalid(`the graph uses node ${JSON.stringify(name)}, which it lacks.`)
    );
  }

  producerOf(tensor: TensorName): NodeDef {
    return this.named(nodeNameOf(tensor));
  }

  /** The nodes behind some tensors and nodes, but for those that only `feeds` come from. */
  behind(tensors: readonly TensorName[], names: readonly string[], feeds: Feeds): NodeDef[] {
    const nodes = tensors
      .filter((input) => !feeds.has(input))
      .map((input) => this.producerOf(input));
    for (const name of names) if (!feeds.has(`${name}:0`)) nodes.push(this.named(name));
    return nodes;
  }

  /** Every node that `roots` need. */
  reachable(roots: readonly NodeDef[], feeds: Feeds): Set<NodeDef> {
    const found = new Set(roots);
    for (const { inputs, controls } of found) {
      for (const node of this.behind(inputs, controls, feeds)) found.add(node);
    }
    return found;
  }
}

/**
 * Gives each item after those that it needs. It must be done before the next is asked for. A graph
 * may be far deeper than the call stack.
 */
export function* inDependencyOrder<T extends { readonly name: string }>(
  roots: readonly T[],
  needs: (item: T) => readonly T[],
  isDone: (item: T) => boolean,
): Generator<T> {
  const open = new Set<T>();
  const stack = roots.toReversed();
  while (stack.length > 0) {
    const item = stack[stack.length - 1];
    if (isDone(item)) stack.pop();
    else if (open.delete(item)) yield item;
    else {
      open.add(item);
      for (const needed of needs(item).toReversed()) {
        if (isDone(needed)) continue;
        if (open.has(needed)) invalid(`node ${JSON.stringify(needed.name)} depends on itself.`);
        stack.push(needed);
      }
    }
  }
}
