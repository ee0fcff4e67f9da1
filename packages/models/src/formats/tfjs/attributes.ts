/** Refuses the attributes of a TF.js graph that would otherwise be dropped. */
import { type Message, opDefIfAny, unsupported } from "@tfn/core/internal";
import { asList } from "../tensorflow/decode-attr.ts";
import type { NodeDef } from "../tensorflow/node-def.ts";

/** Whether it is zero, false or empty, or only names dtypes, which TF.js takes from the values. */
function saysNothing(value: Message<"AttrValue">): boolean {
  const isEmpty = (each: Message<"ListValue">): boolean =>
    (["i", "f", "b"] as const).flatMap((field) => each.numbers(field)).every((n) => n === 0) &&
    each.bytesList("s").every(({ length }) => length === 0) &&
    each.messages("tensor").length + each.messages("func").length === 0;
  return isEmpty(asList(value)) && isEmpty(value.message("list"));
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
