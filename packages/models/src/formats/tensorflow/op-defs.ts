import { completeRegistry, isAbridged, isOnlyNamed, type Message } from "@tfn/core/internal";
import { parsing } from "../../sources/source.ts";

function opsIn(graphDef: Message<"GraphDef">): string[] {
  const functions = graphDef.message("library").messages("function");
  const bodies = functions.flatMap((each) => each.messages("nodeDef"));
  return [...graphDef.messages("node"), ...bodies].map((node) => node.string("op"));
}

/** Fetches the whole registry, if this is a page and a file's GraphDefs have an op that it lacks. */
export async function loadOpDefs(
  file: string,
  graphDefs: () => readonly Message<"GraphDef">[],
): Promise<void> {
  if (!isAbridged()) return;
  const ops = parsing(file, "model", () => new Set(graphDefs().flatMap(opsIn)));
  if ([...ops].some(isOnlyNamed)) await completeRegistry();
}
