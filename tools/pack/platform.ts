/** Packs the addon and libtensorflow for this machine. */
import { createHash } from "node:crypto";
import { cpSync, existsSync, globSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONTENTS_FILE } from "../../packages/native/src/library-files.ts";
import { PRIVATE_RUNTIME, RUNTIME } from "../../packages/tfn/src/cli/private-runtime.ts";
import { type Component, condaPackage, supplierOf, writeNotices } from "./notices.ts";
import {
  describeTarball,
  type Manifest,
  pack,
  ROOT,
  readManifest,
  type Tarball,
  tarballPath,
  VERSION,
} from "./tarball.ts";

export const PUBLISHED_PLATFORMS: readonly string[] = ["@tfn/native-linux-x64"];

const NATIVE = join(ROOT, "native");
const { platform, arch } = process;

const PREAMBLE = `lib/ holds conda-forge's builds of these packages; each one's feedstock at
https://github.com/conda-forge names its source. They are changed in three ways: large symbol tables
are removed, libstdc++ is renamed libtfnc++, and its unique symbols are made global.
dist/tfn.node holds parts of Highway, node-addon-api and GCC's runtime libraries.`;

function components(libraries: readonly string[]): Component[] {
  const addonApi = join(NATIVE, "node_modules/node-addon-api");
  const { name, version } = readManifest(addonApi);
  return [
    ...libraries
      .filter((file) => file !== CONTENTS_FILE)
      .map((file) => supplierOf(`lib/${file === PRIVATE_RUNTIME ? RUNTIME : file}`)),
    condaPackage("libhwy"),
    { name, version, license: "MIT", texts: [join(addonApi, "LICENSE.md")] },
  ];
}

/** Changes whenever the tarball would. */
function fingerprint(libraries: readonly string[]): string {
  const hash = createHash("sha256").update(VERSION);
  for (const file of [
    ...globSync(join(import.meta.dirname, "*.ts")),
    join(NATIVE, "dist/tfn.node"),
  ])
    hash.update(readFileSync(file));
  for (const file of libraries) hash.update(`${statSync(join(NATIVE, "lib", file)).mtimeMs}`);
  return hash.digest("hex");
}

export function packPlatform(): Tarball {
  // With TFN_LIBTENSORFLOW there are none, and whoever installs the package sets that too.
  const libraries = existsSync(join(NATIVE, "lib")) ? readdirSync(join(NATIVE, "lib")) : [];
  const manifest: Manifest = {
    name: `@tfn/native-${platform}-${arch}`,
    version: VERSION,
    description: `tfn's addon and libtensorflow, for ${platform} on ${arch}.`,
    license: "SEE LICENSE IN NOTICE.md",
    type: "commonjs",
    os: [platform],
    cpu: [arch],
    libc: platform === "linux" ? ["glibc"] : undefined,
    preferUnplugged: true,
    files: libraries.length > 0 ? ["dist/tfn.node", "lib"] : ["dist/tfn.node"],
  };
  // Compressing it takes over a minute, so the last one is kept.
  const kept = join(NATIVE, "build/packed", fingerprint(libraries));
  if (!existsSync(kept)) {
    const { path } = pack(manifest, NATIVE, (stage) =>
      writeNotices(stage, PREAMBLE, components(libraries)),
    );
    rmSync(dirname(kept), { recursive: true, force: true });
    cpSync(path, kept);
  }
  cpSync(kept, tarballPath(manifest.name));
  return describeTarball(manifest.name);
}
