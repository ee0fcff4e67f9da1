/** Gives a program narrow weights, as variables of levels that its graphs widen. */

import { type Graph, NarrowTensor, type Work, writeWidening } from "@tfn/core/internal";
import { copyingGraph } from "../formats/tensorflow/copy-graph.ts";
import type { Precision } from "../model/model.ts";
import { AS_THEY_ARE, narrowing } from "../precision/graphs.ts";
import { replaceWeights } from "../precision/weights.ts";
import { freezerFor } from "./frozen.ts";
import { type Endpoint, isVariable, type Program, type Resource } from "./program.ts";

/** An endpoint reads its variables in its own graph, before it calls anything. */
function readingLevels(
  { graph, inputs, resources }: Endpoint,
  narrow: ReadonlyMap<Resource, NarrowTensor>,
): Work<Graph> {
  return copyingGraph(graph, (to, node, handles) => {
    const resource = node.op === "ReadVariableOp" && resources[node.inputs[0] - inputs.length];
    const weight = resource && narrow.get(resource);
    if (!weight) return undefined;
    const levels = to.one("ReadVariableOp", handles, { dtype: weight.levels.dtype });
    return [writeWidening(to, levels, weight)];
  });
}

/** With no precision, each weight stays as the model holds it. */
export function* narrowProgram(program: Program, precision: Precision | undefined): Work<Program> {
  const freezer = yield* freezerFor(program);
  const frozen: Graph[] = [];
  if (precision)
    for (const each of program.endpoints) frozen.push((yield* freezer.freeze(each)).graph);
  const { replace, isSuperseded } = precision ? yield* narrowing(frozen, precision) : AS_THEY_ARE;

  const narrow = new Map<Resource, NarrowTensor>();
  const superseded = new Set<Resource>();
  const saved = new Map<Resource, Resource>();
  for (const resource of program.resources) {
    saved.set(resource, resource);
    if (!isVariable(resource) || !freezer.readOnly.has(resource)) continue;
    const value = replace(resource.value);
    if (value instanceof NarrowTensor) {
      narrow.set(resource, value);
      saved.set(resource, { ...resource, trainable: false, value: value.levels });
    } else if (isSuperseded(value)) {
      superseded.add(resource);
      saved.delete(resource);
    } else saved.set(resource, { ...resource, value });
  }

  const endpoints: Endpoint[] = [];
  for (const original of program.endpoints) {
    const endpoint = superseded.size > 0 ? yield* freezer.freeze(original, superseded) : original;
    const graph = precision ? yield* replaceWeights(endpoint.graph, replace) : endpoint.graph;
    endpoints.push({
      ...endpoint,
      graph: yield* readingLevels({ ...endpoint, graph }, narrow),
      resources: endpoint.resources.map((resource) => saved.get(resource) as Resource),
    });
  }
  return { endpoints, resources: [...saved.values()] };
}
