import type { ImportedGraph } from "../../model/imported-graph.ts";
import type { ModelFile } from "../../model/source.ts";
import { Checkpoint } from "./checkpoint.ts";
import type { Message } from "./message.ts";
import { MetaGraph } from "./meta-graph.ts";

export function importSavedModel(modelFile: ModelFile, message: Message): ImportedGraph {
  const { source } = modelFile;
  const metaGraph = new MetaGraph(modelFile, message);
  const variables = metaGraph.describeVariables();
  const assets = new Map([...metaGraph.assets.values()].map((name) => [source.locate(name), name]));
  return {
    ...metaGraph.signed.asImported(),
    format: "saved_model",
    file: metaGraph.file,
    lowerSetUp: () => metaGraph.lowerSetUp(),
    readCheckpoint: async (slices) => (await Checkpoint.open(source)).read(slices),
    // A path that the model does not list is one from the machine that saved it.
    readAsset: (path) => source.read(assets.get(path) ?? `assets/${path.split(/[/\\]/).at(-1)}`),
    describeVariable: (name) => variables.get(name) ?? {},
    openSession: async (backend) =>
      (await import("./session-engine.ts")).openSession(metaGraph, backend),
  };
}
