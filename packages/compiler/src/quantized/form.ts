/** Finds activations in the form that core's `quantize` and `dequantize` write. */

import { hostTensor, plainKey, sameShape } from "@tfn/core/internal";
import {
  type BufferType,
  type Builder,
  type FusedOp,
  fusedProducerOf,
  type Instruction,
  producerOf,
  type Value,
} from "../ir/ir.ts";
import { numberOf } from "../ir/values.ts";
import { DEQUANTIZE, FLIP, type Grid, HIGHEST_LEVEL, QUANTIZE, SIGN_SHIFT } from "./ops.ts";

export const isBytes = ({ dtype }: BufferType): boolean => dtype === "int8" || dtype === "uint8";
export const shiftOf = ({ dtype }: BufferType): number => (dtype === "int8" ? SIGN_SHIFT : 0);
export const asLevels = ({ shape }: BufferType): BufferType => ({ dtype: "uint8", shape });

/** The results of a fused op on `x` alone, which is built only if no other reader has done so. */
export function once<Geometry>(
  build: Builder,
  op: FusedOp<Geometry>,
  x: Value,
  geometry: Geometry,
  outputs: readonly BufferType[],
): readonly Value[] {
  const twin = x.users.find(
    (user) => user.op === op.name && plainKey(user.geometry) === plainKey(geometry),
  );
  return twin?.outputs ?? build.fused(op, [x], geometry, outputs);
}

/** The same levels in the other of the two dtypes. */
export function flip(build: Builder, x: Value): Value {
  const dtype = x.dtype === "int8" ? "uint8" : "int8";
  const level = numberOf(x) + shiftOf(x) - shiftOf({ dtype, shape: [] });
  if (!Number.isNaN(level)) return build.literal(hostTensor([level], x.shape, dtype));
  return (
    fusedProducerOf(x, FLIP)?.inputs[0] ?? once(build, FLIP, x, {}, [{ dtype, shape: x.shape }])[0]
  );
}

export const unsigned = (build: Builder, x: Value): Value =>
  x.dtype === "int8" ? flip(build, x) : x;

/** Undefined unless the kernels can use it: 0 must be a level. */
export function gridOf(scale: number, zero: number): Grid | undefined {
  const isLevel = Number.isInteger(zero) && zero >= 0 && zero <= HIGHEST_LEVEL;
  return isLevel && scale > 2 ** -60 && scale < 2 ** 60 ? { scale, zero } : undefined;
}

/** `value` as an operand and a number, if `op` made it of those. Otherwise itself and `neutral`. */
function undo(value: Value, op: string, neutral: number): [Value, number] {
  const inputs = producerOf(value, op)?.inputs;
  return inputs && sameShape(inputs[0].shape, value.shape)
    ? [inputs[0], numberOf(inputs[1])]
    : [value, neutral];
}

export function asDequantized({ outputs: [y] }: Instruction, build: Builder): Value | undefined {
  const [steps, scale] = undo(y, "Mul", Number.NaN);
  const [wide, zero] = undo(steps, "Sub", 0);
  const levels = producerOf(wide, "Cast")?.inputs[0];
  const grid = levels && isBytes(levels) && gridOf(scale, zero + shiftOf(levels));
  if (!grid || y.dtype !== "float32") return undefined;
  return build.fused(DEQUANTIZE, [unsigned(build, levels)], grid, [y])[0];
}

export function asQuantized(
  { inputs, outputs: [y] }: Instruction,
  build: Builder,
): Value | undefined {
  const [levels, low, high] = producerOf(inputs[0], "ClipByValue")?.inputs ?? [];
  if (!levels || !isBytes(y) || levels.dtype !== "float32") return undefined;
  const shift = shiftOf(y);
  if (numberOf(low) !== -shift || numberOf(high) !== HIGHEST_LEVEL - shift) return undefined;
  const [steps, zero] = undo(levels, "AddV2", 0);
  const scaled = producerOf(steps, "Rint")?.inputs[0];
  if (!scaled) return undefined;
  const [x, scale] = undo(scaled, "RealDiv", Number.NaN);
  const grid = gridOf(scale, zero + shift);
  if (!grid) return undefined;
  const [result] = build.fused(QUANTIZE, [x], grid, [asLevels(y)]);
  return shift > 0 ? flip(build, result) : result;
}
