/** Finds the imports that point the wrong way. */
import { dirname, join } from "node:path/posix";
import { ORDER } from "./order.ts";

const SPECIFIERS =
  /^(?:import |(?:import|export|\})[^"\n]* from )"([^"]+)";$|\bimport\("([^"]+)"\)/gm;

/** A file's package, and its folder or its own name if the order lists that. */
function placeOf(path: string): [string, string] {
  const [, name, , first, ...rest] = path.split("/");
  return [name, rest.length > 0 || ORDER[name]?.includes(first) ? first : "."];
}

function faultOf(path: string, specifier: string): string | undefined {
  const [name, place] = placeOf(path);
  const imported = specifier.match(/^(?:@tfn\/(\w+)|(tfn))(?:\/|$)/);
  if (imported) {
    const [packages, other] = [Object.keys(ORDER), imported[1] ?? imported[2]];
    return packages.indexOf(other) > packages.indexOf(name)
      ? `${other} is above ${name}`
      : undefined;
  }
  const target = join(dirname(path), specifier);
  if (!specifier.startsWith(".") || !target.endsWith(".ts")) return undefined;
  const [, other] = placeOf(target);
  return ORDER[name].indexOf(other) > ORDER[name].indexOf(place)
    ? `${other} is above ${place}`
    : undefined;
}

/** `path` is from the repository's root. */
export function faultsIn(path: string, text: string): string[] {
  const [name, place] = placeOf(path);
  if (!ORDER[name]?.includes(place)) return [`${path}: tools/order/order.ts has no place for it.`];
  if (path.endsWith("/src/internal.ts") && /^export \*/m.test(text))
    return [`${path}: list the names that the packages above need, in place of \`export *\`.`];
  return [...text.matchAll(SPECIFIERS)].flatMap(([, direct, lazy]) => {
    const fault = faultOf(path, direct ?? lazy);
    return fault ? `${path} imports "${direct ?? lazy}", but ${fault}.` : [];
  });
}
