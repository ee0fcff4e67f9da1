/** What a TensorFlow 2 SavedModel's tree of Python objects says about its variables. */
import type { GraphDef } from "./graph-def.ts";
import type { Message } from "./message.ts";
import type { NodeDef } from "./node-def.ts";

export interface TrackedVariable {
  readonly name: string;
  readonly trainable: boolean;
  readonly checkpointKey: string;
}

/** A checkpoint names an object by the first path to it, breadth first. */
export function pathsOf(objects: readonly Message[]): Map<number, string> {
  const paths = new Map([[0, ""]]);
  for (const [id, path] of paths) {
    for (const child of objects[id]?.messages(1, "children") ?? []) {
      const name = child.string(2, "localName").replaceAll(".", "..").replaceAll("/", ".S");
      const childId = child.number(1, "nodeId");
      if (!paths.has(childId)) paths.set(childId, `${path}${name}/`);
    }
  }
  return paths;
}

export const trackedVariable = (
  variable: Message,
  handle: NodeDef,
  path: string | undefined,
): TrackedVariable => ({
  name: variable.string(6, "name") || handle.name,
  trainable: variable.number(3, "trainable") !== 0,
  checkpointKey: `${path}.ATTRIBUTES/VARIABLE_VALUE`,
});

/** The variable behind each handle that the graph passes to a function. */
export function trackedVariables(
  objectGraph: Message,
  graph: GraphDef,
): Map<NodeDef, TrackedVariable> {
  const objects = objectGraph.messages(1, "nodes");
  const functions = objectGraph.map(2, "concreteFunctions");
  const paths = pathsOf(objects);
  const tracked = new Map<NodeDef, TrackedVariable>();
  for (const call of graph.nodes.all.filter(({ op }) => op.endsWith("PartitionedCall"))) {
    const callee = call.rawAttrs.get("f")?.message(10, "func").string(1, "name") ?? "";
    const captured = functions.get(callee)?.numbers(2, "boundInputs").map(Number) ?? [];
    captured.forEach((id, index) => {
      const variable = objects[id]?.messageIfAny(7, "variable");
      const input = call.inputs[call.inputs.length - captured.length + index];
      const handle = input && graph.nodes.producerOf(input);
      if (!variable || !handle || handle.op !== "VarHandleOp") return;
      tracked.set(handle, trackedVariable(variable, handle, paths.get(id)));
    });
  }
  return tracked;
}
