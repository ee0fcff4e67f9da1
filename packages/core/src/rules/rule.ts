import type { Attrs, OpDef } from "../registry/op-def.ts";
import { isFree, unlessSettled } from "../sizes/scope.ts";
import { invalid } from "../support/errors.ts";
import { type DType, isHalf } from "../tensor/dtype.ts";
import { widenHalves } from "../tensor/half.ts";
import type { HostData, TypedArray } from "../tensor/host-tensor.ts";
import { formatShape, type PartialShape, type Shape, type Spec } from "../tensor/shape.ts";

/** An input as a rule sees it. */
export interface Operand {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly size: number;
  /** The elements, for the inputs that the rule lists in `values`. */
  readonly host?: HostData | undefined;
}

/** One shape for each output, with -1 for a size that depends on the data. Dtypes come from the registry. */
export interface Inferred {
  readonly shapes: readonly PartialShape[];
}

export interface RuleOptions {
  /**
   * The inputs whose elements decide the shapes or geometry: axes, sizes, paddings. A negative
   * index counts from the end. A plan is made for each distinct value, so list no others.
   */
  readonly values?: readonly number[] | ((attrs: Attrs) => readonly number[]);
  /** The rule copes with sizes of -1. Otherwise a traced input with one gives an unknown rank. */
  readonly partial?: boolean;
}

/** Checks an op's inputs, and works out its output shapes and whatever else kernels need. */
export interface Rule<Geometry extends Inferred = Inferred> extends RuleOptions {
  readonly infer: (inputs: readonly Operand[], attrs: never) => Geometry;
}

export type Rules = Readonly<Record<string, Rule>>;
export type GeometryOf<R> = R extends Rule<infer Geometry> ? Geometry : never;

/** Annotate `attrs` with the attributes that the rule reads. The dispatcher has checked their kinds. */
export const rule = <Geometry extends Inferred>(
  infer: (inputs: readonly Operand[], attrs: never) => Geometry,
  options: RuleOptions = {},
): Rule<Geometry> => ({ ...options, infer });

/** One use of an op, checked against its definition and its rule. */
export interface Call<Geometry = unknown, A = Attrs> {
  readonly op: string;
  readonly def: OpDef;
  /** Complete: inferred and default attributes are filled in. */
  readonly attrs: A;
  readonly inputs: readonly Operand[];
  /** Unranked if the op has no rule. */
  readonly outputs: readonly Spec[];
  /** What the rule returned. */
  readonly geometry: Geometry;
}

/** The elements of an input that the rule lists in `values`. */
export function numbersOf({ dtype, host }: Pick<Operand, "dtype" | "host">): number[] {
  // Free sizes stand in a plain array.
  if (Array.isArray(host) && host.some(isFree))
    return (host as unknown as number[]).map(unlessSettled);
  const data = isHalf(dtype) ? widenHalves(dtype, host as Uint16Array) : (host as TypedArray);
  const numbers = new Array<number>(data.length);
  for (let index = 0; index < data.length; index++) numbers[index] = Number(data[index]);
  return numbers;
}

/** Requires a rank from `least` to `most`, and returns the shape. */
export function checkRank(
  name: string,
  { shape }: Pick<Operand, "shape">,
  least: number,
  most: number = least,
): Shape {
  if (shape.length >= least && shape.length <= most) return shape;
  const range = most === Infinity ? " or more" : ` to ${most}`;
  const wanted = least === most ? `${least}` : `${least}${range}`;
  return invalid(`${name} must have rank ${wanted}, but has shape ${formatShape(shape)}.`);
}

export function scalarOf(name: string, operand: Operand): number {
  checkRank(name, operand, 0);
  return numbersOf(operand)[0];
}

export function vectorOf(name: string, operand: Operand, length?: number): number[] {
  checkRank(name, operand, 1);
  if (length !== undefined && operand.size !== length) {
    invalid(`${name} must have ${length} elements, but has ${operand.size}.`);
  }
  return numbersOf(operand);
}

export function valueInputsOf(rule: Rule | undefined, attrs: Attrs, inputCount: number): number[] {
  const values = typeof rule?.values === "function" ? rule.values(attrs) : (rule?.values ?? []);
  return values.map((index) => (index < 0 ? index + inputCount : index));
}

/** The same entry under several op names. */
export const forOps = <T>(ops: string, entry: T): Record<string, T> =>
  Object.fromEntries(
    ops
      .split(/\s+/)
      .filter(Boolean)
      .map((op) => [op, entry]),
  );

/** Joins the families' tables. */
export function opTable<T>(
  ...families: readonly Readonly<Record<string, T>>[]
): ReadonlyMap<string, T> {
  return new Map(families.flatMap((family) => Object.entries(family)));
}
