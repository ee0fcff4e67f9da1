/** A program's graphs with the values of its variables in them. */

import type { Graph, Work } from "@tfn/core/internal";
import { Emitter } from "../formats/tensorflow/emitter.ts";
import { flatten } from "../run/imported-graph.ts";
import { bindResources, findResources } from "../run/resources.ts";
import {
  type Endpoint,
  isVariable,
  type Program,
  type Resource,
  type SavedVariable,
} from "./program.ts";

export interface Freezer {
  /** The variables that are used, and only read. */
  readonly readOnly: ReadonlySet<Resource>;
  /** Inlined, and with constants for those of `variables` that it uses. By default, for all that are only read. */
  freeze(endpoint: Endpoint, variables?: ReadonlySet<Resource>): Work<Endpoint>;
}

/** Inlined, with a node for each resource, whose name is its index. */
function withNamedResources(
  { name, inputs, outputs, resources, graph }: Endpoint,
  indices: ReadonlyMap<Resource, number>,
): Work<Graph> {
  const to = new Emitter();
  const given = inputs.map(([, info]) => to.input(info, info.shape));
  const handles = resources.map((resource) => {
    const shared_name = `${indices.get(resource)}`;
    if (isVariable(resource)) {
      const { dtype, shape } = resource.value;
      return to.one("VarHandleOp", [], { dtype, shape, shared_name });
    }
    const types = { key_dtype: resource.keys.dtype, value_dtype: resource.values.dtype };
    return to.one("HashTableV2", [], { ...types, shared_name });
  });
  const dtypes = outputs.map(([, { dtype }]) => dtype);
  return flatten(to.finish(name, to.call(graph, [...given, ...handles], dtypes)));
}

export function* freezerFor({ endpoints, resources }: Program): Work<Freezer> {
  const indices = new Map(resources.map((resource, index) => [resource, index]));
  const named = (name: string): Resource => resources[Number(name)];
  const graphs = new Map<Endpoint, Graph>();
  for (const endpoint of endpoints)
    graphs.set(endpoint, yield* withNamedResources(endpoint, indices));
  const readOnly = new Set(
    [...findResources([...graphs.values()])].flatMap(([name, { isPlainValue }]) =>
      isPlainValue ? named(name) : [],
    ),
  );
  return {
    readOnly,
    *freeze(endpoint, variables = readOnly) {
      const { graph, captures } = bindResources(graphs.get(endpoint) as Graph, (name) =>
        variables.has(named(name))
          ? (named(name) as SavedVariable).value
          : { dtype: "resource", shape: [] },
      );
      return { ...endpoint, resources: captures.map(named), graph: yield* flatten(graph) };
    },
  };
}
