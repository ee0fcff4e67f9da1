/**
 * The one form in which a graph holds narrow numbers. It is plain arithmetic round a Cast, so every
 * engine runs it and every format can save it. The compiler recognises it, and keeps it narrow.
 */

import type { Attrs } from "../registry/op-def.ts";
import { DTYPES, type DType } from "../tensor/dtype.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";

/** What adds nodes to a graph whose values are of type `V`. */
export interface NodeWriter<V> {
  constant(value: HostTensor): V;
  one(op: string, inputs: readonly V[], attrs?: Attrs): V;
}

/** A level stands for (level - zeroPoint) * scale + offset. Each list has one number, or one for each channel. */
export interface Quantization {
  readonly scales: ArrayLike<number>;
  readonly zeroPoints?: ArrayLike<number> | undefined;
  /** TF.js's `min`. */
  readonly offsets?: ArrayLike<number> | undefined;
  /** How many axes follow that of the channels. By default, none. */
  readonly innerAxes?: number | undefined;
}

export interface Dequantization extends Quantization {
  /**
   * For 8-bit weights: a product or convolution with them may round its other operand to 8 bits too.
   * The mark is the Cast's `Truncate`, which otherwise means nothing for integers.
   */
  readonly quantizesActivations?: boolean | undefined;
}

export type LevelType = "int8" | "uint8" | "int16" | "uint16";

/** The dtypes of weights that stay narrow in memory. */
export const NARROW_TYPES: readonly DType[] = ["int8", "uint8", "int16", "uint16", "float16"];

/** Gives `x` itself where all the numbers are 0. */
function apply<V>(
  to: NodeWriter<V>,
  op: string,
  x: V,
  numbers: ArrayLike<number> = [],
  innerAxes = 0,
): V {
  // Plans share packed weights by the identity of the arrays that they come from.
  const data = numbers instanceof Float32Array ? numbers : Float32Array.from(numbers);
  if (op !== "Mul" && op !== "RealDiv" && data.every((number) => number === 0)) return x;
  const shape = data.length === 1 ? [] : [data.length, ...Array<number>(innerAxes).fill(1)];
  return to.one(op, [x, to.constant({ dtype: "float32", shape, data })]);
}

/** The float32 numbers that `levels` of any integer type stand for. Halves need no `quantization`. */
export function dequantize<V>(to: NodeWriter<V>, levels: V, quantization?: Dequantization): V {
  const Truncate = quantization?.quantizesActivations ?? false;
  const wide = to.one("Cast", [levels], { DstT: "float32", Truncate });
  if (!quantization) return wide;
  const { scales, zeroPoints, offsets, innerAxes } = quantization;
  const steps = apply(to, "Sub", wide, zeroPoints, innerAxes);
  return apply(to, "AddV2", apply(to, "Mul", steps, scales, innerAxes), offsets, innerAxes);
}

/** The nearest levels to float32 `x`: ties go to an even step, and what is out of range saturates. */
export function quantize<V>(
  to: NodeWriter<V>,
  x: V,
  dtype: LevelType,
  { scales, zeroPoints, innerAxes }: Omit<Quantization, "offsets">,
): V {
  const count = 2 ** (8 * DTYPES[dtype].bytes);
  const lowest = DTYPES[dtype].kind === "int" ? -count / 2 : 0;
  const bounds = [lowest, lowest + count - 1].map((bound) =>
    to.constant({ dtype: "float32", shape: [], data: Float32Array.of(bound) }),
  );
  const steps = to.one("Rint", [apply(to, "RealDiv", x, scales, innerAxes)]);
  const levels = apply(to, "AddV2", steps, zeroPoints, innerAxes);
  return to.one("Cast", [to.one("ClipByValue", [levels, ...bounds])], { DstT: dtype });
}
