// Puts a Chromium on PATH. conda-forge has none, so Debian's is unpacked into .toolchain/, with
// the libraries that the system lacks. That needs no root, and changes nothing outside the checkout.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { announce, Failure, findOnPath, prepare, TOOLCHAIN } from "./shell.js";

const FOLDER = join(TOOLCHAIN, "chromium");
const LAUNCHER = join(FOLDER, "bin/chromium");

/** Stands for Debian's own launcher, which looks for everything under /. */
const LAUNCHER_TEXT = `#!/bin/sh
root=$(dirname "$0")/../root
for folder in "$root"/lib/*-linux-* "$root"/usr/lib/*-linux-* "$root"/usr/lib/*/pulseaudio; do
  export LD_LIBRARY_PATH="$folder\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export FONTCONFIG_FILE="$root/fonts.conf"
exec "$root/usr/lib/chromium/chromium" "$@"
`;

const FONTS = `<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="relative">var/cache/fontconfig</cachedir>
</fontconfig>
`;

const findChromium = () => findOnPath("chromium", "chromium-browser", "google-chrome");

function unpackChromium() {
  announce("installing Chromium into .toolchain/ with apt-get (once; a minute)");
  const [apt, root] = [join(FOLDER, "apt"), join(FOLDER, "root")];
  const archives = join(apt, "archives");
  rmSync(FOLDER, { recursive: true, force: true });
  for (const folder of ["apt/lists/partial", "apt/archives/partial", "bin"])
    mkdirSync(join(FOLDER, folder), { recursive: true });

  const settings = [`Dir::State::Lists=${apt}/lists`, `Dir::Cache=${apt}`, "Debug::NoLocking=1"];
  const options = ["--yes", ...settings.flatMap((setting) => ["--option", setting])];
  prepare("apt-get", [...options, "update"]);
  const install = ["install", "--download-only", "--reinstall", "--no-install-recommends"];
  prepare("apt-get", [...options, ...install, "chromium", "chromium-common"]);
  for (const file of readdirSync(archives).filter((name) => name.endsWith(".deb")))
    prepare("dpkg-deb", ["--extract", join(archives, file), root]);

  rmSync(apt, { recursive: true });
  writeFileSync(join(root, "fonts.conf"), FONTS);
  // Last, because it marks the installation as whole.
  writeFileSync(LAUNCHER, LAUNCHER_TEXT, { mode: 0o755 });
}

/** Where it cannot, it says why and goes on: only what needs a browser will fail. */
export function installChromium() {
  if (findChromium()) return;
  try {
    if (!existsSync(LAUNCHER)) unpackChromium();
    process.env.PATH += `${delimiter}${join(FOLDER, "bin")}`;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    announce(`${error.message}\nPut Chromium or Google Chrome on PATH to run the browser tests.`);
  }
}
