/** The same cases on the built packages, in the other Nodes. Older ones have other WebAssembly. */
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { pathTo } from "../support/command-line.ts";
import { NODES } from "../support/nodes.ts";
import { scratchFolder } from "../support/scratch.ts";
import { findCases, modelPathOf } from "./find-cases.ts";

const others = NODES.filter((node) => node !== process.execPath);

/** Node 20 knows neither types nor `using`. */
async function buildProgram() {
  const folder = scratchFolder();
  const outfile = join(folder, "program.mjs");
  symlinkSync(pathTo("node_modules"), join(folder, "node_modules"));
  await build({
    entryPoints: [join(import.meta.dirname, "other-nodes-program.ts")],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
  });
  return outfile;
}

test.skipIf(others.length === 0)("every case passes in every other Node", async () => {
  const program = await buildProgram();
  const cases = findCases().map((found) => ({ ...found, path: modelPathOf(found) }));
  const options = { input: JSON.stringify(cases), encoding: "utf8", timeout: 240_000 };
  for (const node of others) {
    expect(JSON.parse(execFileSync(node, [program], options)), node).toEqual(
      Object.fromEntries(cases.map(({ name }) => [name, []])),
    );
  }
});
