/**
 * Some dependencies come with demos and several builds, which would double an install. Our tarballs
 * bundle the parts of those that are imported, unchanged.
 */
import { cpSync, globSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { type Manifest, readManifest, writeJson } from "./tarball.ts";

const IMPORTED: Readonly<Record<string, string>> = {
  h5wasm: "{dist/esm/hdf5_*.js,src/*.d.ts}",
  jsfive: "dist/esm/index.mjs",
  "@zip.js/zip.js": "{lib,index.d.ts}",
  "gifuct-js": "{lib,index.d.ts}",
  "js-binary-schema-parser": "lib",
  "@jsquash/webp": "codec/{dec,LICEN*}",
  "@jsquash/jpeg": "{codec/{enc,LICEN*},meta.*}",
  fflate: "esm",
  papaparse: "papaparse*.js",
  exifreader: "{dist/exif-reader.js,src}",
};

const dependenciesOf = (manifest: Manifest): [string, string][] =>
  Object.entries(manifest.dependencies ?? {}).filter(([name]) => name in IMPORTED);

export const trimmedDependencies = (manifest: Manifest): string[] =>
  dependenciesOf(manifest).map(([name]) => name);

/** `modules` is the node_modules folder in which `manifest`'s package finds them. */
export function copyTrimmed(manifest: Manifest, modules: string, stage: string): void {
  for (const name of trimmedDependencies(manifest)) {
    const [from, to] = [realpathSync(join(modules, name)), join(stage, "node_modules", name)];
    for (const path of globSync([IMPORTED[name], "LICEN*"], { cwd: from }))
      cpSync(join(from, path), join(to, path), { recursive: true });
    const own = readManifest(from);
    // Its other dependencies are compiled into those files, or not used by them.
    const dependencies = Object.fromEntries(dependenciesOf(own));
    writeJson(join(to, "package.json"), {
      ...own,
      dependencies,
      optionalDependencies: undefined,
      bin: undefined,
      scripts: undefined,
    });
    copyTrimmed(own, from.slice(0, -name.length), stage);
  }
}
