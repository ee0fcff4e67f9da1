/**
 * esbuild drops a module that has only `export *`, which lets it split chunks well. But without
 * splitting, it also drops that module's calls to start whatever is loaded lazily too, and names
 * come out undefined. So each `export *` is sent through a small file that lists the names. That
 * file is kept when one of its names is used, and makes the call.
 */
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";

const EXPORT_ALL = /^export \* from "(\.[^"]*)";$/gm;

const NAMED = /^export \{([^}]*)\} from "(\.[^"]*)\.ts";$/gm;
/** Comments, and the re-exports of types. */
const WITHOUT_CODE = /^\/\*.*?\*\/$|^\/\/[^\n]*|^export type \{[^}]*\} from "[^"]*";$/gms;

/** Writes a small file that lists some of a supplier's names, and gives the line that leads to it. */
function throughList(
  path: string,
  index: number,
  names: readonly string[],
  supplier: string,
): string {
  const list = `${basename(path, ".js")}.${index}.js`;
  writeFileSync(join(dirname(path), list), `export { ${names.join(", ")} } from "${supplier}";\n`);
  return `export * from "./${list}";\n`;
}

/**
 * Rewrites the module for `source`, if that only lists other modules' names. As it stands, a use of
 * one name would make esbuild count all of those modules as reached.
 */
export function splitIfList(source: string, path: string): void {
  const text = readFileSync(source, "utf8");
  if (text.replace(NAMED, "").replace(WITHOUT_CODE, "").trim() !== "") return;
  const lines = [...text.matchAll(NAMED)].map(([, list, supplier], index) => {
    const names = list.split(",").map((name) => name.trim());
    const values = names.filter((name) => name !== "" && !name.startsWith("type "));
    return values.length > 0 ? throughList(path, index + 1, values, `${supplier}.js`) : "";
  });
  writeFileSync(path, lines.join(""));
}

/**
 * Has each supplier of the module at `path` import its own small list. Both then have the same
 * importers, and esbuild cuts no empty chunk for the list. This makes the lists start lazily, so it
 * is only for a module that is loaded lazily itself: any other is dropped, and would never start them.
 */
export function tieListsToSuppliers(path: string): void {
  for (const [, specifier] of readFileSync(path, "utf8").matchAll(EXPORT_ALL)) {
    const list = join(dirname(path), specifier);
    const [, from] = /from "(.*)"/.exec(readFileSync(list, "utf8"))!;
    const supplier = join(dirname(list), from);
    appendFileSync(supplier, `import {} from "./${relative(dirname(supplier), list)}";\n`);
  }
}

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
    const listing = (supplier: string): string => {
      const names = namesIn.get(supplier)!.filter((name) => !listed.has(name) && listed.add(name));
      if (names.length === 0) return "";
      return throughList(path, ++count, names, `./${relative(dirname(path), supplier)}`);
    };
    const rewritten = text.replace(EXPORT_ALL, (_, specifier) =>
      suppliers(path, specifier).map(listing).join(""),
    );
    if (rewritten !== text) writeFileSync(path, rewritten);
  }
}
