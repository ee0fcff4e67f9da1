/** Holds what a file gives a layer or a function to what that declares. The rest is refused by name. */
import { invalid, unsupported } from "@tfn/core/internal";
import type { Tolerated } from "../layers/kind.ts";
import { type Schema, snakeCase } from "../layers/options.ts";
import { stringifyJson } from "./config.ts";

/** A call in a file. The names are in camelCase. */
export interface Arguments {
  readonly positional: readonly unknown[];
  readonly named: Schema;
}

/**
 * The part of `given` that is `honoured`. Every other key must be tolerated.
 *
 * @param subject Starts the message, such as `layer "dense" (Dense)`.
 */
export function honouredPart(
  subject: string,
  noun: "option" | "argument",
  given: Schema,
  honoured: readonly string[],
  { harmless = [], assumed = {} }: Tolerated = {},
): Record<string, unknown> {
  const part: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(given)) {
    if (honoured.includes(key)) part[key] = value;
    else if (value === undefined || harmless.includes(key)) continue;
    else if (!Object.hasOwn(assumed, key)) {
      unsupported(`${subject} has the ${noun} ${snakeCase(key)}, which tfn does not know.`);
    } else if (value !== null && !isSame(value, assumed[key])) {
      const wanted = stringifyJson(assumed[key]);
      unsupported(
        `${subject} has the ${noun} ${snakeCase(key)}, which tfn supports only as ${wanted}.`,
      );
    }
  }
  return part;
}

const isSame = (value: unknown, wanted: unknown): boolean =>
  Array.isArray(value) && Array.isArray(wanted)
    ? value.length === wanted.length && value.every((item, at) => isSame(item, wanted[at]))
    : value === wanted;

/** Gives positional arguments the names of their parameters, as Python does. */
export function bindArguments(
  subject: string,
  parameters: readonly string[],
  { positional, named }: Arguments,
): Record<string, unknown> {
  if (positional.length > parameters.length) {
    unsupported(
      `${subject} is given ${positional.length} arguments by position, but takes only ${parameters.map(snakeCase).join(", ")}.`,
    );
  }
  const bound = positional.map((value, at) => [parameters[at], value] as const);
  const twice = bound.find(([name]) => Object.hasOwn(named, name));
  if (twice) invalid(`${subject} is given ${snakeCase(twice[0])} twice.`);
  return { ...Object.fromEntries(bound), ...named };
}
