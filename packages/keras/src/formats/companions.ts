/** Finds the weights that lie beside an architecture, and the architecture beside weights. */
import { TfnError } from "@tfn/core";
import { listNames, type ModelFile, probe, type Source } from "@tfn/models/internal";
import { KERAS_WEIGHTS } from "./weights-file.ts";

const WEIGHTS_ENDINGS = [".weights.h5", ".h5", ".hdf5", "_weights.h5", ".weights.json"];
const WEIGHTS_FILE = /^[^.].*\.(h5|hdf5)$/i;

/** The first of the `likely` files that there is, or else the folder's only one of their kind. */
export async function findFile(
  source: Source,
  likely: readonly string[],
  kind: RegExp,
): Promise<ModelFile | undefined> {
  const names = await source.list();
  if (!names) return probe(source, likely);
  const name = likely.find((each) => names.includes(each));
  const others = names.filter((each) => kind.test(each));
  if (name) return source.open(name);
  if (others.length === 0) return undefined;
  if (others.length === 1) return source.open(others[0]);
  const message = `it is not clear which file is meant, of ${listNames(others)}. Give just the files of one model.`;
  throw new TfnError("NOT_FOUND", message, { file: source.locate() });
}

export async function weightsBeside({ source, name }: ModelFile): Promise<ModelFile> {
  const stem = name.replace(/\.json$/i, "");
  const own = name === "config.json" ? [] : WEIGHTS_ENDINGS.map((ending) => stem + ending);
  const likely = [...new Set([...own, ...KERAS_WEIGHTS, "weights.h5"])];
  const found = await findFile(source, likely, WEIGHTS_FILE);
  if (found) return found;
  const message = `this is a Keras architecture, and no weights lie beside it. Put them there as ${likely[0]}, or use modelFromConfig and then loadWeights.`;
  throw new TfnError("NOT_FOUND", message, { file: source.locate(name) });
}

export function architectureBeside({ source, name }: ModelFile): Promise<ModelFile | undefined> {
  const stem = name.replace(/([._]weights)?\.\w+$/i, "");
  const likely = [...new Set([`${stem}.json`, "config.json", "model.json"])];
  return findFile(source, likely, /^[^.].*(?<!\.weights|^metadata)\.json$/i);
}
