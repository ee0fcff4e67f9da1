import {
  add,
  cast,
  concat,
  expandDims,
  gather,
  matMul,
  maximum,
  mul,
  reshape,
  sub,
  type Tensor,
  tensor,
} from "@tfn/core";
import { invalid, melBands, minus, op, plus, quotient, reduce, times } from "@tfn/core/internal";
import { builtin, exactRank } from "../define.ts";
import { windowOf } from "../fourier-kernel.ts";
import { initializers } from "../initializers.ts";
import {
  moveAxis,
  positions,
  range,
  repeated,
  inAxisOrder as transpose,
  withMergedAxes,
} from "../math.ts";
import { count, dataFormat, oneOf, optional, orNone } from "../options.ts";
import { convolve } from "./convolve.ts";

const windowOption = orNone(oneOf("hann", "hamming", "blackman", "boxcar"));

/** Turns `[batch, samples]` into `[batch, numMelBins, frames]`, in decibels by default. */
export const melSpectrogram = builtin(
  "MelSpectrogram",
  {
    fftLength: count(2048),
    sequenceStride: count(512),
    sequenceLength: optional<number>(),
    window: windowOption,
    samplingRate: count(16000),
    numMelBins: count(128),
    minFreq: 20,
    maxFreq: optional<number>(),
    powerToDb: true,
    topDb: 80,
    magExp: 2,
    minPower: 1e-10,
    refPower: 1,
  },
  {
    ranks: [1, 2],
    build({ config }) {
      const { fftLength, sequenceStride, numMelBins, samplingRate, minPower } = config;
      const length = config.sequenceLength ?? fftLength;
      if (length > fftLength)
        invalid(`sequenceLength (${length}) is over fftLength (${fftLength}).`);
      // TensorFlow's periodic window of odd length is the symmetric one.
      const taper = windowOf(config.window, length, length - (length % 2));
      const window = range(0, fftLength).map((at) =>
        config.window ? (taper[at - ((fftLength - length) >> 1)] ?? 0) : 1,
      );
      const half = fftLength >> 1;
      const bands = melBands(
        half + 1,
        numMelBins,
        samplingRate / 2,
        config.minFreq,
        config.maxFreq ?? samplingRate >> 1,
      );
      return ([x]) => {
        const time = x.rank - 1;
        const padded = op("MirrorPad", [x, [...repeated(time, [0, 0]), [half, half]]], {
          mode: "REFLECT",
        });
        const frameCount = plus(quotient(minus(padded.shape[time], fftLength), sequenceStride), 1);
        const places = add(
          expandDims(mul(positions(frameCount), sequenceStride), 1),
          positions(fftLength),
        );
        const frames = cast(mul(gather(padded, places, time), window), "float32");
        const power = op("Pow", [
          op("ComplexAbs", [op("RFFT", [frames, [fftLength]])]),
          config.magExp,
        ]);
        const mel = withMergedAxes(power, x.rank, (rows) =>
          matMul(rows, tensor(bands, [half + 1, numMelBins])),
        );
        const byBand = cast(moveAxis(mel, -1, -2), x.dtype);
        if (!config.powerToDb) return byBand;
        const reference = 10 * Math.log10(Math.max(Math.abs(config.refPower), minPower));
        const decibels = sub(
          mul(op("Log", [maximum(byBand, minPower)]), 10 * Math.LOG10E),
          reference,
        );
        return maximum(
          decibels,
          sub(reduce("Max", decibels, range(0, decibels.rank)), config.topDb),
        );
      };
    },
  },
);

/** A short-time Fourier transform of `[batch, samples, channels]`, as a trainable convolution. */
export const stftSpectrogram = builtin(
  "STFTSpectrogram",
  {
    mode: oneOf("log", "magnitude", "psd", "real", "imag", "angle", "stft"),
    frameLength: count(256),
    frameStep: optional<number>(),
    fftLength: optional<number>(),
    window: windowOption,
    periodic: false,
    scaling: orNone(oneOf("density", "spectrum")),
    padding: oneOf("valid", "same"),
    expandDims: false,
    dataFormat,
  },
  {
    ranks: exactRank(3),
    build(layer) {
      const { config } = layer;
      const { mode, frameLength, padding } = config;
      const bins = ((config.fftLength ?? 2 ** Math.ceil(Math.log2(frameLength))) >> 1) + 1;
      const shape = [frameLength, 1, bins];
      const { periodic, scaling } = config;
      const kernels = (["real", "imag"] as const)
        .filter((side) => mode === side || (mode !== "real" && mode !== "imag"))
        .map((side) => {
          const initializer = initializers.stft({ side, window: config.window, periodic, scaling });
          return layer.addWeight(`${side}_kernel`, shape, { initializer });
        });
      const window = {
        strides: [config.frameStep ?? frameLength >> 1],
        dilationRate: [1],
        padding,
      };
      const combine = ([real, imaginary]: Tensor[]): Tensor => {
        if (!imaginary) return real;
        if (mode === "angle") return op("Atan2", [imaginary, real]);
        if (mode === "stft") return concat([real, imaginary], -1);
        const power = add(op("Square", [real]), op("Square", [imaginary]));
        // Every bin but the two at the ends also stands for its mirror image.
        if (mode === "psd") return mul(power, repeated(bins, 2).with(0, 1).with(-1, 1));
        const magnitude = op("Sqrt", [maximum(power, 1e-7)]);
        return mode === "log" ? op("Log", [magnitude]) : magnitude;
      };
      return ([x], { training }) => {
        const isFirst = config.dataFormat === "channels_first";
        const spectra = withMergedAxes(
          expandDims(isFirst ? x : moveAxis(x, -1, 1), -1),
          2,
          (signals) =>
            combine(kernels.map((kernel) => convolve(signals, kernel, window, training))),
        );
        if (config.expandDims) return isFirst ? spectra : moveAxis(spectra, 1, -1);
        const [batch, channels, frames, size] = spectra.shape;
        const joined = reshape(transpose(spectra, [0, 2, 1, 3]), [
          batch,
          frames,
          times(channels, size),
        ]);
        return isFirst ? moveAxis(joined, -1, 1) : joined;
      };
    },
  },
);
