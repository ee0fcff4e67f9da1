/** Packs the libtensorflow that the build has laid out. */
import { createHash } from "node:crypto";
import { cpSync, existsSync, globSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONTENTS_FILE } from "../../packages/native/src/library-files.ts";
import { PRIVATE_RUNTIME, RUNTIME } from "../../packages/tfn/src/cli/private-runtime.ts";
import { HOST, platformManifest } from "./addon.ts";
import { supplierOf, writeNotices } from "./notices.ts";
import { describeTarball, pack, ROOT, type Tarball, tarballPath, VERSION } from "./tarball.ts";

const NATIVE = join(ROOT, "native");

const PREAMBLE = `lib/ holds conda-forge's builds of these packages; each one's feedstock at
https://github.com/conda-forge names its source. They are changed in three ways: large symbol tables
are removed, libstdc++ is renamed libtfnc++, and its unique symbols are made global.`;

/** Changes whenever the tarball would. */
function fingerprint(libraries: readonly string[]): string {
  const hash = createHash("sha256").update(VERSION);
  for (const file of globSync(join(import.meta.dirname, "*.ts"))) hash.update(readFileSync(file));
  for (const file of libraries) hash.update(`${statSync(join(NATIVE, "lib", file)).mtimeMs}`);
  return hash.digest("hex");
}

/** With TFN_LIBTENSORFLOW there is none, and whoever installs the packages sets that too. */
export function packLibtensorflow(): Tarball[] {
  if (!existsSync(join(NATIVE, "lib"))) return [];
  const libraries = readdirSync(join(NATIVE, "lib"));
  const components = libraries
    .filter((file) => file !== CONTENTS_FILE)
    .map((file) => supplierOf(`lib/${file === PRIVATE_RUNTIME ? RUNTIME : file}`));
  const manifest = platformManifest("libtensorflow", HOST, "libtensorflow for tfn", "lib");
  // Compressing it takes over a minute, so the last one is kept.
  const kept = join(NATIVE, "build/packed", fingerprint(libraries));
  if (!existsSync(kept)) {
    const { path } = pack(manifest, NATIVE, (stage) => writeNotices(stage, PREAMBLE, components));
    rmSync(dirname(kept), { recursive: true, force: true });
    cpSync(path, kept);
  }
  cpSync(kept, tarballPath(manifest.name));
  return [describeTarball(manifest.name)];
}
