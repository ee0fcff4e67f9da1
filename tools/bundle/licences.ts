import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

/** Writes the licences of the packages that a bundle's `sources` come from into its folder. */
export function writeLicences(bundleFolder: string, sources: readonly string[]): void {
  const packages = sources.flatMap(
    (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const texts = [...new Set(packages)].flatMap((folder) =>
    globSync(`${folder}/{LICEN,licen}*`).map(
      (file) => `==== ${basename(folder)} ====\n\n${readFileSync(file, "utf8")}`,
    ),
  );
  writeFileSync(join(bundleFolder, "LICENSES.txt"), texts.join("\n\n"));
}
