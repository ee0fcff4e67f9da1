import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { invalid } from "@tfn/core/internal";
import { TFJS } from "../layouts.ts";
import { ifMissing } from "../missing.ts";
import { formatFor, pathOf, type SaveModelOptions, saveModel } from "../save.ts";
import { formatBytes, withProgress } from "./progress.ts";
import { type LoadFlags, loadWithFlags, startBackend } from "./set-up.ts";

interface ConvertFlags extends LoadFlags, SaveModelOptions {}

/** What a path stands for: a model's main file goes with the files beside it. */
async function placeOf(path: string): Promise<string | undefined> {
  const isMainFile = /^(model\.json|saved_model\.pb(txt)?)$/.test(basename(path));
  return realpath(isMainFile ? dirname(path) : path).catch(ifMissing);
}

async function bytesAt(path: string): Promise<number> {
  const stats = await stat(path);
  if (!stats.isDirectory()) return stats.size;
  const sizes = (await readdir(path)).map((name) => bytesAt(join(path, name)));
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
}

async function bytesWritten(path: string, format: string): Promise<number> {
  if (format !== "tfjs_graph" || /\.zip$/i.test(path)) return bytesAt(path);
  const folder = (await placeOf(path)) as string;
  const sizes = await Promise.all(TFJS.files.map((name) => bytesAt(join(folder, name))));
  return sizes[0] + sizes[1];
}

export async function convert(from: string, to: string, flags: ConvertFlags): Promise<void> {
  const { precision, ...loading } = flags;
  const path = pathOf(to);
  const format = formatFor(path, flags.format);
  const [source, target] = await Promise.all([from, path].map(placeOf));
  if (source && source === target)
    invalid(`${to} is where the model is read from, and it would be lost. Name another path.`);
  await startBackend(flags);
  using model = await loadWithFlags(from, loading);
  await withProgress("Writing", () => saveModel(model, path, { format, precision }));
  const size = formatBytes(await bytesWritten(path, format));
  console.error(`Wrote ${to}: ${format}${precision ? ` with ${precision} weights` : ""}, ${size}.`);
}
