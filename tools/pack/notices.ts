/** The licences of other people's code in our binaries, from the conda-forge packages that supplied it. */
import { cpSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { TOOLCHAIN } from "../../native/paths.ts";

export interface Component {
  readonly name: string;
  readonly version: string;
  readonly license: string;
  /** The files that hold the licence. */
  readonly texts: readonly string[];
}

const installed = globSync(join(TOOLCHAIN, "conda-meta/*.json")).map((path) => {
  const { name, version, license, files, link } = JSON.parse(readFileSync(path, "utf8"));
  const texts = globSync(join(link.source, "{info,share}/licenses/**"), { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return { component: { name, version, license, texts } as Component, files: files as string[] };
});

function find(what: string, test: (each: (typeof installed)[number]) => boolean): Component {
  const found = installed.find(test);
  if (!found) throw new Error(`No package in the toolchain supplies ${what}.`);
  return found.component;
}

export const condaPackage = (name: string): Component =>
  find(name, ({ component }) => component.name === name);

export const supplierOf = (file: string): Component =>
  find(file, ({ files }) => files.includes(file));

/** SQLite's dedication to the public domain, which asks for no notice. */
const NEEDS_NO_TEXT = "blessing";

/** GCC's packages bring only their exception to this. */
const gpl3 = (): string[] =>
  condaPackage("binutils").texts.filter((path) => basename(path) === "COPYING3");

export function writeNotices(stage: string, preamble: string, used: readonly Component[]): void {
  const rows = [...new Set(used)].map(({ name, version, license, texts }) => {
    if (texts.length === 0 && license !== NEEDS_NO_TEXT)
      throw new Error(
        `${name}'s licence is not in conda's cache. Delete .toolchain/ and try again.`,
      );
    for (const text of license.includes("GCC-exception") ? [...texts, ...gpl3()] : texts)
      cpSync(text, join(stage, "licenses", name, basename(text)));
    return `| ${name} | ${version} | ${license} |`;
  });
  const table = ["| Package | Version | Licence |", "|---|---|---|", ...rows.sort()].join("\n");
  const text = `# Third-party notices\n\n${preamble}\nThe licences are in licenses/.\n\n${table}\n`;
  writeFileSync(join(stage, "NOTICE.md"), text);
}
