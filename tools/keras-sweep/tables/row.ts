/** How the tables describe a layer. Every value is a Python expression. */
import type { Version } from "../case.ts";

export type Arguments = Readonly<Record<string, string>>;

/** How a layer is made and called. A variant's parts replace its row's; arguments are merged. */
export interface Usage {
  /** The arguments that come first in the call. */
  readonly inputs?: string;
  /** The constructor's arguments. */
  readonly with?: Arguments;
  /** The call's further arguments. */
  readonly calledWith?: Arguments;
  /** A statement to run before the call. */
  readonly prepare?: string;
  /** What is called, if that is not `layer` itself. */
  readonly callee?: string;
  /** No layer is put behind it, since none could take its output or its mask. */
  readonly isLast?: boolean;
}

/** A value for a parameter, with whatever else it takes for that value to matter. */
export type Variant = string | (Usage & { readonly value: string; readonly only?: Version });

/** A parameter's values, or why it can have none. */
export type Values = Readonly<Record<string, readonly Variant[] | { readonly none: string }>>;

export interface Row extends Usage {
  readonly inputs: string;
  /** For the constructor's parameters, in place of those in options.ts. */
  readonly options?: Values;
  /** For the call's parameters, in place of those in options.ts. */
  readonly call?: Values;
  /** Options that the constructor takes out of `**kwargs`, so that no signature shows them. */
  readonly hidden?: Readonly<Record<string, readonly Variant[]>>;
  /** Further cases, by what they try. */
  readonly uses?: Readonly<Record<string, Usage & { readonly only?: Version }>>;
}

/** A class of which no file can be made, and why. */
export interface Unsaved {
  readonly unsaved: string;
}

export type Rows = Readonly<Record<string, Row | Unsaved>>;

export type Rank = 1 | 2 | 3;

/** The rows of a layer's 1-D, 2-D and 3-D forms. "#" in the name stands for the rank. */
export const ranked = (name: string, rowOf: (rank: Rank) => Row): Rows =>
  Object.fromEntries(
    ([1, 2, 3] as const).map((rank) => [name.replace("#", `${rank}`), rowOf(rank)]),
  );

export const alike = (names: string, row: Row | Unsaved): Rows =>
  Object.fromEntries(names.split(" ").map((name) => [name, row]));

export const quoted = (words: string): string[] => words.split(" ").map((word) => `"${word}"`);

export const only = (version: Version, ...values: string[]): Variant[] =>
  values.map((value) => ({ value, only: version }));

/** The same usage for several values. */
export const each = (values: readonly string[], usage: Usage): Variant[] =>
  values.map((value) => ({ value, ...usage }));

/** No two sizes of an input are equal, so that no mix-up of axes can hide. The batch is 3. */
export const SEQUENCE = "features(4, 5)";
export const SPATIAL = { 1: "features(7, 4)", 2: "features(6, 5, 4)", 3: "features(4, 5, 6, 2)" };

/** The first `rank` of some values, as a tuple. */
export const tuple = (rank: number, ...values: (number | string)[]): string =>
  `(${values.slice(0, rank).join(", ")},)`;
