/**
 * esbuild drops a module that has only `export *`, which lets it split chunks well. But without
 * splitting, it also drops that module's calls to start whatever is loaded lazily too, and names
 * come out undefined. So each `export *` is sent through a small file that lists the names. That
 * file is kept when one of its names is used, and makes the call.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";

const EXPORT_ALL = /^export \* from "(\.[^"]*)";$/gm;

/** `namesIn` has each file's own exports, without those that come by `export *`. */
export function nameReexports(namesIn: ReadonlyMap<string, readonly string[]>): void {
  const texts = new Map([...namesIn.keys()].map((path) => [path, readFileSync(path, "utf8")]));

  const suppliers = (from: string, specifier: string): string[] => {
    const path = join(dirname(from), specifier);
    const further = [...texts.get(path)!.matchAll(EXPORT_ALL)];
    return [path, ...further.flatMap(([, next]) => suppliers(path, next))];
  };

  for (const [path, text] of texts) {
    const listed = new Set(namesIn.get(path));
    let count = 0;
    const throughList = (supplier: string): string => {
      const names = namesIn.get(supplier)!.filter((name) => !listed.has(name) && listed.add(name));
      if (names.length === 0) return "";
      const list = `${basename(path, ".js")}.${++count}.js`;
      const source = `export { ${names.join(", ")} } from "./${relative(dirname(path), supplier)}";\n`;
      writeFileSync(join(dirname(path), list), source);
      return `export * from "./${list}";\n`;
    };
    const rewritten = text.replace(EXPORT_ALL, (_, specifier) =>
      suppliers(path, specifier).map(throughList).join(""),
    );
    if (rewritten !== text) writeFileSync(path, rewritten);
  }
}
