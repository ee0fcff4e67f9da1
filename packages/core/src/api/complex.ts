import type { TensorLike } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { unary } from "../ops/apply.ts";
import { type DType, isComplex } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { compose } from "./operands.ts";

const partDType = (dtype: DType): DType => (dtype === "complex128" ? "float64" : "float32");

export const complexPart = (name: string, x: Tensor): Tensor =>
  op(name, [x], { Tout: partDType(x.dtype) });

/**
 * Joins real and imaginary parts: float32 into complex64, and float64 into complex128.
 *
 * @example
 * tfn.imag(tfn.complex([1, 2], [3, 4])); // [3, 4]
 */
export const complex = (realPart: TensorLike, imaginaryPart: TensorLike): Tensor =>
  compose("complex", [realPart, imaginaryPart], (re, im) =>
    op("Complex", [re, im], { Tout: re.dtype === "float64" ? "complex128" : "complex64" }),
  );

/**
 * The real part.
 *
 * @example
 * tfn.real(tfn.complex(3, 4)); // 3
 */
export const real = (x: TensorLike): Tensor =>
  compose("real", [x], (z) => (isComplex(z.dtype) ? complexPart("Real", z) : z));

/**
 * The imaginary part, which is zero for a real tensor.
 *
 * @example
 * tfn.imag(tfn.complex(3, 4)); // 4
 */
export const imag = (x: TensorLike): Tensor =>
  compose("imag", [x], (z) =>
    isComplex(z.dtype) ? complexPart("Imag", z) : unary("ZerosLike", z),
  );

/**
 * The argument, in radians.
 *
 * @example
 * tfn.angle(tfn.complex(1, 1)); // 0.7854
 */
export const angle = (x: TensorLike): Tensor =>
  compose("angle", [x], (z) =>
    isComplex(z.dtype) ? complexPart("Angle", z) : op("Atan2", [0, z]),
  );

/**
 * The complex conjugate.
 *
 * @example
 * tfn.imag(tfn.conj(tfn.complex(3, 4))); // -4
 */
export const conj = (x: TensorLike): Tensor =>
  compose("conj", [x], (z) => (isComplex(z.dtype) ? unary("Conj", z) : z));
