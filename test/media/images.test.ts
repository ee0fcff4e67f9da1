/** What `decodeImage` adds to the codecs. browser.test.ts holds it to a viewer. */
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure, valuesOf } from "../api/backends.ts";
import { image, withOrientation } from "./files.ts";

await tfn.init({ backend: "wasm", threads: 1 });

const decode = async (file, options) => valuesOf(await tfn.decodeImage(file, options));
const gap = (a, b) => valuesOf(tfn.tidy(() => tfn.max(tfn.abs(tfn.sub(a, b)))));
const png = async (rows) => {
  using pixels = tfn.tensor(rows, undefined, "uint8");
  return await tfn.encodePng(pixels);
};

const mirror = (rows) => rows.map((row) => row.toReversed());
const clockwise = (rows) => rows[0].map((_, x) => rows.map((row) => row[x]).reverse());
const turn = (rows, turns) => (turns === 0 ? rows : turn(clockwise(rows), turns - 1));
/** EXIF's own words for each tag: whether to mirror, and then the quarter turns. */
const ORIENTATIONS = ["0", "m0", "2", "m2", "m3", "1", "m1", "3"];

test.each(["subsampled.jpg", "rgb.png", "lossless.webp"])("%s is turned upright", async (name) => {
  const stored = await decode(image(name), { channels: 3, background: null });
  for (const [at, how] of ORIENTATIONS.entries()) {
    const file = withOrientation(image(name), at + 1, [stored.length, stored[0].length]);
    const upright = turn(how.startsWith("m") ? mirror(stored) : stored, Number(how.at(-1)));
    expect(await decode(file, { channels: 3, background: null }), `${at + 1}`).toEqual(upright);
    expect(await decode(file, { channels: 3, background: null, orient: false })).toEqual(stored);
    const options = { channels: 3, size: [9, 7], fit: "crop", range: [0, 255], background: null };
    const wanted = await decode(await png(upright), options);
    if (!name.endsWith("jpg")) expect(gap(await decode(file, options), wanted)).toBeLessThan(1e-3);
  }
});

test("transparency goes over a background, unless alpha is kept or dropped", async () => {
  const file = await png([
    [
      [200, 100, 0, 0],
      [200, 100, 0, 51],
      [1, 2, 3, 255],
    ],
  ]);
  const row = async (options) => (await decode(file, { channels: 3, ...options }))[0].flat();
  expect(await row()).toEqual([255, 255, 255, 244, 224, 204, 1, 2, 3]);
  expect(await row({ background: [0, 0, 50] })).toEqual([0, 0, 50, 40, 20, 40, 1, 2, 3]);
  expect(await row({ background: null })).toEqual([200, 100, 0, 200, 100, 0, 1, 2, 3]);
  expect(await row({ channels: 4 })).toEqual([200, 100, 0, 0, 200, 100, 0, 51, 1, 2, 3, 255]);
});

test.each([true, false])("a size resizes as TensorFlow does (antialias: %s)", async (antialias) => {
  const whole = await decode(image("rgb.png"));
  for (const size of [
    [3, 5],
    [40, 31],
    [1, 1],
  ]) {
    const wanted = valuesOf(tfn.tidy(() => tfn.image.resize(whole, size, { antialias })));
    const found = await decode(image("rgb.png"), { size, antialias, range: [0, 255] });
    expect(gap(found, wanted)).toBeLessThan(1e-3);
  }
});

test("a JPEG that is decoded at a reduced scale is close to the whole one, resized", async () => {
  using waves = tfn.tidy(() => {
    const [down, across] = [601, 803].map((count) =>
      tfn.sin(tfn.div(tfn.linspace(0, count, count), 60)),
    );
    const levels = tfn.add(tfn.mul(tfn.outerProduct(down, across), 120), 128);
    return tfn.cast(tfn.stack([levels, tfn.sub(255, levels), levels], 2), "uint8");
  });
  const file = await tfn.encodeJpeg(waves);
  using whole = await tfn.decodeImage(file);
  for (const size of [
    [32, 32],
    [90, 120],
    [190, 250],
  ]) {
    using wanted = tfn.image.resize(whole, size, { antialias: true });
    using found = await tfn.decodeImage(file, { size, range: [0, 255] });
    expect(gap(found, wanted), `${size}`).toBeLessThan(6);
  }
});

test("crop keeps the middle, and letterbox pads", async () => {
  const file = new Blob([
    await png([
      [[10], [20], [30], [40]],
      [[10], [20], [30], [40]],
    ]),
  ]);
  const flat = async (options) => (await decode(file, options)).flat(3);
  expect(await flat({ size: [2, 2], fit: "crop" })).toEqual([20, 30, 20, 30]);
  expect(await flat({ size: [4, 4], fit: "letterbox", padding: [7, 7, 7], batch: true })).toEqual([
    7, 7, 7, 7, 10, 20, 30, 40, 10, 20, 30, 40, 7, 7, 7, 7,
  ]);
  expect(tfn.placementOf([2, 4], [2, 2], "crop")).toEqual({
    top: 0,
    left: -1,
    height: 2,
    width: 4,
  });
});

test("many at once each get their own picture, and the caller keeps its bytes", async () => {
  const files = await Promise.all(Array.from({ length: 40 }, (_, at) => png([[[at]]])));
  const found = await Promise.all(files.map((file) => decode(file)));
  expect(found.flat(3)).toEqual([...files.keys()]);
  expect(files.every(({ length }) => length > 0)).toBe(true);
});

test("what cannot be done is refused by name", async () => {
  const refuses = (file, options, code, pattern) =>
    expect(tfn.decodeImage(file, options)).rejects.toEqual(failure(code, pattern));
  await refuses(image("rgb.png"), { fit: "crop" }, "INVALID_ARGUMENT", /needs a size/);
  await refuses(image("rgb.png"), { size: [0, 4] }, "INVALID_ARGUMENT", /height, width/);
  await refuses(image("rgb.png"), { size: [1e5, 1e5] }, "RESOURCE_EXHAUSTED");
  await refuses(image("rgb.png"), { signal: AbortSignal.abort() }, "CANCELLED");
  await refuses(Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic"), {}, "UNSUPPORTED", /HEIC/);
});
