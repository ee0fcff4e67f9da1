/** Packs the addon, for this machine or another platform. */
import { mkdirSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { crossCompile, ZIG_PREFIX } from "../../native/cross.ts";
import { PLATFORMS } from "../../native/platforms.ts";
import { type Component, condaPackage, writeNotices } from "./notices.ts";
import { DIST, type Manifest, pack, ROOT, readManifest, type Tarball, VERSION } from "./tarball.ts";

export const HOST = `${process.platform}-${process.arch}`;

const NATIVE = join(ROOT, "native");
const PREAMBLE = "dist/tfn.node holds parts of these.";

export function platformManifest(
  stem: string,
  platform: string,
  what: string,
  file: string,
): Manifest {
  const { os, cpu, libc } = PLATFORMS[platform];
  return {
    name: `@tfn/${stem}-${platform}`,
    version: VERSION,
    description: `${what}, on ${platform}.`,
    license: "SEE LICENSE IN NOTICE.md",
    type: "commonjs",
    os: [os],
    cpu: [cpu],
    libc: libc && [libc],
    preferUnplugged: true,
    files: [file],
  };
}

const fromZig = (name: string, license: string, text: string): Component => ({
  name,
  version: "Zig's",
  license,
  texts: [join(ZIG_PREFIX, "lib/zig", text)],
});

function runtimesOf(platform: string): Component[] {
  if (platform === HOST) return [condaPackage("libstdcxx")];
  const cpp = fromZig("libc++", "Apache-2.0 WITH LLVM-exception", "libcxx/LICENSE.TXT");
  const isWindows = PLATFORMS[platform].os === "win32";
  return isWindows ? [cpp, fromZig("mingw-w64", "ZPL-2.1", "libc/mingw/COPYING")] : [cpp];
}

/** Another platform's goes in a folder of its own, since npm would refuse to install it here. */
export function packAddon(platform: string): Tarball {
  const addonApi = join(NATIVE, "node_modules/node-addon-api");
  const { name, version } = readManifest(addonApi);
  const source = platform === HOST ? NATIVE : crossCompile(platform);
  const components = [
    ...runtimesOf(platform),
    condaPackage("libhwy"),
    { name, version, license: "MIT", texts: [join(addonApi, "LICENSE.md")] },
  ];
  const manifest = platformManifest("native", platform, "tfn's addon", "dist/tfn.node");
  const tarball = pack(manifest, source, (stage) => writeNotices(stage, PREAMBLE, components));
  if (platform === HOST) return tarball;
  const path = join(DIST, "platforms", basename(tarball.path));
  mkdirSync(join(DIST, "platforms"), { recursive: true });
  renameSync(tarball.path, path);
  return { ...tarball, path };
}
