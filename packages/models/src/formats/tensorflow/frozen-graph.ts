import { invalid, type Message } from "@tfn/core/internal";
import { DEFAULT_SIGNATURE } from "../../model/model.ts";
import type { ImportedGraph } from "../../run/imported-graph.ts";
import { type ModelFile, parsing, parsingInSlices } from "../../sources/source.ts";
import { GraphDef } from "./graph-def.ts";
import { guessEndpoints, SignedGraph } from "./signatures.ts";

/** The names that TensorFlow 1 gives the ops which initialise variables and tables. */
const INITIALIZERS = ["init", "init_all_tables"];

export async function importFrozenGraph(
  { source, name }: ModelFile,
  message: Message<"GraphDef">,
): Promise<ImportedGraph> {
  const file = source.locate(name);
  const graph = await parsingInSlices(file, "GraphDef", GraphDef.read(message));
  const endpoints = parsing(file, "GraphDef", () => {
    if (graph.nodes.all.length === 0 || graph.nodes.all.some(({ op }) => !/^[\w>.-]+$/.test(op))) {
      invalid("this is a protocol buffer, but not a GraphDef. For a SavedModel, load its folder.");
    }
    return guessEndpoints(graph, String);
  });
  const all = new Map([[DEFAULT_SIGNATURE, endpoints]]);
  const signed = new SignedGraph(graph, all, source.loading.options, { isOpen: true });
  const initializers = INITIALIZERS.filter((node) => graph.nodes.find(node)?.op === "NoOp");
  return {
    ...signed.asImported(),
    format: "graph_def",
    file,
    lowerSetUp: () => graph.startLowering().finish("init", [], initializers),
    readAsset: (path) => source.readAsset(path),
  };
}
