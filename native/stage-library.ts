// Copies the toolchain's libtensorflow and every library it needs into lib/, in a form that loads
// in any Node.
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { CONTENTS_FILE, type Contents } from "../packages/native/src/library-files.ts";
import { RUNTIME, usePrivateRuntime } from "../packages/tfn/src/cli/private-runtime.ts";
import { TOOLCHAIN } from "./paths.ts";

const MAIN = "libtensorflow.so.2";

const run = (command: string, ...args: string[]): string =>
  execFileSync(command, args, { encoding: "utf8" });

/** The toolchain's libraries that `library` loads, by the names it asks for. */
function closureOf(library: string): Map<string, string> {
  const lines = run("ldd", library).matchAll(/^\s*(\S+) => (.+) \(0x/gm);
  const found = [...lines].map(([, name, path]): [string, string] => [name, resolve(path)]);
  return new Map(found.filter(([, path]) => path.startsWith(TOOLCHAIN)));
}

const target = join(import.meta.dirname, "lib");
const draft = join(import.meta.dirname, "build/lib");
rmSync(draft, { recursive: true, force: true });
mkdirSync(draft, { recursive: true });

const main = join(TOOLCHAIN, "lib", MAIN);
for (const [name, source] of closureOf(main).set(MAIN, main)) {
  const copy = join(draft, name);
  // Symbol tables are a quarter of the whole, but only the big libraries' are worth removing.
  if (statSync(source).size > 2 ** 24) run("strip", "--strip-unneeded", "-o", copy, source);
  else copyFileSync(source, copy);
}
await usePrivateRuntime(realpathSync(draft), join(realpathSync(draft), MAIN));
rmSync(join(draft, RUNTIME));
const sizes = Object.fromEntries(
  readdirSync(draft).map((name) => [name, statSync(join(draft, name)).size]),
);
const contents: Contents = { version: realpathSync(main).split(".so.").at(-1) as string, sizes };
writeFileSync(join(draft, CONTENTS_FILE), JSON.stringify(contents));

rmSync(target, { recursive: true, force: true });
renameSync(draft, target);
