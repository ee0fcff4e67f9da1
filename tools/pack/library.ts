/** Packs one of packages/. */
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { PLATFORMS } from "../../native/platforms.ts";
import { condaPackage, writeNotices } from "./notices.ts";
import { type Manifest, pack, ROOT, readManifest, type Tarball, VERSION } from "./tarball.ts";
import { copyTrimmed, trimmedDependencies } from "./trimmed.ts";

/** The packages that hold the .wasm files. */
const WITH_KERNELS = ["@tfn/wasm", "tfn"];

const LIBTENSORFLOW = "@tfn/libtensorflow-linux-x64";

/** Leaves out what only a checkout uses. Our packages depend on each other's exact version. */
function publishedManifest(folder: string): Manifest {
  const text = JSON.stringify(readManifest(folder), (key, value) => {
    if (["tfn-source", "scripts", "devDependencies"].includes(key)) return undefined;
    return value === "workspace:*" ? VERSION : value;
  });
  const manifest: Manifest = JSON.parse(text);
  if (manifest.name !== "@tfn/native") return manifest;
  // The workspace cannot list these, because they are not in it.
  const addons = Object.keys(PLATFORMS).map((name) => [`@tfn/native-${name}`, VERSION]);
  return {
    ...manifest,
    optionalDependencies: Object.fromEntries(addons),
    peerDependencies: { [LIBTENSORFLOW]: VERSION },
    peerDependenciesMeta: { [LIBTENSORFLOW]: { optional: true } },
  };
}

export function packLibrary(folder: string): Tarball {
  const manifest = publishedManifest(folder);
  const bundleDependencies = trimmedDependencies(manifest);
  return pack({ ...manifest, bundleDependencies }, folder, (stage) => {
    copyTrimmed(manifest, join(folder, "node_modules"), stage);
    const readme = join(manifest.name === "tfn" ? ROOT : folder, "README.md");
    if (existsSync(readme)) cpSync(readme, join(stage, "README.md"));
    if (!WITH_KERNELS.includes(manifest.name)) return;
    const compiledIn = process.env.EMSDK ? ["libhwy"] : ["libhwy", "emscripten"];
    const preamble = "The .wasm files hold parts of Highway, and of Emscripten's C library.";
    writeNotices(stage, preamble, compiledIn.map(condaPackage));
  });
}
