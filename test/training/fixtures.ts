import { readFileSync } from "node:fs";
import { expect } from "vitest";

export const fixture = (name) => new URL(`../fixtures/training/${name}`, import.meta.url);

export const readFixture = (name) => JSON.parse(readFileSync(fixture(name), "utf8"));

/** Keras's options as tfn spells them. */
export const camelCased = (options) =>
  Object.fromEntries(
    Object.entries(options).map(([key, value]) => [
      key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
      value,
    ]),
  );

/** Matches a nesting of numbers to four digits of the largest among them. */
export function nearInScale(expected) {
  const largest = Math.max(...[expected].flat(Infinity).map(Math.abs), 1e-37);
  const within = (value) =>
    Array.isArray(value) ? value.map(within) : expect.closeTo(value, 4 - Math.log10(largest));
  return within(expected);
}
