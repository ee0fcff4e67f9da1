/** A vocabulary that was adapted, and not given in the config, is a file of its own. */
import { invalid, type NumberArray } from "@tfn/core/internal";
import { parsing, type Source } from "@tfn/models/internal";
import { hasVocabulary } from "../layers/builtin/vocabulary.ts";
import type { LayersModel } from "../model/model.ts";
import { pathsIn, plainPath } from "./weights.ts";
import type { WeightsFile } from "./weights-file.ts";

/** Another encoding would silently turn tokens into unknown ones. */
const linesOf = (bytes: Uint8Array): string[] =>
  new TextDecoder("utf-8", { fatal: true })
    .decode(bytes)
    .replace(/[\r\n]+$/, "")
    .split(/\r?\n/);

/** `source` is the inside of a .keras file. */
export async function readVocabularies(
  model: LayersModel,
  source: Source,
  weights: WeightsFile,
): Promise<void> {
  const { datasets } = weights;
  for (const [layer, path] of pathsIn(datasets, model)) {
    if (!hasVocabulary(layer) || Array.isArray(layer.config.vocabulary)) continue;
    const name = `assets/${path}vocabulary.txt`;
    const bytes = await source.readAsset(name);
    layer.config.vocabulary = parsing(source.locate(name), "UTF-8 vocabulary", () =>
      layer.className === "IntegerLookup" ? linesOf(bytes).map(BigInt) : linesOf(bytes),
    );
    const frequencies = weights.reading(() =>
      datasets.get(plainPath(`${path}vars/idf_weights`))?.read(),
    );
    if (frequencies) layer.config.idfWeights = [...(frequencies.data as NumberArray)];
  }
}

export function checkVocabularies(model: LayersModel): void {
  const lacking = model.family().find((layer) => hasVocabulary(layer) && !layer.config.vocabulary);
  if (lacking)
    invalid(`it lacks the vocabulary of layer "${lacking.name}". Save the model as .keras.`);
}
