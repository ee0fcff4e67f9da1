/** `npm run pack`: writes the publishable tarballs to dist/. With --git, also what a git install needs. */
import { globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { writeGitInstall } from "./git-install.ts";
import { packLibrary } from "./library.ts";
import { packPlatform } from "./platform.ts";
import { DIST, ROOT, type Tarball } from "./tarball.ts";

const { git } = parseArgs({ options: { git: { type: "boolean" } } }).values;

rmSync(DIST, { recursive: true, force: true });
mkdirSync(DIST);

const tarballs: Tarball[] = globSync(join(ROOT, "packages/*/package.json"))
  .sort()
  .map((manifest) => packLibrary(dirname(manifest)));
tarballs.push(packPlatform());

// pnpm would look in the registry for one tarball's dependency on another.
const overrides = tarballs.map(
  ({ name, path }) => `  "${name}": ${JSON.stringify(`file:${path}`)}\n`,
);
writeFileSync(join(DIST, "pnpm-workspace.yaml"), `overrides:\n${overrides.join("")}`);

for (const { path, bytes } of tarballs)
  console.error(`${(bytes / 1e6).toFixed(1).padStart(6)} MB  dist/${basename(path)}`);
if (git) writeGitInstall(tarballs);
