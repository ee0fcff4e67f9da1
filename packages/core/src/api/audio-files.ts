import type { Wav } from "../host/rare/wav.ts";
import { inSlices, type Work } from "../support/breathing.ts";
import { invalid, TfnError } from "../support/errors.ts";
import { checkOptions } from "../support/options.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";
import { bytesOfFile, type FileBytes } from "./file-bytes.ts";
import { jit } from "./jit.ts";
import { checkRate, resample } from "./resample.ts";

export type { FileBytes };

/** The form of decoded sound. */
export interface DecodeWavOptions {
  /** Resamples to this rate, in hertz. By default the file's own. */
  readonly sampleRate?: number | undefined;
  /** Gives [samples], the mean of the channels. */
  readonly mono?: boolean | undefined;
}

/** Decoded sound. Disposing it frees `audio`. */
export interface Sound extends Disposable {
  /** [channels, samples], from -1 to 1, so that `tfn.signal` takes it as it is. */
  readonly audio: Tensor<"float32">;
  readonly sampleRate: number;
}

const FRAMES_IN_STEP = 1 << 15;

function* samplesOf({ channels, frames, sampleAt }: Wav, isMono: boolean): Work<Tensor> {
  const data = new Float32Array(isMono ? frames : channels * frames);
  const [stride, share] = isMono ? [0, 1 / channels] : [frames, 1];
  for (let frame = 0; frame < frames; frame++) {
    for (let channel = 0; channel < channels; channel++)
      data[channel * stride + frame] += share * sampleAt(frame * channels + channel);
    if (frame % FRAMES_IN_STEP === 0) yield;
  }
  return fromHost({ dtype: "float32", shape: isMono ? [frames] : [channels, frames], data });
}

let resampleOffThread: ReturnType<typeof jit<[Tensor, number, number], Tensor>> | undefined;

/**
 * Decodes a WAV file: PCM of 8 to 32 bits, floats, A-law or μ-law.
 *
 * @example
 * const header = "UklGRigAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQQAAAAAQADA";
 * const file = Uint8Array.from(atob(header), (byte) => byte.charCodeAt(0));
 * const { audio, sampleRate } = await tfn.decodeWav(file, { mono: true }); // [0.5, -0.5] at 8000
 */
export async function decodeWav(file: FileBytes, options: DecodeWavOptions = {}): Promise<Sound> {
  checkOptions("decodeWav", options, { sampleRate: true, mono: true });
  const { sampleRate: wanted, mono = false } = options;
  if (wanted !== undefined) checkRate("sampleRate", wanted);
  if (typeof mono !== "boolean") invalid(`mono must be true or false, not ${mono}.`);
  const bytes = await bytesOfFile("decodeWav", file);
  const wav = (await import("../host/rare/wav.ts")).readWav(bytes, (message) => {
    throw new TfnError("INVALID_FILE", message);
  });
  using own = await inSlices(samplesOf(wav, mono));
  const sampleRate = wanted ?? wav.sampleRate;
  resampleOffThread ??= jit(resample, { maxTraces: 4, freeAxes: "all" });
  const audio =
    sampleRate === wav.sampleRate
      ? own.share()
      : await resampleOffThread.run([own, wav.sampleRate, sampleRate]);
  return { audio, sampleRate, [Symbol.dispose]: () => audio.dispose() };
}
