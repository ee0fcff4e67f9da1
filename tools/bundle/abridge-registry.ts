/**
 * WebAssembly runs about 600 of TensorFlow's 1,600 ops. A page starts with the definitions of those,
 * and fetches the whole registry for a model that holds any other.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const WHOLE = "snapshot.gen.js";
const OUTSIDE = "outside-ops.js";
const ABRIDGED = "snapshot.abridged.js";

/** Ops with no rule or kernel that tfn's own graphs have, or that many models have. */
const STRUCTURAL = `Const Placeholder SaveV2 RestoreV2 MergeV2Checkpoints ShardedFilename
  _FusedConv2D _FusedDepthwiseConv2dNative _FusedMatMul Switch Merge Enter Exit NextIteration LoopCond
  VariableV2 Assign IsVariableInitialized InitializeTableFromTextFileV2`.split(/\s+/);

const importFile = (path: string) => import(pathToFileURL(resolve(path)).href);

/** `folder` holds the registry's modules for pages, and `tables` is a module with the ops' tables. */
export async function abridgeRegistry(folder: string, tables: string): Promise<void> {
  const { RULES, HOST_KERNELS, DECOMPOSITIONS } = await importFile(tables);
  const kept = new Set([
    ...RULES.keys(),
    ...HOST_KERNELS.keys(),
    ...DECOMPOSITIONS.keys(),
    ...STRUCTURAL,
  ]);
  const { OPS, SETS }: { OPS: string; SETS: unknown } = await importFile(join(folder, WHOLE));
  const ops = OPS.replace(/^(\w+)\|.*\n/gm, (line, name) => (kept.has(name) ? line : ""));
  const exports = Object.entries({ OPS: ops, SETS }).map(
    ([name, value]) => `export const ${name} = ${JSON.stringify(value)};\n`,
  );
  const { OUTSIDE_OPS }: { OUTSIDE_OPS: Set<string> } = await importFile(join(folder, OUTSIDE));
  const outside = JSON.stringify([...OUTSIDE_OPS].filter((name) => kept.has(name)));
  exports.push(`export const OUTSIDE_OPS = new Set(${outside});\n`);
  writeFileSync(join(folder, ABRIDGED), exports.join(""));

  // Only the static imports change. The dynamic ones still lead to the whole.
  const reader = join(folder, "snapshot.js");
  const abridge = (text: string, file: string): string =>
    text.replace(`from "./${file}"`, `from "./${ABRIDGED}"`);
  writeFileSync(reader, [WHOLE, OUTSIDE].reduce(abridge, readFileSync(reader, "utf8")));
}
