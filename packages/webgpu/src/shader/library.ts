/** The WGSL functions that shaders share. A module gets only those that it names. */

import { COMPLEX_FUNCTIONS } from "./complex.ts";
import { FLOAT_FUNCTIONS } from "./floats.ts";
import { INTEGER_FUNCTIONS } from "./integers.ts";
import { TRANSCENDENTAL_FUNCTIONS } from "./transcendental.ts";

/** Each begins with `fn` at the start of a line. */
const FUNCTIONS = new Map(
  [FLOAT_FUNCTIONS, COMPLEX_FUNCTIONS, INTEGER_FUNCTIONS, TRANSCENDENTAL_FUNCTIONS]
    .flatMap((text) => text.split(/^fn /m).slice(1))
    .map((text) => [text.slice(0, text.indexOf("(")), `fn ${text.replace(/^\/\/.*/gm, "")}`]),
);

export const isInLibrary = (name: string): boolean => FUNCTIONS.has(name);

export function withLibrary(source: string): string {
  const parts = new Set([source]);
  for (const part of parts) {
    for (const [, name] of part.matchAll(/(\w+)\(/g)) {
      const definition = FUNCTIONS.get(name);
      if (definition) parts.add(definition);
    }
  }
  return [...parts].join("\n");
}
