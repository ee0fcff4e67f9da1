/**
 * Fourier transforms of any length, along the last axes.
 *
 * @module
 */

import type { TensorLike } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { checkRank } from "../rules/rule.ts";
import { isLess, larger, minus, plus, quotient, times } from "../sizes/arithmetic.ts";
import { isComplex } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { compose } from "./operands.ts";

function asComplex(x: Tensor): Tensor {
  if (isComplex(x.dtype)) return x;
  return op("Cast", [x], { DstT: x.dtype === "float64" ? "complex128" : "complex64" });
}

const transform = (name: string, x: TensorLike): Tensor =>
  compose(name, [x], (input) => op(name, [asComplex(input)]));

const lastSize = (x: Tensor): number => checkRank("the input", x, 1, Infinity)[x.rank - 1];

function padLast(x: Tensor, size: number): Tensor {
  const missing = minus(size, lastSize(x));
  return isLess(0, missing) ? op("Pad", [x, x.shape.map(() => [0, 0]).with(-1, [0, missing])]) : x;
}

/**
 * The discrete Fourier transform. A real input is taken as complex.
 *
 * @example
 * tfn.fft(tfn.complex([1, 2, 3], [0, 0, 0]));
 */
export function fft(x: TensorLike): Tensor {
  return transform("FFT", x);
}

/**
 * Undoes `fft`.
 *
 * @example
 * tfn.ifft(tfn.fft([1, 2, 3]));
 */
export function ifft(x: TensorLike): Tensor {
  return transform("IFFT", x);
}

/**
 * The transform over the last two axes.
 *
 * @example
 * tfn.fft2d([[1, 2], [3, 4]]);
 */
export function fft2d(x: TensorLike): Tensor {
  return transform("FFT2D", x);
}

/**
 * Undoes `fft2d`.
 *
 * @example
 * tfn.ifft2d(tfn.fft2d([[1, 2], [3, 4]]));
 */
export function ifft2d(x: TensorLike): Tensor {
  return transform("IFFT2D", x);
}

/**
 * The first `fftLength / 2 + 1` bins of a real signal, which is cut or padded to `fftLength`.
 *
 * @example
 * tfn.rfft([1, 2, 3, 4]); // complex64 [3]
 */
export function rfft(x: TensorLike, fftLength?: number): Tensor {
  return compose("rfft", [x], (signal) => {
    const length = fftLength ?? lastSize(signal);
    const Tcomplex = signal.dtype === "float64" ? "complex128" : "complex64";
    return op("RFFT", [padLast(signal, length), [length]], { Tcomplex });
  });
}

/**
 * Undoes `rfft`. An odd length must be given, since the bins do not tell it.
 *
 * @example
 * tfn.irfft(tfn.rfft([1, 2, 3]), 3);
 */
export function irfft(x: TensorLike, fftLength?: number): Tensor {
  return compose("irfft", [x], (given) => {
    const bins = asComplex(given);
    const length = fftLength ?? larger(1, times(2, minus(lastSize(bins), 1)));
    const Treal = bins.dtype === "complex128" ? "float64" : "float32";
    return op("IRFFT", [padLast(bins, plus(quotient(length, 2), 1)), [length]], { Treal });
  });
}
