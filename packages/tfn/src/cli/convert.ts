import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { invalid } from "@tfn/core/internal";
import type { Model, Saveable, SavedFunction, SaveFormat } from "@tfn/keras";
import { chooseSignature } from "@tfn/models/internal";
import { isWithin } from "../disk.ts";
import { TENSORFLOW, TFJS } from "../layouts.ts";
import { ifMissing } from "../missing.ts";
import { formatFor, isZipped, pathOf, type SaveModelOptions, saveModel } from "../save.ts";
import { formatBytes, withProgress } from "./progress.ts";
import { type LoadFlags, loadWithFlags, startBackend } from "./set-up.ts";

interface ConvertFlags extends LoadFlags, SaveModelOptions {
  readonly overwrite?: boolean;
}

const ELSEWHERE = /^(?!file:)(\w+:\/\/|data:)/i;

/** The files that a save to `path` writes. */
function filesAt(path: string, format: SaveFormat): string[] {
  if (isZipped(path)) return [path];
  const folder = basename(path) === TFJS.main ? dirname(path) : path;
  return (format === "tfjs_graph" ? TFJS : TENSORFLOW).files.map((name) => join(folder, name));
}

const realPathOf = (path: string): Promise<string | undefined> => realpath(path).catch(ifMissing);

/** Converting loses something, so it replaces a model only when told to, and never the one that it reads. */
async function checkNothingIsLost(from: string, main: string, overwrite?: boolean): Promise<void> {
  const taken = (await realPathOf(main)) ?? (await realPathOf(`${main}txt`));
  if (!taken) return;
  const source = ELSEWHERE.test(from) ? undefined : await realPathOf(pathOf(from));
  if (source && isWithin(source, taken))
    invalid(`${main} is where the model is read from, and it would be lost. Name another path.`);
  if (!overwrite) invalid(`${main} exists. Name another path, or add --overwrite to replace it.`);
}

/** A graph has loaded only what the flags name, but a model made of layers loads whole. */
function partOf(model: Model, format: SaveFormat, { signature, output }: ConvertFlags): Saveable {
  if (!("layers" in model)) return model;
  const { inputs } = model.signatures[chooseSignature(model.signatures, signature)];
  if (!output) return model;
  if (format === "keras") invalid("A .keras file holds the whole model. Leave out --output.");
  const declared = Object.entries(inputs).map(([name, { dtype, shape }]) => [
    name,
    { dtype, shape },
  ]);
  return {
    inputs: Object.fromEntries(declared),
    call: (values) => model.apply(values, { outputs: output }),
  } satisfies SavedFunction;
}

export async function convert(from: string, to: string, flags: ConvertFlags): Promise<void> {
  const { precision, ...loading } = flags;
  const path = pathOf(to);
  const format = formatFor(path, flags.format);
  const files = filesAt(path, format);
  await checkNothingIsLost(from, files[0], flags.overwrite);
  await startBackend(flags);
  using model = await loadWithFlags(from, loading);
  const part = partOf(model, format, flags);
  await withProgress("Writing", () => saveModel(part, path, { format, precision }));
  const written = await Promise.all(files.map((file) => stat(file)));
  const size = formatBytes(written.reduce((sum, { size }) => sum + size, 0));
  console.error(`Wrote ${to}: ${format}${precision ? ` with ${precision} weights` : ""}, ${size}.`);
}
