/** Discrete Fourier transforms, computed in float64 whatever the data's precision. */
import { defineCommand } from "./schema.ts";

export const FOURIER_MAX_RADIX = 31;

/**
 * `size` is `length` if that has no prime factor over the largest radix. Otherwise it is a power of
 * two of at least 2 * length - 1, and the transform is a convolution (Bluestein's method).
 */
export const FOURIER_PLAN = { length: "i32", size: "i32" } as const;

/** `table` has room for `size` complex128 numbers, or four times that for a convolution. */
export const FOURIER_TABLE = defineCommand("FourierTable", { ...FOURIER_PLAN, table: "out" });

/**
 * Transforms the middle axis of [outer, inLength, inner], cut or padded to `length`, and keeps
 * `outLength` results. `scratch` has room for 2 * size complex128 numbers for each slot.
 */
export const FOURIER = defineCommand("Fourier", {
  ...FOURIER_PLAN,
  table: "in",
  x: "in",
  y: "out",
  scratch: "out",
  slots: "i32",
  outer: "i32",
  inner: "i32",
  inLength: "i32",
  outLength: "i32",
  fromDtype: "dtype",
  toDtype: "dtype",
  isInverse: "i32",
});
