/** tf.signal. */
import { add, complex, concat, imag, mul, real, type Tensor } from "@tfn/core";
import {
  invalid,
  larger,
  minus,
  normalizeAxis,
  op,
  plus,
  quotient,
  times,
  unsupported,
} from "@tfn/core/internal";
import * as math from "../../../math.ts";
import {
  cosineWindow,
  frames,
  inverseRealTransform,
  overlapAndAdd,
  realTransform,
  withLength,
} from "../signal.ts";
import { byOp, type Functions } from "./arguments.ts";

function frame(
  x: Tensor,
  length: number,
  step: number,
  padsEnd: boolean,
  filler: number,
  axis: number,
): Tensor {
  const at = normalizeAxis(axis, x.rank);
  if (!padsEnd) return frames(x, length, step, at);
  const size = x.shape[at];
  const lastStart = times(quotient(minus(size, 1), step), step);
  const amounts: number[] = math.repeated(2 * x.rank, 0);
  amounts[2 * at + 1] = larger(minus(plus(lastStart, length), size), 0);
  return frames(op("PadV2", [x, math.inPairs(amounts), filler]), length, step, at);
}

/** A file has only the name of the window's function. */
function tapered(all: Tensor, window: string | null): Tensor {
  if (window === null) return all;
  if (window !== "hann_window" && window !== "hamming_window")
    unsupported(`the window function ${window} is not supported.`);
  return mul(all, cosineWindow(window.replace("_window", ""), all.shape[all.rank - 1]));
}

const enclosingPowerOfTwo = (length: number): number => 2 ** Math.ceil(Math.log2(length));

function dct(given: Tensor, type: number, length: number | null, norm: string | null): Tensor {
  const x = withLength(given, length ?? given.shape[given.rank - 1]);
  const size = x.shape[x.rank - 1];
  const isOrthonormal = norm === "ortho";
  const weights = (weight: (at: number) => number): number[] => math.range(0, size).map(weight);
  const [cosines, sines] = [Math.cos, Math.sin].map((wave) =>
    weights((at) => 2 * wave((Math.PI * at) / (2 * size))),
  );
  switch (type) {
    case 1: {
      const mirrored = concat([x, math.sliceAlong(x, -1, { start: -2, stop: 0, step: -1 })], -1);
      return real(realTransform(mirrored, [2 * size - 2]));
    }
    case 2: {
      const spectrum = withLength(realTransform(x, [2 * size]), size);
      const y = add(mul(real(spectrum), cosines), mul(imag(spectrum), sines));
      return isOrthonormal
        ? mul(
            y,
            weights((at) => ((at ? 2 : 4) * size) ** -0.5),
          )
        : y;
    }
    case 3: {
      const scaled = mul(
        x,
        isOrthonormal ? weights((at) => Math.sqrt(at ? size / 2 : size)) : size,
      );
      const spectrum = complex(mul(scaled, cosines), mul(scaled, sines));
      return withLength(inverseRealTransform(spectrum, [2 * size]), size);
    }
    case 4: {
      const y = math.sliceAlong(dct(x, 2, 2 * size, null), -1, { start: 1, step: 2 });
      return isOrthonormal ? mul(y, (2 * size) ** -0.5) : y;
    }
    default:
      return invalid(`type must be 1, 2, 3 or 4, but is ${type}.`);
  }
}

const shifting =
  (direction: number) =>
  (x: Tensor, given: math.Axes | null): Tensor => {
    const axes = math.sortedAxes(given ?? math.range(0, x.rank), x.rank);
    const shifts = axes.map((axis) => times(quotient(x.shape[axis], 2), direction));
    return op("Roll", [x, shifts, axes]);
  };

/** TensorFlow's cosine transforms take an `axis`, but only -1. */
export const SIGNAL_FUNCTIONS: Functions = {
  ...byOp(
    "signal.rfft:1 signal.rfft2d:2 signal.rfft3d:3",
    (rank) => (x: Tensor, lengths: number[] | null) =>
      realTransform(x, lengths ?? x.shape.slice(-rank)),
  ),
  ...byOp(
    "signal.irfft:1 signal.irfft2d:2 signal.irfft3d:3",
    (rank) => (x: Tensor, lengths: number[] | null) => {
      const sizes = x.shape.slice(-rank);
      return inverseRealTransform(x, lengths ?? sizes.with(-1, 2 * (x.shape[x.rank - 1] - 1)));
    },
  ),
  "signal.fftshift": shifting(1),
  "signal.ifftshift": shifting(-1),
  "signal.frame": frame,
  "signal.overlap_and_add": overlapAndAdd,
  "signal.stft": (
    x: Tensor,
    length: number,
    step: number,
    fftLength: number | null,
    window: string | null,
    padsEnd: boolean,
  ) =>
    realTransform(tapered(frame(x, length, step, padsEnd, 0, -1), window), [
      fftLength ?? enclosingPowerOfTwo(length),
    ]),
  "signal.inverse_stft"(
    x: Tensor,
    length: number,
    step: number,
    fftLength: number | null,
    window: string | null,
  ) {
    const all = inverseRealTransform(x, [fftLength ?? enclosingPowerOfTwo(length)]);
    return overlapAndAdd(tapered(withLength(all, length), window), step);
  },
  "signal.dct": (x: Tensor, type: number, length: number | null, _axis: -1, norm: string | null) =>
    dct(x, type, length, norm),
  "signal.idct": (x: Tensor, type: number, length: number | null, _axis: -1, norm: string | null) =>
    dct(x, type === 2 || type === 3 ? 5 - type : type, length, norm),
  "signal.mfccs_from_log_mel_spectrograms": (x: Tensor) =>
    mul(dct(x, 2, null, null), (2 * x.shape[x.rank - 1]) ** -0.5),
};
