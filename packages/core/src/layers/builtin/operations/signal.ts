/** The transforms of keras.ops, whose complex numbers are pairs of tensors, and its linear algebra. */
import { complex, imag, real } from "../../../api/complex.ts";
import { tensor } from "../../../create.ts";
import { executeOp, op } from "../../../execute-op.ts";
import type { Tensor } from "../../../tensor.ts";
import * as math from "../../math.ts";
import { promote } from "../../promote.ts";
import { minus, plus, positions, quotient, sizesOf } from "../../sizes.ts";
import { asTensor, mapping, type Operand, same, type Table, table } from "./operands.ts";

const parts = (z: Tensor): Tensor[] => [real(z), imag(z)];

function frames(x: Tensor, length: number, stride: number): Tensor {
  const count = plus(quotient(minus(sizesOf(x)[x.rank - 1], length), stride), 1);
  const starts = math.expandDims(math.mul(positions(count), stride), 1);
  return math.gather(x, math.add(starts, positions(length)), x.rank - 1);
}

/** Adds zeros to a last axis that is shorter than `length`. */
function lengthened(x: Tensor, length: number): Tensor {
  const missing = length - x.shape[x.rank - 1];
  return missing > 0 ? op("Pad", [x, [...math.repeated(x.rank - 1, [0, 0]), [0, missing]]]) : x;
}

function realTransform(x: Tensor, length: number): Tensor[] {
  const Tcomplex = x.dtype === "float64" ? "complex128" : "complex64";
  return parts(op("RFFT", [lengthened(x, length), [length]], { Tcomplex }));
}

interface Framing {
  readonly sequenceLength: number;
  readonly sequenceStride: number;
  readonly fftLength: number;
  readonly window?: string | number[] | null;
  readonly center?: boolean;
}

function stft(
  { sequenceLength: length, sequenceStride, fftLength, window = "hann", center = true }: Framing,
  x: Tensor,
): Tensor[] {
  const margins = [...math.repeated(x.rank - 1, [0, 0]), math.repeated(2, fftLength >> 1)];
  const padded = center ? op("MirrorPad", [x, margins], { mode: "REFLECT" }) : x;
  const all = frames(padded, fftLength, sequenceStride);
  if (window === null) return realTransform(all, fftLength);
  const level = window === "hann" ? 0.5 : 0.54;
  // TensorFlow's periodic window of an odd length is the symmetric one.
  const period = length - (length % 2) || 1;
  const weights = Array.isArray(window)
    ? window
    : math
        .range(0, length)
        .map((at) => level - (1 - level) * Math.cos((2 * Math.PI * at) / period));
  const before = (fftLength - length) >> 1;
  const spread = math.range(0, fftLength).map((at) => weights[at - before] ?? 0);
  return realTransform(math.mul(all, tensor(spread, null, x.dtype)), fftLength);
}

type Sized = { fftLength?: number | null };

const swapped = (x: Tensor): Tensor => math.moveAxis(x, -1, -2);

/** A right-hand side may be a vector. */
const solving =
  (name: string) =>
  ({ lower = false }: { lower?: boolean }, ...operands: Operand[]): Tensor => {
    const [a, b] = promote(operands);
    const solve = (rhs: Tensor): Tensor =>
      op(name, [a, rhs], name === "MatrixSolve" ? {} : { lower });
    return b.rank === a.rank - 1 ? math.squeeze(solve(math.expandDims(b, -1)), -1) : solve(b);
  };

export const SIGNAL_OPERATIONS: Readonly<Table> = {
  ...table(
    "FFT FFT2:FFT2D IFFT2:IFFT2D",
    (name) =>
      (_: unknown, [re, im]: Operand[]) =>
        parts(op(name, [complex(asTensor(re), asTensor(im))])),
  ),
  RFFT: ({ fftLength }: Sized, x: Tensor) => realTransform(x, fftLength ?? x.shape[x.rank - 1]),
  IRFFT({ fftLength }: Sized, [re, im]: Tensor[]): Tensor {
    const length = fftLength ?? 2 * (re.shape[re.rank - 1] - 1);
    return op("IRFFT", [lengthened(complex(re, im), (length >> 1) + 1), [length]], {
      Treal: re.dtype,
    });
  },
  STFT: stft,
  ExtractSequences: ({ sequenceLength, sequenceStride }: Framing, x: Tensor) =>
    frames(x, sequenceLength, sequenceStride),
  ...table("Det:MatrixDeterminant Inv:MatrixInverse", mapping(same)),
  ...table("Solve:MatrixSolve SolveTriangular:MatrixTriangularSolve", solving),
  Logdet: (_: unknown, x: Tensor) => executeOp("LogMatrixDeterminant", [x])[1],
  Cholesky({ upper }: { upper?: boolean }, x: Tensor): Tensor {
    const lower = op("Cholesky", [x]);
    return upper ? swapped(lower) : lower;
  },
  Eigh: (_: unknown, x: Tensor) => executeOp("SelfAdjointEigV2", [x]),
  Qr: ({ mode }: { mode?: string }, x: Tensor) =>
    executeOp("Qr", [x], { full_matrices: mode === "complete" }),
  SVD({ fullMatrices = true, computeUv = true }: Record<string, boolean>, x: Tensor): Tensor[] {
    const [s, u, v] = executeOp("Svd", [x], { full_matrices: fullMatrices, compute_uv: computeUv });
    return computeUv ? [u, s, swapped(v)] : [s];
  },
};
