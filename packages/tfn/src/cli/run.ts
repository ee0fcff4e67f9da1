import { mkdir, writeFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { invalid } from "@tfn/core/internal";
import { listNames, type ModelOutputs } from "@tfn/models/internal";
import { fetched } from "./fetched.ts";
import { tensorsToJson } from "./json.ts";
import { tensorToNpy } from "./npy.ts";
import { withProgress } from "./progress.ts";
import { readInputs } from "./read-inputs.ts";
import { type CallFlags, openModel } from "./set-up.ts";

interface RunFlags extends CallFlags {
  readonly out?: string;
}

/** File names for the outputs, distinct even where case is ignored. */
function fileNamesFor(names: readonly string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => {
    let stem = name.replace(/:0$/, "").replace(/[^\p{L}\p{N}_-]+/gu, "_");
    while (taken.has(stem.toLowerCase())) stem += "_";
    taken.add(stem.toLowerCase());
    return `${stem}.npy`;
  });
}

async function save(results: ModelOutputs, out: string): Promise<void> {
  const kind = extname(out).toLowerCase();
  const isFile = kind === ".json" || kind === ".npy";
  await mkdir(isFile ? dirname(out) : out, { recursive: true });
  if (kind === ".json") return writeFile(out, tensorsToJson(results));
  const paths = isFile ? [out] : fileNamesFor(Object.keys(results)).map((name) => join(out, name));
  await Promise.all(
    Object.values(results).map((result, index) => writeFile(paths[index], tensorToNpy(result))),
  );
}

export async function run(where: string, args: readonly string[], flags: RunFlags): Promise<void> {
  const { output: outputs, out } = flags;
  using opened = await openModel(where, flags);
  const { model, signature } = opened;
  const described = model.signatures[signature];
  const names = outputs ?? Object.keys(described.outputs);
  if (out?.toLowerCase().endsWith(".npy") && names.length !== 1) {
    invalid(
      `A .npy file holds one output, but there are ${listNames(names)}. Pick one with --output, or name a folder.`,
    );
  }

  const inputs = await readInputs([...args, ...(flags.input ?? [])], described.inputs, {
    signature,
    pixelRange: flags.pixelRange,
  });
  const results = await withProgress("Running", () =>
    fetched(model.run(inputs, { signature, outputs })),
  );
  if (out) await save(results, out);
  else process.stdout.write(tensorsToJson(results));
}
