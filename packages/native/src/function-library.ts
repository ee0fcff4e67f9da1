import { atOnce, encodeMessage, GRAPH, type Graph, subgraphsOf } from "@tfn/core/internal";
import { functionDef } from "@tfn/models/internal";
import type { Addon } from "./addon.ts";
import { anonymize } from "./resources.ts";
import { translate } from "./status.ts";

interface Entry {
  readonly name: string;
  users: number;
}

const bodiesOf = (graph: Graph): Graph[] => graph.nodes.flatMap(({ attrs }) => subgraphsOf(attrs));

/** The graphs that TensorFlow's context holds as functions, each for as long as it has a user. */
export class FunctionLibrary {
  private readonly addon: Addon;
  private readonly entries = new Map<Graph, Entry>();

  constructor(addon: Addon) {
    this.addon = addon;
  }

  readonly nameOf = (graph: Graph): string => this.entries.get(graph)!.name;

  /** Adds the graphs and the functions that they call, then runs `use`. A failure undoes it all. */
  retainFor<T>(graphs: readonly Graph[], use: () => T): T {
    let retained = 0;
    try {
      for (; retained < graphs.length; retained++) this.retain(graphs[retained]);
      return use();
    } catch (error) {
      this.release(graphs.slice(0, retained));
      throw translate(error);
    }
  }

  release(graphs: readonly Graph[]): void {
    for (const graph of graphs) {
      const entry = this.entries.get(graph)!;
      if (--entry.users > 0) continue;
      this.entries.delete(graph);
      this.addon.removeFunction(entry.name);
      this.release(bodiesOf(graph));
    }
  }

  private retain(graph: Graph): void {
    const entry = this.entries.get(graph) ?? this.retainFor(bodiesOf(graph), () => this.add(graph));
    entry.users++;
  }

  private add(graph: Graph): Entry {
    // TensorFlow caches by name, so a name is never used twice.
    const entry = { name: `tfn_${crypto.randomUUID().replaceAll("-", "")}`, users: 0 };
    const anonymous = { ...graph, nodes: graph.nodes.map(anonymize) };
    this.addon.addFunction(
      encodeMessage(GRAPH, "FunctionDef", atOnce(functionDef(anonymous, entry.name, this.nameOf))),
    );
    this.entries.set(graph, entry);
    return entry;
  }
}
