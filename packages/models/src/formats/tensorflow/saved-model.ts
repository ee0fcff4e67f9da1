import { TfnError } from "@tfn/core";
import { breatheIfDue, type Message, unsupported } from "@tfn/core/internal";
import type { ImportedGraph } from "../../run/imported-graph.ts";
import { isLfsPointer, type ModelFile, parsing } from "../../sources/source.ts";
import { Checkpoint } from "./checkpoint.ts";
import { lacksSignatures, MetaGraph } from "./meta-graph.ts";

export async function importSavedModel(
  modelFile: ModelFile,
  message: Message<"SavedModel">,
): Promise<ImportedGraph> {
  const { source } = modelFile;
  const file = source.locate(modelFile.name);
  const methods = parsing(file, "SavedModel", () => lacksSignatures(message))
    ? await import("./callables.ts")
    : undefined;
  const metaGraph = await MetaGraph.read(modelFile, message, methods?.Callables);
  await breatheIfDue();
  const variables = metaGraph.describeVariables();
  const assets = new Map([...metaGraph.assets.values()].map((name) => [source.locate(name), name]));

  async function readAsset(path: string): Promise<Uint8Array> {
    // Vocabularies are read as they are: "<html>" may be a word.
    const name = assets.get(path);
    // A path that the model does not list is one on the machine that saved it.
    const bytes = await source.readIfAny(name ?? `assets/${path.split(/[/\\]/).at(-1)}`);
    if (bytes && !isLfsPointer(bytes)) return bytes;
    if (name || bytes) return source.check(name ?? path, bytes);
    const message = `the model reads ${path}, which is outside its folder. Copy that file into assets/, or on the native backend, load the model with \`trust: true\`.`;
    throw new TfnError("PERMISSION_DENIED", message, { file: metaGraph.file });
  }

  return {
    ...metaGraph.signed.asImported(),
    format: "saved_model",
    file: metaGraph.file,
    lowerSetUp: () => metaGraph.lowerSetUp(),
    readCheckpoint: async (slices) => (await Checkpoint.open(source)).read(slices),
    assetPaths: metaGraph.ownPaths,
    readAsset,
    describeVariable: (name) => variables.get(name) ?? {},
    openSession: async (backend) =>
      metaGraph.hasSignatures
        ? (await import("./session-engine.ts")).openSession(metaGraph, backend)
        : unsupported("libtensorflow's loader cannot run a SavedModel with no signatures."),
  };
}
