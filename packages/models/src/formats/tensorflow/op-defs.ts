import { completeRegistry, findOpDef, isAbridged, type Message } from "@tfn/core/internal";
import { parsing } from "../../sources/source.ts";

function opsIn(graphDef: Message<"GraphDef">): string[] {
  const functions = graphDef.message("library").messages("function");
  const bodies = functions.flatMap((each) => each.messages("nodeDef"));
  const names = new Set(functions.map((each) => each.message("signature").string("name")));
  const ops = [...graphDef.messages("node"), ...bodies].map((node) => node.string("op"));
  return ops.filter((op) => !names.has(op));
}

/**
 * Fetches the whole registry, if this is a page and a file's GraphDefs have an op that it lacks.
 * The keys of `ownOps` are the format's own, which no registry has.
 */
export async function loadOpDefs(
  file: string,
  graphDefs: () => readonly Message<"GraphDef">[],
  ownOps: object = {},
): Promise<void> {
  if (!isAbridged()) return;
  const ops = parsing(file, "model", () => new Set(graphDefs().flatMap(opsIn)));
  if ([...ops].some((op) => !findOpDef(op) && !Object.hasOwn(ownOps, op))) await completeRegistry();
}
