/** Refuses the attributes of a TF.js graph that would otherwise be dropped. */
import { unsupported } from "../../errors.ts";
import { opDefIfAny } from "../../registry/lookup.ts";
import type { Message } from "../tensorflow/message.ts";
import type { NodeDef } from "../tensorflow/node-def.ts";

/** Whether it is zero, false or empty, or only names dtypes, which TF.js takes from the values. */
function saysNothing(value: Message): boolean {
  return [value, value.message(1, "list")].every(
    (each) =>
      ["i", "f", "b"].every((field) => each.numbers(0, field, "double").every((n) => n === 0)) &&
      each.bytesList(2, "s").every(({ length }) => length === 0) &&
      ["tensor", "func"].every((field) => each.messages(0, field).length === 0),
  );
}

/** For an op that the registry has. `honoured` lists what its rewrite reads besides. */
export function checkAttributes(node: NodeDef, honoured: readonly string[] = []): void {
  const defs = opDefIfAny(node.op)?.attrs;
  if (!defs) return;
  for (const [name, value] of node.rawAttrs) {
    const def = defs.find((attr) => attr.name === name);
    const isRead = def
      ? def.kind === "tensor" || node.attr(name, def.kind, def.list) !== undefined
      : honoured.includes(name);
    // TensorFlow's own notes start with an underscore.
    if (isRead || name.startsWith("_") || saysNothing(value)) continue;
    unsupported(
      `node ${node.name} (${node.op}) has the attribute ${name}, which tfn does not understand${def ? " in this form" : ""}.`,
    );
  }
}
