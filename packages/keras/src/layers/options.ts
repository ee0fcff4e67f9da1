/** A layer's options: their defaults, their checks, and their types, from one declaration. */
import { checkOptions, invalid, refuseName } from "@tfn/core/internal";
import { DESCRIBED, type Role, roleOfClass } from "./described.ts";
import { type DataFormat, repeated } from "./math.ts";

/** An option that is checked or required. Any other default stands for an unchecked option. */
export class Field<Given, Parsed = Given, IsRequired extends boolean = false> {
  /** Never set: it only carries types. */
  declare readonly types: [Given, IsRequired];
  readonly parse: (value: unknown, name: string) => Parsed;

  constructor(parse: (value: unknown, name: string) => Parsed) {
    this.parse = parse;
  }
}

export type Schema = Readonly<Record<string, unknown>>;

export type ConfigOf<S> = {
  -readonly [K in keyof S]: S[K] extends { parse(...args: never): infer Parsed } ? Parsed : S[K];
};

type GivenOf<F> = F extends { types: [infer Given, boolean] } ? Given : F;
type IsRequired<F> = [F] extends [{ types: [unknown, true] }] ? true : false;

export type OptionsOf<S> = {
  readonly [K in keyof S as IsRequired<S[K]> extends true ? K : never]: GivenOf<S[K]>;
} & {
  readonly [K in keyof S as IsRequired<S[K]> extends true ? never : K]?: GivenOf<S[K]> | null;
};

export const snakeCase = (name: string): string =>
  name
    .replace(/(.)([A-Z][a-z]+)/g, "$1_$2")
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase();

export const camelCase = (name: string): string =>
  name.replace(/(?<=[^_])_([a-z\d])/g, (_, letter: string) => letter.toUpperCase());

export function refuseOption(name: string, wanted: string, value: unknown): never {
  const shown = Array.isArray(value) ? `[${value}]` : String(value);
  return invalid(`${name} must be ${wanted}, but is ${value == null ? "missing" : shown}.`);
}

export const required = <T>(): Field<T, T, true> =>
  new Field((value, name) => (value as T) ?? refuseOption(name, "given", value));

/** An option that is null unless given. */
export const optional = <T>(): T | null => null;

const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) > 0;

export function count(): Field<number, number, true>;
export function count(fallback: number): Field<number>;
export function count(fallback?: number): Field<number, number, boolean> {
  return new Field((given, name) => {
    const value = given ?? fallback;
    return isCount(value) ? value : refuseOption(name, "a positive integer", value);
  });
}

export function fraction(): Field<number, number, true>;
export function fraction(fallback: number): Field<number>;
export function fraction(fallback?: number): Field<number, number, boolean> {
  return new Field((given, name) => {
    const value = given ?? fallback;
    const isValid = typeof value === "number" && value >= 0 && value < 1;
    return isValid ? value : refuseOption(name, "at least 0 and less than 1", value);
  });
}

export type PerAxis = number | readonly number[];

/** A positive integer for each spatial axis, or one for them all. */
export function perAxis(rank: number): Field<PerAxis, number[], true>;
export function perAxis(rank: number, fallback: number): Field<PerAxis, number[]>;
export function perAxis(rank: number, fallback?: number): Field<PerAxis, number[], boolean> {
  return new Field((given, name) => {
    const value = given ?? fallback;
    const list: unknown[] = Array.isArray(value) ? [...value] : repeated(rank, value);
    if (list.length === rank && list.every(isCount)) return list;
    return refuseOption(name, `a positive integer, or a list of ${rank}`, value);
  });
}

/** One of some names, the first unless said otherwise. TF.js's camelCase spelling is accepted. */
export const oneOf = <const Name extends string>(...names: readonly Name[]): Field<Name> =>
  new Field((given, name) => {
    const value = snakeCase(String(given ?? names[0])) as Name;
    return names.includes(value) ? value : refuseOption(name, `one of ${names.join(", ")}`, given);
  });

/** For an option whose null means "none", and not "the default". */
export const orNone = <Given, Parsed>(
  field: Field<Given, Parsed>,
): Field<Given | null, Parsed | null> =>
  new Field((value, name) => (value === null ? null : field.parse(value, name)));

export const dataFormat: Field<DataFormat> = oneOf("channels_last", "channels_first");

export function parseOptions<S extends Schema>(schema: S, options: Schema): ConfigOf<S> {
  return Object.fromEntries(
    Object.entries(schema).map(([key, field]) => [
      key,
      field instanceof Field ? field.parse(options[key], key) : (options[key] ?? field),
    ]),
  ) as ConfigOf<S>;
}

/** An initialiser, regulariser or constraint as data, so that a config can hold it. */
export interface Described {
  readonly className: string;
  readonly config: Schema;
}

/** A table's key for a Keras class name, or for a function's name in either spelling. */
export function findName(table: object, name: string): string | undefined {
  const plain = (text: string): string => text.replaceAll("_", "").toLowerCase();
  return Object.keys(table).find((known) => plain(known) === plain(String(name)));
}

export const lookUp = <T>(kind: string, table: Readonly<Record<string, T>>, name: string): T =>
  table[findName(table, name) ?? refuseName(kind, name, Object.keys(table))];

/** Makes the function that users call to describe an initialiser, regulariser or constraint. */
export const describer =
  <Config extends object = Record<string, never>>(className: string) =>
  (config?: Partial<Config>): Described => {
    const role = roleOfClass(className);
    const known = role ? DESCRIBED[role][className].map((name) => [name, true]) : [];
    checkOptions(className, config as Schema | undefined, Object.fromEntries(known));
    return { className, config: { ...config } };
  };

/** A name, or a description that may have been written by hand, with its options checked. */
export function described(role: Role, given: string | Described): Described {
  if (typeof given === "string") return { className: given, config: {} };
  checkOptions(`A described ${role}`, given, { className: true, config: true });
  const className = findName(DESCRIBED[role], given.className);
  return className ? describer<Schema>(className)(given.config) : given;
}
