/** The front end of TensorFlow's speech models: WAV files, spectrograms and cepstra. */

import { op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { melOf } from "../../support/mel.ts";
import { zeroedArray } from "../../tensor/host-tensor.ts";
import { checkShape, type Shape } from "../../tensor/shape.ts";
import { integers, numbersIn, range, tensorOf } from "../elements.ts";
import { readWav } from "./wav.ts";

type Numbers = Call<unknown, Readonly<Record<string, number>>>;

const floats = (shape: Shape): Float32Array =>
  zeroedArray("float32", checkShape(shape)) as Float32Array;

const DecodeWav = implement(([contents], { attrs }: Numbers) => {
  checkRank("contents", contents, 0);
  const { encoding, bits, channels, sampleRate, frames, isWhole, sampleAt } = readWav(
    contents.host<Uint8Array[]>()[0],
    invalid,
  );
  if (!isWhole) invalid("the WAV file is truncated.");
  if (encoding !== 1 || bits !== 16)
    invalid(`reads 16-bit PCM, not ${channels} channels of ${bits} bits in format ${encoding}.`);
  const length = attrs.desired_samples === -1 ? frames : attrs.desired_samples;
  const width = attrs.desired_channels === -1 ? channels : attrs.desired_channels;
  const audio = floats([length, width]);
  for (let at = 0; at < Math.min(length, frames) * width; at++)
    audio[at] = sampleAt(Math.floor(at / width) * channels + Math.min(at % width, channels - 1));
  return [tensorOf("float32", [length, width], audio), integers(sampleRate, "int32")];
});

const AudioSpectrogram = implement(([input], { attrs }: Numbers) => {
  const [samples, channels] = checkRank("input", input, 2);
  const { window_size: size, stride } = attrs;
  if (size < 2 || stride < 1)
    invalid(`window_size ${size} must be at least 2, and stride ${stride} at least 1.`);
  const count = Math.max(0, 1 + Math.floor((samples - size) / stride));
  const fftLength = 2 ** Math.ceil(Math.log2(size));
  if (count * channels === 0)
    return [tensorOf("float32", [channels, count, fftLength / 2 + 1], floats([0]))];
  const hann = range(size).map((at) => 0.5 - 0.5 * Math.cos((2 * Math.PI * at) / size));
  const audio = input.host<Float32Array>();
  const shape = checkShape([channels, count, fftLength]);
  const frames = zeroedArray("float64", shape) as Float64Array;
  for (let frame = 0; frame < channels * count; frame++) {
    const start = (frame % count) * stride * channels + Math.floor(frame / count);
    for (let at = 0; at < size; at++)
      frames[frame * fftLength + at] = audio[start + at * channels] * hann[at];
  }
  const windowed = tensorOf("float64", shape, frames);
  const spectrum = op("RFFT", [windowed, [fftLength]], { Tcomplex: "complex128" });
  const magnitude = op("ComplexAbs", [spectrum], { Tout: "float64" });
  const result = attrs.magnitude_squared ? op("Square", [magnitude]) : magnitude;
  return [op("Cast", [result], { DstT: "float32" })];
});

/** Each bin in range gives `share` of itself to `band`, and the rest to the next band. */
function melShares(bins: number, sampleRate: number, attrs: Numbers["attrs"]) {
  const { lower_frequency_limit: low, upper_frequency_limit: high } = attrs;
  const hertzPerBin = sampleRate / 2 / (bins - 1);
  const [first, last] = [1.5 + low / hertzPerBin, high / hertzPerBin].map(Math.floor);
  if (!(bins > 1 && sampleRate > 0 && low >= 0 && high > low && last < bins))
    invalid(`${bins} bins at ${sampleRate} Hz do not cover ${low} to ${high} Hz.`);
  const spacing = (melOf(high) - melOf(low)) / (attrs.filterbank_channel_count + 1);
  return range(Math.max(0, last - first + 1)).map((offset) => {
    const position = (melOf((first + offset) * hertzPerBin) - melOf(low)) / spacing;
    const above = Math.ceil(position);
    return { bin: first + offset, band: above - 2, share: above - position };
  });
}

const Mfcc = implement(([spectrogram, sampleRate], { attrs }: Numbers) => {
  const [channels, frames, bins] = checkRank("spectrogram", spectrogram, 3);
  checkRank("sample_rate", sampleRate, 0);
  const { filterbank_channel_count: bands, dct_coefficient_count: count } = attrs;
  if (count < 1 || count > bands)
    invalid(`dct_coefficient_count ${count} must be from 1 to the ${bands} filterbank channels.`);
  const shares = melShares(bins, numbersIn(sampleRate)[0], attrs);
  const power = spectrogram.host<Float32Array>();
  const cepstra = floats([channels, frames, count]);
  for (let frame = 0; frame < channels * frames; frame++) {
    const energies = zeroedArray("float64", [bands]) as Float64Array;
    for (const { bin, band, share } of shares) {
      const magnitude = Math.sqrt(power[frame * bins + bin]);
      if (band >= 0 && band < bands) energies[band] += magnitude * share;
      if (band + 1 < bands) energies[band + 1] += magnitude * (1 - share);
    }
    const logs = energies.map((energy) => Math.log(Math.max(energy, 1e-12)));
    for (let at = 0; at < count; at++) {
      const step = (at * Math.PI) / bands;
      const sum = logs.reduce((total, log, band) => total + log * Math.cos(step * (band + 0.5)), 0);
      cepstra[frame * count + at] = sum * Math.sqrt(2 / bands);
    }
  }
  return [tensorOf("float32", [channels, frames, count], cepstra)];
});

export const audioKernels: Implementations = { DecodeWav, AudioSpectrogram, Mfcc };
