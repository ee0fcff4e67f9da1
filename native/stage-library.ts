// Copies the toolchain's libtensorflow and every library it needs into lib/, in a form that loads
// in any Node.
//
// Node may already have loaded a libstdc++ that is too old for it. So its own copy gets another
// name, which lets the two live side by side, and the addon opens it with RTLD_DEEPBIND.
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, join, resolve } from "node:path";
import { CONTENTS_FILE, type Contents } from "../packages/native/src/library-files.ts";
import { TOOLCHAIN } from "./paths.ts";

const MAIN = "libtensorflow.so.2";
const RUNTIME = "libstdc++.so.6";
const PRIVATE_RUNTIME = "libtfn-stdc++.so.6";

const run = (command: string, ...args: string[]): string =>
  execFileSync(command, args, { encoding: "utf8" });

/** The toolchain's libraries that `library` loads, by the names it asks for. */
function closureOf(library: string): Map<string, string> {
  const lines = run("ldd", library).matchAll(/^\s*(\S+) => (.+) \(0x/gm);
  const found = [...lines].map(([, name, path]): [string, string] => [name, resolve(path)]);
  return new Map(found.filter(([, path]) => path.startsWith(TOOLCHAIN)));
}

/**
 * Makes a library's unique symbols ordinary. The loader keeps one of each unique symbol for the
 * whole process, whatever the flags, so locale facets would still bind to Node's libstdc++.
 */
function demoteUniqueSymbols(library: string): void {
  const [SYMBOL_BYTES, INFO_OFFSET, STB_GLOBAL, STB_GNU_UNIQUE] = [24, 4, 1, 10];
  const table = /\.dynsym +DYNSYM +\w+ (\w+) (\w+)/.exec(run("readelf", "-SW", library))!;
  const [start, size] = table.slice(1).map((hex) => Number.parseInt(hex, 16));
  const elf = readFileSync(library);
  for (let info = start + INFO_OFFSET; info < start + size; info += SYMBOL_BYTES) {
    if (elf[info] >> 4 === STB_GNU_UNIQUE) elf[info] = (STB_GLOBAL << 4) | (elf[info] & 0xf);
  }
  writeFileSync(library, elf);
}

const target = join(import.meta.dirname, "lib");
const draft = join(import.meta.dirname, "build/lib");
rmSync(draft, { recursive: true, force: true });
mkdirSync(draft, { recursive: true });

const main = join(TOOLCHAIN, "lib", MAIN);
const sizes: Record<string, number> = {};
for (const [name, source] of closureOf(main).set(MAIN, main)) {
  const copy = join(draft, name === RUNTIME ? PRIVATE_RUNTIME : name);
  // Symbol tables are a quarter of the whole, but only the big libraries' are worth removing.
  if (statSync(source).size > 2 ** 24) run("strip", "--strip-unneeded", "-o", copy, source);
  else copyFileSync(source, copy);
  if (name === RUNTIME) {
    run("patchelf", "--set-soname", PRIVATE_RUNTIME, copy);
    demoteUniqueSymbols(copy);
  } else if (run("readelf", "-d", copy).includes(RUNTIME)) {
    run("patchelf", "--replace-needed", RUNTIME, PRIVATE_RUNTIME, copy);
  }
  sizes[basename(copy)] = statSync(copy).size;
}
const contents: Contents = { version: realpathSync(main).split(".so.").at(-1) as string, sizes };
writeFileSync(join(draft, CONTENTS_FILE), JSON.stringify(contents));

rmSync(target, { recursive: true, force: true });
renameSync(draft, target);
