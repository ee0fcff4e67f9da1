import * as tfn from "tfn";
import { expect, test } from "vitest";
import { evaluate, failure, near, onEachBackend, valuesOf } from "../api/backends.ts";
import { wav } from "./files.ts";

const tone = (hertz, rate, count) =>
  Float32Array.from({ length: count }, (_, at) => Math.sin((2 * Math.PI * hertz * at) / rate));
const bytesOf = ({ buffer }) => Buffer.from(buffer);
const decode = async (file, options) => valuesOf((await tfn.decodeWav(file, options)).audio);

onEachBackend(() => {
  test.each([
    [{ bits: 8 }, Buffer.from([192, 96])],
    [{ bits: 16 }, bytesOf(Int16Array.of(2 ** 14, -(2 ** 13)))],
    [{ bits: 24 }, Buffer.from([0, 0, 0x40, 0, 0, 0xe0])],
    [{ bits: 32 }, bytesOf(Int32Array.of(2 ** 30, -(2 ** 29)))],
    [{ bits: 32, format: 3 }, bytesOf(Float32Array.of(0.5, -0.25))],
    [{ bits: 64, format: 3 }, bytesOf(Float64Array.of(0.5, -0.25))],
  ])("decodeWav reads %j", async (form, samples) => {
    expect(await decode(wav(form, samples))).toEqual([[0.5, -0.25]]);
    const stereo = wav({ ...form, channels: 2 }, samples);
    expect(await decode(stereo)).toEqual([[0.5], [-0.25]]);
    expect(await decode(new Blob([stereo]), { mono: true })).toEqual([0.125]);
  });

  test("a spoilt file is refused", async () => {
    const file = wav({}, Buffer.alloc(8));
    for (const bytes of [file.subarray(0, 30), Buffer.from("ID3"), wav({ channels: 0 }, "ab")])
      await expect(decode(bytes)).rejects.toEqual(failure("INVALID_FILE"));
  });

  test.each([
    [44100, 16000],
    [48000, 16000],
    [8000, 22050],
    [16001, 16000],
  ])("from %i to %i Hz, a tone stays in tune", (from, to) => {
    const found = evaluate(() => tfn.signal.resample(tone(440, from, from >> 2), from, to));
    expect(found.length).toBe(Math.ceil(((from >> 2) * to) / from));
    const errors = tone(440, to, found.length).map((value, at) => Math.abs(value - found[at]));
    expect(Math.max(...errors.slice(200, -200))).toBeLessThan(1e-3);
  });

  test("what the new rate cannot hold is filtered out", () => {
    const found = evaluate(() => tfn.signal.resample(tone(8500, 44100, 9000), 44100, 16000));
    expect(Math.max(...found.slice(200, -200).map(Math.abs))).toBeLessThan(1e-4);
  });

  test("the mel matrix is TensorFlow's", () => {
    // From tf.signal.linear_to_mel_weight_matrix(3, 9, 8000, 125, 3800).
    expect(evaluate(() => tfn.signal.linearToMelWeightMatrix(3, 9, 8000, 125, 3800))).toEqual(
      near([
        [0, 0, 0],
        [0.88348, 0, 0],
        [0.29526, 0.70474, 0],
        [0, 0.68734, 0.31266],
        [0, 0.20446, 0.79554],
        [0, 0, 0.80386],
        [0, 0, 0.46154],
        [0, 0, 0.16268],
        [0, 0, 0],
      ]),
    );
  });
}, ["native", "wasm"]);

test("decodeWav resamples", async () => {
  const samples = tone(300, 8000, 500);
  const found = await decode(wav({ bits: 32, format: 3 }, bytesOf(samples)), { sampleRate: 6000 });
  expect(found).toEqual(near([evaluate(() => tfn.signal.resample(samples, 8000, 6000))]));
});
