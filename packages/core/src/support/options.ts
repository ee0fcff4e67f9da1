/** Refusing the options and names that are not known, with the nearest one that is. */
import leven from "leven";
import { invalid } from "./errors.ts";

/**
 * An object that has every option as a key, whatever its values: `true`, or the defaults. The
 * compiler refuses a literal with a name too few or too many, so it cannot drift from `Options`.
 */
export type OptionNames<Options> = { readonly [Name in keyof Required<Options> & string]: unknown };

/** Case and underscores are the commonest slips, so they count for nothing. */
const plain = (name: string): string => name.replaceAll("_", "").toLowerCase();

/** The name that was probably meant, if any is near enough. */
export function nearestName(name: string, known: Iterable<string>): string | undefined {
  const given = plain(name);
  let nearest: string | undefined;
  // Two edits mend swapped letters, and a long name may be further off.
  let limit = Math.min(given.length - 1, Math.max(2, given.length / 3));
  for (const candidate of known) {
    const distance = leven(given, plain(candidate));
    if (distance > limit) continue;
    nearest = candidate;
    limit = distance - 1;
  }
  return nearest;
}

/** ` Did you mean "threads"?`, to follow a sentence, or nothing if no name is near. */
export function didYouMean(name: string, known: Iterable<string>): string {
  const nearest = nearestName(name, known);
  return nearest === undefined ? "" : ` Did you mean "${nearest}"?`;
}

/** Throws for a name that is none of those `known`. `kind` is what they name, such as "loss". */
export function refuseName(kind: string, name: unknown, known: Iterable<string>): never {
  const names = [...known];
  const hint = didYouMean(String(name), names);
  return invalid(`there is no ${kind} "${String(name)}".${hint} Known: ${names.join(", ")}.`);
}

const classOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

function refuseNonOptions(owner: string, given: unknown, known: object): never {
  const text = typeof given === "string" ? JSON.stringify(given) : undefined;
  const found =
    Object(given) === given ? `an instance of ${classOf(given)}` : (text ?? String(given));
  const names = Object.keys(known).join(", ");
  const wanted = names ? `an object of options, { ${names} }` : "no options";
  return invalid(`${owner} takes ${wanted}, but got ${found}.`);
}

function refuseOption(owner: string, name: string, known: object): never {
  const names = Object.keys(known);
  const list = names.length > 0 ? `Its options: ${names.join(", ")}.` : "It takes none.";
  return invalid(`${owner} has no option "${name}".${didYouMean(name, names)} ${list}`);
}

/** For a function that has no options, where users expect some. */
export function checkNoOptions(owner: string, extra: readonly unknown[]): void {
  for (const given of extra) checkOptions(owner, given as object, {});
}

/**
 * Returns `given`, unless it has a key that `known` lacks, or is neither an object of options nor
 * undefined. An option that is ignored would silently compute something else.
 */
export function checkOptions<Given extends object | undefined>(
  owner: string,
  given: Given,
  known: NoInfer<OptionNames<NonNullable<Given>>>,
): Given {
  if (given === undefined) return given;
  // Literals pass the first test, which is quick. Arrays, promises and signals pass neither.
  const isOptions = given?.constructor === Object || classOf(given) === "Object";
  if (!isOptions) refuseNonOptions(owner, given, known);
  for (const name in given) {
    if (!Object.hasOwn(known, name)) refuseOption(owner, name, known);
  }
  return given;
}
