/**
 * `npm run pack [-- PLATFORM...]`: writes the publishable tarballs to dist/, and other platforms' addons
 * to dist/platforms/. With --git, also what a git install needs.
 */
import { globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { parseArgs } from "node:util";
import { PLATFORMS } from "../../native/platforms.ts";
import { HOST, packAddon } from "./addon.ts";
import { writeGitInstall } from "./git-install.ts";
import { packLibrary } from "./library.ts";
import { packLibtensorflow } from "./libtensorflow.ts";
import { DIST, ROOT, type Tarball } from "./tarball.ts";

const { values, positionals } = parseArgs({
  options: { git: { type: "boolean" } },
  allowPositionals: true,
});
const platforms = positionals.includes("all") ? Object.keys(PLATFORMS) : positionals;
const unknown = platforms.find((name) => !Object.hasOwn(PLATFORMS, name));
if (unknown)
  throw new Error(
    `There is no platform ${unknown}, only all, ${Object.keys(PLATFORMS).join(", ")}.`,
  );

rmSync(DIST, { recursive: true, force: true });
mkdirSync(DIST);

const tarballs: Tarball[] = globSync(join(ROOT, "packages/*/package.json"))
  .sort()
  .map((manifest) => packLibrary(dirname(manifest)));
tarballs.push(packAddon(HOST), ...packLibtensorflow());
const foreign = platforms.filter((name) => name !== HOST).map(packAddon);

// pnpm would look in the registry for one tarball's dependency on another.
const overrides = tarballs.map(
  ({ name, path }) => `  "${name}": ${JSON.stringify(`file:${path}`)}\n`,
);
// And for the other platforms' addons, which "-" removes.
for (const name of Object.keys(PLATFORMS))
  if (name !== HOST) overrides.push(`  "@tfn/native-${name}": "-"\n`);
writeFileSync(join(DIST, "pnpm-workspace.yaml"), `overrides:\n${overrides.join("")}`);

for (const { path, bytes } of [...tarballs, ...foreign])
  console.error(`${(bytes / 1e6).toFixed(1).padStart(6)} MB  ${relative(ROOT, path)}`);
if (values.git) writeGitInstall(tarballs);
