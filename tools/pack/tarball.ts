import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT: string = join(import.meta.dirname, "../..");
export const DIST: string = join(ROOT, "dist");

export interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  readonly files: readonly string[];
  readonly [field: string]: unknown;
}

export interface Tarball {
  readonly name: string;
  readonly path: string;
  readonly bytes: number;
}

export const readManifest = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** The version that all the packages share. */
export const VERSION: string = readManifest(join(ROOT, "packages/tfn")).version;

export const writeJson = (path: string, value: unknown): void =>
  writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);

export const npm = (cwd: string, ...args: string[]): string =>
  execFileSync("npm", [...args, "--loglevel=error"], { cwd, encoding: "utf8" });

export const tarballPath = (name: string): string =>
  join(DIST, `${name.replace("@", "").replace("/", "-")}-${VERSION}.tgz`);

export function describeTarball(name: string): Tarball {
  const path = tarballPath(name);
  return { name, path, bytes: statSync(path).size };
}

/** Packs the manifest's files from `source`, and whatever `addNotices` writes beside them. */
export function pack(
  manifest: Manifest,
  source: string,
  addNotices: (stage: string) => void,
): Tarball {
  const stage = mkdtempSync(join(DIST, "stage-"));
  try {
    for (const path of manifest.files)
      cpSync(join(source, path), join(stage, path), { recursive: true });
    cpSync(join(ROOT, "LICENSE"), join(stage, "LICENSE"));
    writeFileSync(join(stage, "README.md"), `# ${manifest.name}\n\n${manifest.description}\n`);
    addNotices(stage);
    const files = [...manifest.files, "NOTICE.md", "licenses"];
    writeJson(join(stage, "package.json"), { ...manifest, files });
    npm(stage, "pack", "--pack-destination", DIST);
    return describeTarball(manifest.name);
  } finally {
    rmSync(stage, { recursive: true });
  }
}
