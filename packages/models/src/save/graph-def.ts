/** Collects a GraphDef: the nodes that a session feeds and fetches, and the functions that they call. */

import type { DType } from "@tfn/core";
import {
  type Attrs,
  type Fields,
  type Graph,
  mapInSteps,
  type ValueType,
  type Work,
} from "@tfn/core/internal";
import { attrEntries } from "../formats/tensorflow/encode-attr.ts";
import { functionDef, typedAttrs } from "../formats/tensorflow/encode-function.ts";
import { inPythonsIdioms } from "./idioms.ts";

/** TensorFlow 2.19's, whose op registry the graphs follow. */
export const VERSIONS = { producer: 2129, minConsumer: 12 } as const;

export class GraphDefWriter {
  private readonly nodes = new Map<string, [op: string, inputs: readonly string[], attrs: Attrs]>();
  private readonly functions = new Map<Graph, string>();

  readonly nameOf = (graph: Graph): string => {
    const stem = graph.name.replace(/^__inference_|\W/g, "");
    if (!this.functions.has(graph))
      this.functions.set(graph, `__inference_${stem}_${this.functions.size}`);
    return this.functions.get(graph) as string;
  };

  /** Gives the node's name: `wanted`, or as near to it as TensorFlow allows. */
  add(wanted: string, op: string, inputs: readonly string[] = [], attrs: Attrs = {}): string {
    const name = this.freeName(wanted);
    this.nodes.set(name, [op, inputs, attrs]);
    return name;
  }

  /** TFLite's converter takes a variable's shared name for that of its node. */
  addVariable(wanted: string, { dtype, shape }: ValueType): string {
    const name = this.freeName(wanted);
    return this.add(name, "VarHandleOp", [], { dtype, shape, shared_name: name });
  }

  call(f: Graph, inputs: readonly string[], Tout: readonly DType[] = []): string {
    const op = "StatefulPartitionedCall";
    return this.add(op, op, inputs, { f, Tin: f.inputs.map(({ dtype }) => dtype), Tout });
  }

  *fields(): Work<Fields<"GraphDef">> {
    const node = yield* mapInSteps(this.nodes, ([name, [op, input, attrs]]) => ({
      name,
      op,
      input,
      attr: attrEntries(typedAttrs(op, attrs), this.nameOf),
    }));
    // Describing a function names those that it calls, which this loop then reaches.
    const functions: Fields<"FunctionDef">[] = [];
    for (const [graph, name] of this.functions)
      functions.push(yield* functionDef(yield* inPythonsIdioms(graph), name, this.nameOf));
    return {
      node,
      library: { function: functions },
      versions: VERSIONS,
    };
  }

  private freeName(wanted: string): string {
    const stem = wanted.replace(/[^\w./-]/g, "_").replace(/^(?![A-Za-z\d])/, "n");
    let name = stem;
    for (let index = 1; this.nodes.has(name); index++) name = `${stem}_${index}`;
    return name;
  }
}
