/** What a TensorFlow 2 SavedModel's tree of Python objects says about its variables. */

import { hasTrait, type Message } from "@tfn/core/internal";
import type { GraphDef } from "./graph-def.ts";
import type { NodeDef } from "./node-def.ts";

export interface TrackedVariable {
  readonly name: string;
  readonly trainable: boolean;
  readonly checkpointKey: string;
}

/** A checkpoint names an object by the first path to it, breadth first. */
export function pathsOf(objects: readonly Message<"SavedObject">[]): Map<number, string> {
  const paths = new Map([[0, ""]]);
  for (const [id, path] of paths) {
    for (const child of objects[id]?.messages("children") ?? []) {
      const name = child.string("localName").replaceAll(".", "..").replaceAll("/", ".S");
      const childId = child.number("nodeId");
      if (!paths.has(childId)) paths.set(childId, `${path}${name}/`);
    }
  }
  return paths;
}

export const trackedVariable = (
  variable: Message<"SavedVariable">,
  handle: NodeDef,
  path: string | undefined,
): TrackedVariable => ({
  name: variable.string("name") || handle.name,
  trainable: variable.number("trainable") !== 0,
  checkpointKey: `${path}.ATTRIBUTES/VARIABLE_VALUE`,
});

/** The variable behind each handle that the graph passes to a function. */
export function trackedVariables(
  objectGraph: Message<"SavedObjectGraph">,
  graph: GraphDef,
): Map<NodeDef, TrackedVariable> {
  const objects = objectGraph.messages("nodes");
  const functions = objectGraph.map("concreteFunctions");
  const paths = pathsOf(objects);
  const tracked = new Map<NodeDef, TrackedVariable>();
  for (const call of graph.nodes.all.filter(({ op }) => hasTrait(op, "call"))) {
    const callee = call.rawAttrs.get("f")?.message("func").string("name") ?? "";
    const captured = functions.get(callee)?.numbers("boundInputs").map(Number) ?? [];
    captured.forEach((id, index) => {
      const variable = objects[id]?.messageIfAny("variable");
      const input = call.inputs[call.inputs.length - captured.length + index];
      const handle = input && graph.nodes.producerOf(input);
      if (!variable || !handle || handle.op !== "VarHandleOp") return;
      tracked.set(handle, trackedVariable(variable, handle, paths.get(id)));
    });
  }
  return tracked;
}
