import { readdirSync, readFileSync } from "node:fs";
import { setBackend, withBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";

const FOLDER = new URL("../fixtures/images/", import.meta.url);
const read = (name) => new Uint8Array(readFileSync(new URL(name, FOLDER)));
const names = readdirSync(FOLDER);

const native = createNativeBackend({ threads: 1 });
setBackend(await createWasmBackend({ threads: 1 }));

const plain = (x) => ({ dtype: x.dtype, shape: x.shape, data: [...x.dataSync()] });
const run = (op, file, attrs) =>
  tfn.tidy(() => plain(tfn.executeOp(op, [tfn.tensor(file, [], "string")], attrs)[0]));
const inTensorFlow = (op, file, attrs) => withBackend(native, () => run(op, file, attrs));

async function decode(file, options) {
  using image = await tfn.decodeImage(file, options);
  return plain(image);
}

function gap(a, b) {
  expect(a.shape).toEqual(b.shape);
  return Math.max(...a.data.map((value, index) => Math.abs(value - b.data[index])));
}

test("an eager op says how to load its codec, and a compiled one loads it", async () => {
  const file = read("rgb.png");
  expect(() => run("DecodePng", file)).toThrow(/loadImageCodecs/);
  using decodePng = tfn.jit((contents) => tfn.raw.DecodePng({ contents }));
  using contents = tfn.tensor(file, [], "string");
  using image = await decodePng.run([contents]);
  expect(plain(image)).toEqual(inTensorFlow("DecodePng", file));
});

describe("decoding", () => {
  test.each(names.filter((name) => /png|gif|bmp/.test(name)))(
    "%s equals TensorFlow's",
    async (name) => {
      await tfn.loadImageCodecs();
      const choices = { png: [0, 1, 3, 4], gif: [0, 3], bmp: [0, 3, 4] }[name.slice(-3)];
      // Adding alpha to samples of under 8 bits, TensorFlow makes it nearly clear. Ours is opaque.
      if (/-[124]\b/.test(name)) choices.pop();
      for (const channels of choices) {
        for (const dtype of ["uint8", "uint16", "float32"]) {
          const options = { channels, dtype };
          const wanted = inTensorFlow("DecodeImage", read(name), options);
          expect(run("DecodeImage", read(name), options), `${channels} ${dtype}`).toEqual(wanted);
          // A viewer differs on palettes and disposal, which test/media covers.
          if (name.endsWith("png") || name.startsWith("rgb"))
            expect(await decode(read(name), { ...options, background: null })).toEqual(wanted);
        }
      }
    },
  );

  test.each(names.filter((name) => name.endsWith("jpg")))(
    "%s equals TensorFlow's accurate method",
    async (name) => {
      const accurate = (channels) =>
        inTensorFlow("DecodeJpeg", read(name), { channels, dct_method: "INTEGER_ACCURATE" });
      for (const ratio of [1, 2, 4, 8]) {
        const attrs = { ratio, dct_method: "INTEGER_ACCURATE" };
        expect(run("DecodeJpeg", read(name), attrs)).toEqual(
          inTensorFlow("DecodeJpeg", read(name), attrs),
        );
      }
      for (const channels of name === "cmyk.jpg" ? [0, 3] : [0, 1, 3])
        expect(await decode(read(name), { channels })).toEqual(accurate(channels));
      expect(
        gap(await decode(read(name)), inTensorFlow("DecodeJpeg", read(name))),
      ).toBeLessThanOrEqual(6);
    },
  );

  test("WebP matches the picture that it was made from", async () => {
    const [rgb, rgba] = [await decode(read("rgb.png")), await decode(read("rgba.png"))];
    expect(await decode(read("lossless.webp"))).toEqual(rgba);
    expect(gap(await decode(read("lossy.webp")), rgb)).toBeLessThan(40);
    expect((await decode(read("lossy-alpha.webp"))).shape).toEqual(rgba.shape);
  });

  test("an animation's first frame can be had alone", async () => {
    const [file, attrs] = [read("animated.gif"), { expand_animations: false }];
    expect(run("DecodeImage", file, attrs)).toEqual(inTensorFlow("DecodeImage", file, attrs));
    const [all, first] = [await decode(file), await decode(file, { expandAnimations: false })];
    expect(first.shape).toEqual(all.shape.slice(1));
    expect(first.data).toEqual(all.data.slice(0, first.data.length));
  });

  test("a view and an ArrayBuffer are read alike", async () => {
    const file = read("rgb.png");
    const padded = Buffer.concat([Buffer.alloc(3), file, Buffer.alloc(3)]).subarray(3, -3);
    expect(await decode(padded)).toEqual(await decode(file.buffer));
  });
});

describe("bad files", () => {
  test.each(names)("%s is refused wherever it is cut short", async (name) => {
    const file = read(name);
    // A BMP's last row may lack its padding.
    for (let length = 0; length < file.length - 3; length += 7) {
      await expect(decode(file.subarray(0, length)), `${length}`).rejects.toMatchObject({
        code: "INVALID_FILE",
      });
    }
  });

  test.each(names)(
    "corrupting %s gives pixels or a TfnError, and does no lasting harm",
    async (name) => {
      const [before, intact] = [tfn.memory(), await decode(read(name))];
      for (let round = 1; round <= 40; round++) {
        const file = read(name);
        file[(round * round * 7 + round) % file.length] ^= (round * 37) % 256;
        await decode(file, { maxPixels: 1e5 }).catch((error) =>
          expect(error).toBeInstanceOf(tfn.TfnError),
        );
      }
      expect(await decode(read(name))).toEqual(intact);
      expect(tfn.memory()).toEqual(before);
    },
  );

  test.each(names)("%s is held to maxPixels", async (name) => {
    await expect(decode(read(name), { maxPixels: 60 })).rejects.toMatchObject({
      code: "RESOURCE_EXHAUSTED",
    });
  });

  test("a header that claims a huge size is refused", async () => {
    await expect(decode(read("rgb.png").fill(0x7f, 16, 24))).rejects.toThrow(/maxPixels/);
  });
});

describe("encoding", () => {
  test.each(["grey.png", "grey-alpha.png", "rgb.png", "rgba-16.png"])(
    "%s comes back exactly",
    async (name) => {
      const dtype = name.includes("16") ? "uint16" : "uint8";
      using image = await tfn.decodeImage(read(name), { dtype });
      expect(inTensorFlow("DecodePng", await tfn.encodePng(image), { dtype })).toEqual(
        plain(image),
      );
    },
  );

  test.each(["grey.png", "rgb.png"])("%s comes back closely from a JPEG", async (name) => {
    using image = await tfn.decodeImage(read(name));
    for (const progressive of [false, true]) {
      const file = await tfn.encodeJpeg(image, {
        quality: 100,
        progressive,
        chromaDownsampling: false,
      });
      expect(
        gap(inTensorFlow("DecodeJpeg", file, { dct_method: "INTEGER_ACCURATE" }), plain(image)),
      ).toBeLessThanOrEqual(6);
      expect((await tfn.encodeJpeg(image, { quality: 10 })).length).toBeLessThan(file.length);
    }
  });

  test("what is not an image is refused", async () => {
    using floats = tfn.zeros([2, 2, 3]);
    using bytes = tfn.zeros([2, 2, 3], "uint8");
    await expect(tfn.encodePng(floats)).rejects.toThrow(/uint8 or uint16/);
    await expect(tfn.encodeJpeg(bytes, { quality: 101 })).rejects.toThrow(/quality/);
  });
});
