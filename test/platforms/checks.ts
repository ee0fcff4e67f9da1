/** Writes program.js and all that it reads. The release runs this by itself: `checks.ts FOLDER`. */
import { cpSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { serialize } from "node:v8";
import { build } from "esbuild";
import { allAnswers } from "../conformance/answers.ts";
import { FIXTURES, findCases, modelPathOf } from "../models/find-cases.ts";

export async function writeChecks(project: string) {
  await build({
    entryPoints: [join(import.meta.dirname, "program.ts")],
    outdir: project,
    bundle: true,
    external: ["tfn", "@tfn/*"],
    platform: "node",
    format: "esm",
    target: "node20",
  });
  writeFileSync(join(project, "answers.bin"), serialize(await allAnswers()));
  cpSync(FIXTURES, join(project, "models"), { recursive: true });
  const copied = (path) => join("models", relative(FIXTURES, path));
  const models = findCases()
    .filter(({ folder }) => folder.startsWith(FIXTURES))
    .map((found) => ({ ...found, folder: copied(found.folder), path: copied(modelPathOf(found)) }));
  writeFileSync(join(project, "models.json"), JSON.stringify(models));
}

if (import.meta.main) await writeChecks(process.argv[2]);
