import { parsing } from "../../model/source.ts";
import { completeRegistry, isAbridged, isOnlyNamed } from "../../registry/snapshot.ts";
import type { Message } from "./message.ts";

function opsIn(graphDef: Message): string[] {
  const functions = graphDef.message(2, "library").messages(1, "function");
  const bodies = functions.flatMap((each) => each.messages(3, "nodeDef"));
  return [...graphDef.messages(1, "node"), ...bodies].map((node) => node.string(2, "op"));
}

/** Fetches the whole registry, if this is a page and a file's GraphDefs have an op that it lacks. */
export async function loadOpDefs(file: string, graphDefs: () => readonly Message[]): Promise<void> {
  if (!isAbridged()) return;
  const ops = parsing(file, "model", () => new Set(graphDefs().flatMap(opsIn)));
  if ([...ops].some(isOnlyNamed)) await completeRegistry();
}
