/** The pieces that the table of guards is made from. */

import type { Tensor } from "@tfn/core";
import {
  type Call,
  formatShape,
  groupByArg,
  invalid,
  numbersIn,
  type Operand,
} from "@tfn/core/internal";

export type DataCheck = (inputs: readonly Tensor[]) => void;

/** Runs once for each set of attributes and shapes. What it returns runs before every call. */
export type Guard = (call: Call) => DataCheck | undefined;

/** Where the tensors of the inputs that match `names` are among the flat ones. */
export function placesOf({ def, attrs, inputs }: Call, names: string): [string, number][] {
  const pattern = new RegExp(`^(${names})$`);
  return groupByArg(def.inputs, attrs, [...inputs.keys()]).flatMap((places, index) => {
    const { name } = def.inputs[index];
    return pattern.test(name) ? places.map((place): [string, number] => [name, place]) : [];
  });
}

export const placeOf = (call: Call, names: string): number => placesOf(call, names)[0][1];

/** A guard that needs no data. */
export const holds =
  (requirement: string, test: (inputs: readonly Operand[], attrs: never) => boolean): Guard =>
  ({ inputs, attrs }) =>
    test(inputs, attrs as never) ? undefined : invalid(`${requirement}.`);

/**
 * Checks shapes against a signature such as "x[n,c] wci|wcf[c] k[]". A letter is one size
 * throughout, `_` is any size, `+` is any but zero, and a last `*` is any further axes.
 */
export const shapes =
  (signature: string): Guard =>
  (call) => {
    const sizes = new Map<string, number>();
    for (const [, names, list] of signature.matchAll(/(\S+?)\[(.*?)\]/g)) {
      const axes = list ? list.split(",") : [];
      const isOpen = axes.at(-1) === "*";
      const rank = axes.length - Number(isOpen);
      for (const [name, place] of placesOf(call, names)) {
        const { shape } = call.inputs[place];
        const wanted = axes.map((axis) => sizes.get(axis) ?? axis);
        const fits = (axis: string, at: number): boolean => {
          if (/[a-z]/.test(axis) && !sizes.has(axis)) sizes.set(axis, shape[at]);
          if (axis === "+") return shape[at] > 0;
          return axis === "_" || axis === "*" || shape[at] === (sizes.get(axis) ?? Number(axis));
        };
        if ((isOpen ? shape.length >= rank : shape.length === rank) && axes.every(fits)) continue;
        const shown = `${wanted.join(", ")}`.replaceAll("_", "?").replaceAll("+", "1 or more");
        invalid(
          `${name} must have shape [${shown.replace("*", "...")}], but has ${formatShape(shape)}.`,
        );
      }
    }
    return undefined;
  };

export function checkWithin(
  name: string,
  values: readonly unknown[],
  least: number,
  most: number,
): void {
  const wrong = values.find((value) => !(Number(value) >= least && Number(value) <= most));
  if (wrong !== undefined) invalid(`${name} holds ${wrong}, but must be from ${least} to ${most}.`);
}

/** Bounds the attributes, and the elements of the inputs, that match `names`. NaN is outside. */
export const within =
  (names: string, least: number, most: number): Guard =>
  (call) => {
    for (const [name, value] of Object.entries(call.attrs)) {
      if (new RegExp(`^(${names})$`).test(name)) checkWithin(name, [value].flat(), least, most);
    }
    const places = placesOf(call, names);
    if (places.length === 0) return undefined;
    return (inputs) => {
      for (const [name, place] of places) checkWithin(name, numbersIn(inputs[place]), least, most);
    };
  };

/** Every row of each `<prefix>indices` lies inside `<prefix>shape`. */
export const sparse =
  (indicesName: string, shapeName: string): Guard =>
  (call) => {
    shapes(`${indicesName}[_,r] ${shapeName}[r]`)(call);
    const [indices, shape] = [placeOf(call, indicesName), placeOf(call, shapeName)];
    return (inputs) => {
      const sizes = numbersIn(inputs[shape]);
      checkWithin(shapeName, sizes, 0, Number.MAX_SAFE_INTEGER);
      const isInside = (index: number, at: number): boolean =>
        index >= 0 && index < sizes[at % sizes.length];
      if (!numbersIn(inputs[indices]).every(isInside)) {
        invalid(`${indicesName} has an index outside the shape ${formatShape(sizes)}.`);
      }
    };
  };
