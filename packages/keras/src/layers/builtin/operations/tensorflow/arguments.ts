/** What the tables of TensorFlow's functions share. */
import { Tensor, type Values } from "@tfn/core";
import { invalid, knownElements, op } from "@tfn/core/internal";
import { type Axes, range } from "../../../math.ts";
import { promote } from "../../../promote.ts";

/**
 * Takes Python's parameters in their order, less the harmless ones. Any that it leaves off its end
 * must have their defaults, so none of its own may be optional.
 */
export type TfFunction = (...parameters: never[]) => Tensor | Tensor[];
export type Functions = Readonly<Record<string, TfFunction>>;

/** What TensorFlow converts to a tensor: a list may hold both numbers and tensors. */
export type Convertible = Tensor | Values | readonly Convertible[];

/** Reads "function:Op", and gives each function what `make` makes of its op. */
export const byOp = (entries: string, make: (name: string) => TfFunction): Functions =>
  Object.fromEntries(
    entries.split(/\s+/).map((entry) => {
      const [name, opName] = entry.split(":");
      return [name, make(opName)];
    }),
  );

const holdsTensor = (value: unknown): boolean =>
  value instanceof Tensor || (Array.isArray(value) && value.some(holdsTensor));

/** Stacks a list that holds tensors. Plain values stay plain, to take the dtype that they meet. */
export const packed = (value: Convertible): Tensor | Values =>
  Array.isArray(value) && holdsTensor(value)
    ? op("Pack", [alike(...value)])
    : (value as Tensor | Values);

/** Tensors of one dtype. */
export const alike = (...values: Convertible[]): Tensor[] => promote(values.map(packed));

export const tensorOf = (value: Convertible): Tensor => alike(value)[0];

/** A number that decides which ops run. One that was written as a float arrives as a constant. */
export function numberOf(value: number | Tensor): number {
  if (!(value instanceof Tensor)) return value;
  return Number((knownElements(value) ?? invalid("needs a number, and not a tensor."))[0]);
}

/** With no axis, TensorFlow works on all of them. */
export const orAllAxes = (axis: Axes | null, x: Tensor): Axes => axis ?? range(0, x.rank);
