import { asAxisSize, isLess, sameSize, times } from "../sizes/arithmetic.ts";
import { exampleOf, sizeKey } from "../sizes/scope.ts";
import { invalid } from "../support/errors.ts";
import { DTYPES, type DType } from "./dtype.ts";

/** Sizes, outermost first. Only a traced tensor's shape can hold a free size, or -1 for an unknown one. */
export type Shape = readonly number[];
/** A shape with -1 for each unknown size, or null if even the rank is unknown. */
export type PartialShape = Shape | null;

export const MAX_RANK = 32;

/** A dtype and a shape, with what hot paths would otherwise recompute. Shared between tensors. */
export interface Spec {
  readonly dtype: DType;
  /** Empty when `ranked` is false. */
  readonly shape: Shape;
  readonly ranked: boolean;
  /** The number of elements, or -1 if it is not known. */
  readonly size: number;
  readonly byteLength: number;
  /** Equal for equal specs. */
  readonly key: string;
}

/** A program meets the same few shapes again and again, and making a spec costs more than finding it. */
const recentSpecs = new Array<Spec | undefined>(1024);

export function specOf(dtype: DType, shape: PartialShape): Spec {
  if (shape === null) return newSpec(dtype, shape);
  let hash: number = DTYPES[dtype].code;
  for (let axis = 0; axis < shape.length; axis++) {
    if (typeof shape[axis] !== "number") return newSpec(dtype, shape.map(asAxisSize));
    hash = Math.imul(hash ^ shape[axis], 0x9e3779b1);
  }
  const slot = hash >>> 22;
  const recent = recentSpecs[slot];
  if (recent?.dtype === dtype && sameShape(recent.shape, shape)) return recent;
  recentSpecs[slot] = newSpec(dtype, shape);
  return recentSpecs[slot];
}

function newSpec(dtype: DType, shape: PartialShape): Spec {
  const size = shape === null || shape.includes(-1) ? -1 : sizeOf(shape);
  return {
    dtype,
    shape: Object.freeze(shape ? [...shape] : []),
    ranked: shape !== null,
    size,
    byteLength: size === -1 ? 0 : times(size, DTYPES[dtype].bytes),
    key: `${dtype}[${shape?.map(sizeKey) ?? "*"}]`,
  };
}

export function sizeOf(shape: Shape): number {
  let size = 1;
  for (let axis = 0; axis < shape.length; axis++) size = times(size, shape[axis]);
  return size;
}

/** Row-major strides, in elements. */
export function stridesOf(shape: Shape): number[] {
  const strides = new Array<number>(shape.length);
  for (let axis = shape.length - 1, stride = 1; axis >= 0; axis--) {
    strides[axis] = stride;
    stride = times(stride, shape[axis]);
  }
  return strides;
}

export function sameShape(a: Shape, b: Shape): boolean {
  if (a.length !== b.length) return false;
  for (let axis = 0; axis < a.length; axis++) if (!sameSize(a[axis], b[axis])) return false;
  return true;
}

/** Whether some concrete shape matches both. */
export const compatibleShapes = (a: PartialShape, b: PartialShape): boolean =>
  a === null ||
  b === null ||
  (a.length === b.length &&
    a.every((size, axis) => size === -1 || b[axis] === -1 || sameSize(size, b[axis])));

export const formatShape = (shape: PartialShape): string =>
  shape === null
    ? "[...]"
    : `[${shape.map((size) => (size === -1 ? "?" : exampleOf(size))).join(", ")}]`;

/** Checks a concrete shape that came from a caller, a file or a tensor's values. */
export function checkShape(shape: Shape): Shape {
  const isSize = (size: number): boolean =>
    Number.isSafeInteger(exampleOf(size)) && !isLess(size, 0);
  if (!Array.isArray(shape) || !shape.every(isSize)) {
    const show = (size: unknown): string => (typeof size === "string" ? `"${size}"` : String(size));
    const given = Array.isArray(shape) ? `[${shape.map(show)}]` : show(shape);
    invalid(`a shape is a list of non-negative integers, but got ${given}.`);
  }
  if (shape.length > MAX_RANK) invalid(`rank ${shape.length} is over the limit of ${MAX_RANK}.`);
  // Zeros are left out because libtensorflow overflows on the other sizes regardless.
  if (!Number.isSafeInteger(exampleOf(sizeOf(shape.filter(Boolean))))) {
    invalid(`shape ${formatShape(shape)} has too many elements.`);
  }
  return shape;
}

/** An axis counted from the start, given one in [-rank, rank). */
export function normalizeAxis(axis: number, rank: number): number {
  if (!Number.isInteger(axis) || axis < -rank || axis >= rank) {
    invalid(`axis ${axis} is out of range for rank ${rank}.`);
  }
  return axis < 0 ? axis + rank : axis;
}

/** NumPy's broadcasting. Accepts unknown sizes. */
export function broadcastShapes(a: Shape, b: Shape): number[] {
  const rank = Math.max(a.length, b.length);
  return Array.from({ length: rank }, (_, axis) => {
    const left = a[axis - rank + a.length] ?? 1;
    const right = b[axis - rank + b.length] ?? 1;
    if (left === right || right === 1) return left;
    if (left === 1 || left === -1) return right;
    if (right === -1 || sameSize(left, right)) return left;
    return invalid(
      `${formatShape(a)} and ${formatShape(b)} cannot be broadcast together (${left} vs ${right}).`,
    );
  });
}

/** Strides that read a row-major `shape` as if it were broadcast to `target`. */
export function broadcastStrides(shape: Shape, target: Shape): number[] {
  const strides = stridesOf(shape);
  const offset = target.length - shape.length;
  return target.map((_, axis) =>
    axis < offset || shape[axis - offset] === 1 ? 0 : strides[axis - offset],
  );
}
