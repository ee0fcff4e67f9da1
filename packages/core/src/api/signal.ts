/**
 * `tfn.signal`. Signals run along the last axis.
 *
 * @module
 */

import { type TensorLike, tensor } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { checkRank } from "../rules/rule.ts";
import { larger, minus } from "../sizes/arithmetic.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { melBands } from "../support/mel.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { compose } from "./operands.ts";
import { rfft } from "./spectral.ts";

export { resample } from "./resample.ts";

function checkLength(name: string, length: number): void {
  if (!Number.isInteger(length) || length < 1)
    invalid(`${name} must be a positive integer, not ${length}.`);
}

/** As in TensorFlow, only a window of even length is periodic. */
function raisedCosine(length: number, offset: number): Tensor {
  checkLength("the window's length", length);
  const period = length - (length % 2);
  const at = (index: number): number =>
    offset - (1 - offset) * Math.cos((2 * Math.PI * index) / period);
  return tensor(Float32Array.from({ length }, (_, index) => (length > 1 ? at(index) : 1)));
}

/**
 * A Hann window.
 *
 * @example
 * tfn.signal.hannWindow(4); // [0, 0.5, 1, 0.5]
 */
export function hannWindow(length: number): Tensor {
  return raisedCosine(length, 0.5);
}

/**
 * A Hamming window.
 *
 * @example
 * tfn.signal.hammingWindow(4);
 */
export function hammingWindow(length: number): Tensor {
  return raisedCosine(length, 0.54);
}

/**
 * Slides a window along a signal, giving [..., frames, frameLength]. With `padEnd`, frames that
 * run past the end are kept, and filled with `padValue`.
 *
 * @example
 * tfn.signal.frame([1, 2, 3, 4], 2, 1); // [[1, 2], [2, 3], [3, 4]]
 */
export function frame(
  signal: TensorLike,
  frameLength: number,
  frameStep: number,
  padEnd: boolean = false,
  padValue: number = 0,
): Tensor {
  return compose("frame", [signal], (x) => {
    checkLength("frameLength", frameLength);
    checkLength("frameStep", frameStep);
    checkType("padEnd", padEnd, "boolean");
    const length = checkRank("the signal", x, 1, Infinity)[x.rank - 1];
    const starts = larger(0, padEnd ? length : minus(length, frameLength - 1));
    const paddings = x.shape.map(() => [0, 0]).with(-1, [0, frameLength]);
    const padded = padEnd ? op("PadV2", [x, paddings, padValue]) : x;
    const range = (end: number, step: number): Tensor =>
      op("Range", [0, end, step], { Tidx: "int32" });
    const firsts = op("ExpandDims", [range(starts, frameStep), 1]);
    return op("GatherV2", [padded, op("AddV2", [firsts, range(frameLength, 1)]), -1]);
  });
}

/**
 * The short-time Fourier transform, [..., frames, fftLength / 2 + 1]. By default `fftLength` is
 * the least power of two that holds a frame.
 *
 * @example
 * tfn.signal.stft(tfn.ones([1000]), 256, 128);
 */
export function stft(
  signal: TensorLike,
  frameLength: number,
  frameStep: number,
  fftLength: number = 2 ** Math.ceil(Math.log2(frameLength)),
  windowFn: (length: number) => Tensor = hannWindow,
): Tensor {
  return compose("stft", [signal], (x) => {
    const frames = frame(x, frameLength, frameStep);
    const taper = op("Cast", [windowFn(frameLength)], { DstT: x.dtype });
    return rfft(op("Mul", [frames, taper]), fftLength);
  });
}

/**
 * The [numSpectrogramBins, numMelBins] matrix that takes a spectrogram to the mel scale, as
 * TensorFlow's `linear_to_mel_weight_matrix` does.
 *
 * @example
 * const spectrogram = tfn.abs(tfn.signal.stft(tfn.ones([1000]), 256, 128));
 * tfn.matMul(spectrogram, tfn.signal.linearToMelWeightMatrix(40, 129, 16000, 125, 7500));
 */
export function linearToMelWeightMatrix(
  numMelBins: number = 20,
  numSpectrogramBins: number = 129,
  sampleRate: number = 8000,
  lowerEdgeHertz: number = 125,
  upperEdgeHertz: number = 3800,
): Tensor<"float32"> {
  checkLength("numMelBins", numMelBins);
  checkLength("numSpectrogramBins", numSpectrogramBins);
  const nyquist = sampleRate / 2;
  if (!(lowerEdgeHertz >= 0 && lowerEdgeHertz < upperEdgeHertz && upperEdgeHertz <= nyquist)) {
    invalid(
      `the edges, ${lowerEdgeHertz} and ${upperEdgeHertz} Hz, must rise from 0 to at most half the sample rate, ${nyquist} Hz.`,
    );
  }
  const bands = melBands(numSpectrogramBins, numMelBins, nyquist, lowerEdgeHertz, upperEdgeHertz);
  return tensor(bands, [numSpectrogramBins, numMelBins]);
}
