/**
 * An install from git gets one package, the repository's root. So the tarballs are installed into
 * dist/git, which the root manifest lists, beside entry points that lead to them.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DIST, npm, type Tarball, writeJson } from "./tarball.ts";

const ENTRIES = {
  "index.js": 'export * from "tfn";\n',
  "index.d.ts": 'export * from "tfn";\n',
  "cli.js": '#!/usr/bin/env node\nimport "./node_modules/tfn/dist/cli/main.js";\n',
};

export function writeGitInstall(tarballs: readonly Tarball[]): void {
  const folder = join(DIST, "git");
  mkdirSync(folder);
  writeJson(join(folder, "package.json"), { type: "module", sideEffects: ["./cli.js"] });
  const paths = tarballs.filter(({ name }) => name !== "@tfn/tfjs").map(({ path }) => path);
  // The flags undo any that the user gave to the npm that is waiting for this one.
  const flags = ["--global=false", "--prefix", folder, "--no-save", "--ignore-scripts"];
  npm(folder, "install", ...flags, "--no-audit", "--no-fund", ...paths);
  for (const [name, text] of Object.entries(ENTRIES))
    writeFileSync(join(folder, name), text, { mode: 0o755 });
}
