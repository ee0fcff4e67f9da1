import * as tfn from "tfn";
import { beforeAll, describe, expect, test } from "vitest";
import { openPage } from "../browser/page.ts";
import { BITMAPS, gif, image, withOrientation } from "./files.ts";

/** With these, Chromium's software adapter shares images with videos and canvases, as a real one does. */
const SHARING = [
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

function pageOn(backend) {
  let page;
  beforeAll(async () => {
    const args = backend === "hardware" ? SHARING : [];
    page = await openPage({ entry: new URL("page.ts", import.meta.url), webgpu: true, args });
    await page.call("start", backend);
    return page.close;
  });
  return (...args) => page.call(...args);
}

function gapsBetween(a, b) {
  expect(a.length).toBe(b.length);
  return a.map((value, at) => Math.abs(value - b[at]));
}
const gap = (a, b) => gapsBetween(a, b).reduce((most, each) => Math.max(most, each));

describe("decodeImage", () => {
  const call = pageOn("wasm");
  const tags = [2, 3, 4, 5, 6, 7, 8];

  test.each([
    ...Object.entries(BITMAPS).map(([name, file]) => [name, "bmp", file]),
    ...[0, 1, 2, 3].map((disposal) => [`disposal ${disposal}`, "gif", gif(disposal)]),
    ...tags.map((tag) => [`orientation ${tag}`, "jpeg", withOrientation(image("grey.jpg"), tag)]),
    ["CMYK", "jpeg", image("cmyk.jpg")],
    ["an animation", "gif", image("animated.gif")],
  ])("%s in a %s is what the browser shows", async (_, format, file) => {
    const bytes = new Uint8Array(file);
    const { values } = await call("decoded", bytes, { channels: 4 });
    const shown = await call("viewed", bytes, `image/${format}`);
    expect(gap(values, shown)).toBeLessThanOrEqual(format === "jpeg" ? 1 : 0);
  });

  test.each(["progressive.jpg", "rgba.png", "lossy.webp"])(
    "%s is the same in Node",
    async (name) => {
      await tfn.init();
      const options = { size: [5, 7], channels: 3, range: [-1, 1] };
      using here = await tfn.decodeImage(image(name), options);
      const { values } = await call("decoded", new Uint8Array(image(name)), options);
      expect(values).toEqual([...here.dataSync()]);
    },
  );
});

describe.each(["wasm", "webgpu", "hardware"])("on %s", (backend) => {
  const call = pageOn(backend);

  test.each(["canvas", "image", "ImageBitmap", "VideoFrame"])(
    "fromPixels reads a %s",
    async (kind) => {
      expect(await call("pixels", kind)).toEqual(await call("pixels", "ImageData"));
      for (const options of [
        { size: [20, 20], range: [0, 255], batch: true },
        { size: [24, 24], fit: "crop", channels: 1 },
        { size: [41, 40], fit: "letterbox", padding: [1, 2, 3], channels: 4 },
      ]) {
        const [found, wanted] = [
          await call("pixels", kind, options),
          await call("pixels", "ImageData", options),
        ];
        expect(found.shape).toEqual(wanted.shape);
        // The browser's own resizing has 8 bits.
        expect(gap(found.values, wanted.values), JSON.stringify(options)).toBeLessThanOrEqual(1.5);
      }
    },
  );

  test.each(["VideoFrame", "ImageData", "canvas"])(
    "fromPixelsAsync gives the same for a %s",
    async (kind) => {
      for (const options of [
        { channels: 4 },
        { size: [9, 9], fit: "crop", range: [0, 1], batch: true },
      ])
        expect(await call("pixels", kind, options, "fromPixelsAsync")).toEqual(
          await call("pixels", kind, options),
        );
    },
  );

  test.each(["stretch", "crop", "letterbox"])("fromPixels reads a camera, to %s", async (fit) => {
    const [early, found, wanted] = await call("camera", { size: [96, 96], fit });
    expect([early, found.shape]).toEqual(["FAILED_PRECONDITION", [96, 96, 3]]);
    // Colour has half the resolution, so edges depend on who converts it.
    const gaps = gapsBetween(found.values, wanted.values);
    expect(gaps.reduce((sum, each) => sum + each) / gaps.length).toBeLessThan(1.5);
  });

  test.each([
    [[[0, 1]], "float32", {}, [0, 0, 0, 255, 255, 255, 255, 255]],
    [
      [
        [
          [
            [1, 2, 3],
            [4, 5, 300],
          ],
        ],
      ],
      "int32",
      {},
      [1, 2, 3, 255, 4, 5, 255, 255],
    ],
    [[[-1, 0.2]], "float32", { range: [-1, 1] }, [0, 0, 0, 255, 153, 153, 153, 255]],
    [[[false, true]], "bool", { color: [9, 8, 7] }, [0, 0, 0, 0, 9, 8, 7, 255]],
    [
      [[1, 5]],
      "int32",
      {
        palette: [
          [0, 0, 0],
          [200, 0, 0],
        ],
        opacity: 0.5,
        overlay: true,
      },
      [100, 0, 0, 255, 0, 0, 0, 255],
    ],
  ])("draw shows %j as %s with %j", async (values, dtype, options, wanted) => {
    expect(gap(await call("drawn", values, dtype, options), wanted)).toBeLessThanOrEqual(
      options.opacity ? 1 : 0,
    );
  });

  if (backend === "hardware")
    test("a frame never visits the CPU", async () => expect(await call("readBacks")).toBe(0));

  test("both work in a worker", async () => {
    for (const args of [
      ["pixels", "VideoFrame", { size: [8, 8] }],
      ["drawn", [[0.2, 1]], "float32"],
    ])
      expect(await call("inWorker", backend, ...args)).toEqual(await call(...args));
  });
});
