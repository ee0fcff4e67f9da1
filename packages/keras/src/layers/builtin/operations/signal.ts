/** Complex numbers, and the transforms of keras.ops, which take them as pairs of tensors. */

import {
  add,
  angle,
  complex,
  conj,
  expandDims,
  gather,
  imag,
  mul,
  real,
  type Tensor,
} from "@tfn/core";
import { larger, minus, op, plus, quotient, times } from "@tfn/core/internal";
import * as math from "../../math.ts";
import { positions } from "../../math.ts";
import { promote } from "../../promote.ts";
import { asFloat, type Operand, type Table, table } from "./operands.ts";

const partsOf = (z: Tensor): Tensor[] => [real(z), imag(z)];

export const pairOf = (parts: Operand[]): Tensor =>
  complex(...(promote(parts) as [Tensor, Tensor]));

/** For each of `count` frames, the places of its elements. */
const framePlaces = (count: number, length: number, stride: number): Tensor =>
  add(expandDims(mul(positions(count), stride), 1), positions(length));

export function frames(x: Tensor, length: number, stride: number, axis = x.rank - 1): Tensor {
  const count = larger(plus(quotient(minus(x.shape[axis], length), stride), 1), 0);
  return gather(x, framePlaces(count, length, stride), axis);
}

/** Replaces the last two axes by one of `size` totals. `places` says to which each element adds. */
export function addAt(x: Tensor, places: Tensor, size: number): Tensor {
  const leading = math.inAxisOrder(x, [x.rank - 2, x.rank - 1, ...math.range(0, x.rank - 2)]);
  const totals = op("UnsortedSegmentSum", [leading, places, size]);
  return math.moveAxis(totals, 0, -1);
}

export function overlapAndAdd(x: Tensor, stride: number): Tensor {
  const [count, length] = x.shape.slice(-2);
  return addAt(x, framePlaces(count, length, stride), plus(times(minus(count, 1), stride), length));
}

/** Cuts an axis, or adds zeros to it. */
export function withLength(x: Tensor, length: number, axis = -1): Tensor {
  const missing = length - (x.shape.at(axis) as number);
  if (missing < 0) return math.sliceAlong(x, axis, { stop: length });
  return missing > 0 ? op("Pad", [x, math.repeated(x.rank, [0, 0]).with(axis, [0, missing])]) : x;
}

const withLengths = (x: Tensor, lengths: readonly number[]): Tensor =>
  lengths.reduce((y, length, at) => withLength(y, length, at - lengths.length), x);

const forRank = (name: string, { length }: readonly number[]): string =>
  length > 1 ? `${name}${length}D` : name;

export const realTransform = (x: Tensor, lengths: readonly number[]): Tensor =>
  op(forRank("RFFT", lengths), [withLengths(x, lengths), lengths], {
    Tcomplex: x.dtype === "float64" ? "complex128" : "complex64",
  });

export function inverseRealTransform(z: Tensor, lengths: readonly number[]): Tensor {
  const bins = lengths.with(-1, (lengths[lengths.length - 1] >> 1) + 1);
  return op(forRank("IRFFT", lengths), [withLengths(z, bins), lengths], {
    Treal: z.dtype === "complex128" ? "float64" : "float32",
  });
}

/** Hann's or Hamming's. TensorFlow's periodic window of an odd length is the symmetric one. */
export function cosineWindow(name: string, length: number): number[] {
  const [level, period] = [name === "hann" ? 0.5 : 0.54, length - (length % 2)];
  if (length === 1) return [1];
  return math
    .range(0, length)
    .map((at) => level - (1 - level) * Math.cos((2 * Math.PI * at) / period));
}

interface Framing {
  readonly sequenceLength: number;
  readonly sequenceStride: number;
  readonly fftLength: number;
  readonly window: string | number[] | null;
  readonly center: boolean;
}

/** In the middle of a frame of `fftLength`. */
function windowOf({ sequenceLength: length, fftLength, window }: Framing): number[] | null {
  const weights = typeof window === "string" ? cosineWindow(window, length) : window;
  const before = (fftLength - length) >> 1;
  return weights && math.range(0, fftLength).map((at) => weights[at - before] ?? 0);
}

function stft(options: Framing, x: Tensor): Tensor[] {
  const { sequenceStride, fftLength, center } = options;
  const margins = [...math.repeated(x.rank - 1, [0, 0]), math.repeated(2, fftLength >> 1)];
  const padded = center ? op("MirrorPad", [x, margins], { mode: "REFLECT" }) : x;
  const all = frames(padded, fftLength, sequenceStride);
  return partsOf(realTransform(mul(all, windowOf(options) ?? 1), [fftLength]));
}

function istft(options: Framing & { length: number | null }, parts: Operand[]): Tensor {
  const { sequenceStride: stride, fftLength, center, length } = options;
  const window = windowOf(options);
  // Each weight is divided by the energy of all those that overlap it.
  const energies = math.repeated(stride, 0);
  for (const [at, weight] of window?.entries() ?? []) energies[at % stride] += weight ** 2;
  const weights = window?.map((weight, at) => weight / energies[at % stride]);
  const y = overlapAndAdd(
    mul(inverseRealTransform(pairOf(parts), [fftLength]), weights ?? 1),
    stride,
  );
  const start = center ? fftLength >> 1 : 0;
  return math.sliceAlong(y, -1, { start, stop: length === null ? -start || null : start + length });
}

type Sized = { readonly fftLength: number | null };

export const SIGNAL_OPERATIONS: Readonly<Table> = {
  Real: (_: unknown, x: Tensor) => real(x),
  Imag: (_: unknown, x: Tensor) => imag(x),
  Angle: (_: unknown, x: Tensor) => angle(x.dtype.startsWith("complex") ? x : asFloat(x)),
  ...table("Conj Conjugate", () => (_: unknown, x: Tensor) => conj(x)),
  Isreal: (_: unknown, x: Tensor) => op("Equal", [imag(x), 0]),
  Polar(_: unknown, ...operands: Operand[]): Tensor {
    const [radius, turn] = promote(operands);
    return pairOf(["Cos", "Sin"].map((name) => mul(radius, op(name, [turn]))));
  },
  ViewAsComplex: (_: unknown, x: Tensor) =>
    pairOf([0, 1].map((part) => math.sliceAlong(x, -1, part))),
  ViewAsReal: (_: unknown, z: Tensor) => op("Pack", [partsOf(z)], { axis: -1 }),
  ...table(
    "FFT FFT2:FFT2D IFFT2:IFFT2D",
    (name) => (_: unknown, parts: Operand[]) => partsOf(op(name, [pairOf(parts)])),
  ),
  RFFT: ({ fftLength }: Sized, x: Tensor) =>
    partsOf(realTransform(x, [fftLength ?? x.shape[x.rank - 1]])),
  IRFFT({ fftLength }: Sized, parts: Operand[]): Tensor {
    const z = pairOf(parts);
    return inverseRealTransform(z, [fftLength ?? 2 * (z.shape[z.rank - 1] - 1)]);
  },
  STFT: stft,
  ISTFT: istft,
  ExtractSequences: ({ sequenceLength, sequenceStride }: Framing, x: Tensor) =>
    frames(x, sequenceLength, sequenceStride),
};
