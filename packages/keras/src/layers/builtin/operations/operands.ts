/** What the tables of keras.ops functions share. */
import { add, cast, gather, reshape, Tensor, type Values, where } from "@tfn/core";
import { isFloat, normalizeAxis, op, reduce } from "@tfn/core/internal";
import * as math from "../../math.ts";
import { promote } from "../../promote.ts";

/** Takes the node's options, then its operands: tensors, lists of them, or plain values. */
export type Operation = (options: never, ...operands: never[]) => Tensor | Tensor[];
export type Operand = Tensor | Values;
export type Table = Record<string, Operation>;

/** Reads "KerasName:OpName", or one name that is both. */
export const table = (names: string, make: (name: string) => Operation): Table =>
  Object.fromEntries(
    names.split(/\s+/).map((entry) => {
      const [className, name = className] = entry.split(":");
      return [className, make(name)];
    }),
  );

export const asFloat = (x: Tensor): Tensor => (isFloat(x.dtype) ? x : cast(x, "float32"));
export const asTensor = (x: Operand): Tensor => promote([x])[0];
export const asIndices = (x: Operand): Tensor =>
  x instanceof Tensor && x.dtype === "int64" ? x : cast(asTensor(x), "int32");
export const asCountable = (x: Tensor): Tensor => (x.dtype === "bool" ? cast(x, "int32") : x);
export const same = (x: Tensor): Tensor => x;

export const mapping =
  (prepare: (x: Tensor) => Tensor) =>
  (name: string): Operation =>
  (_: unknown, ...operands: Operand[]) =>
    op(name, promote(operands).map(prepare));

export interface Along {
  readonly axis?: math.Axes | null;
  readonly keepdims?: boolean;
}
export type Axis = { readonly axis?: number | null };

export const axesOf = (x: Tensor, { axis }: Along): math.Axes => axis ?? math.range(0, x.rank);

export const reducing =
  (prepare: (x: Tensor) => Tensor) =>
  (name: string): Operation =>
  (options: Along, x: Tensor) =>
    reduce(name, prepare(x), axesOf(x, options), options.keepdims);

/** With no axis, NumPy works on the flattened array. */
export const alongOne = (x: Tensor, axis: number | null | undefined): [Tensor, number] =>
  axis == null ? [reshape(x, [-1]), 0] : [x, normalizeAxis(axis, x.rank)];

export function wrapped(indices: Operand, x: Tensor, axis: number): Tensor {
  const given = asIndices(indices);
  const size = cast(gather(op("Shape", [x]), axis), given.dtype);
  return where(op("Less", [given, 0]), add(given, size), given);
}

/** One number for every spatial axis of a batch, or one for each. */
export const perSpatialAxis = (given: math.Axes, { rank }: Tensor): readonly number[] =>
  typeof given === "number" ? math.repeated(rank - 2, given) : given;

export type Formatted = { readonly dataFormat?: math.DataFormat | null };

export const formatOf = ({ dataFormat }: Formatted): math.DataFormat =>
  dataFormat ?? "channels_last";
