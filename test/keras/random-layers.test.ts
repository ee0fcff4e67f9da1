/** The layers that draw random numbers in training, by worked examples and statistics. */
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { near, onEachBackend, valuesOf } from "../api/backends.ts";
import { callOn, statistics } from "./support.ts";

const { layers } = tfn;

onEachBackend(() => {
  const ones = Array(40).fill(Array(100).fill(1));

  test.each([
    ["dropout", { rate: 0.2 }, 0.5],
    ["gaussianNoise", { stddev: 0.3 }, 0.3],
    ["gaussianDropout", { rate: 0.2 }, 0.5],
  ])("%s keeps the mean, and draws anew under jit", (name, options, deviation) => {
    using layer = layers[name]({ ...options, seed: 1 });
    using step = tfn.jit((x) => layer.call(x, { training: true }));
    using x = tfn.tensor(ones);
    const [first, second] = [valuesOf(step(x)), valuesOf(step(x))];
    expect(first).not.toEqual(second);
    expect(statistics(first)).toEqual(near({ mean: 1, deviation }, 1));
  });

  test("alpha dropout keeps a normal's mean and variance", () => {
    using layer = layers.alphaDropout({ rate: 0.3, seed: 1 });
    const normal = valuesOf(tfn.randomNormal([40, 100], 0, 1, "float32", 2));
    expect(statistics(callOn(layer, normal, { training: true }))).toEqual(
      near({ mean: 0, deviation: 1 }, 1),
    );
  });

  test("spatial dropout drops whole channels", () => {
    using layer = layers.spatialDropout1d({ rate: 0.5, seed: 1 });
    const [steps] = callOn(layer, [ones], { training: true });
    expect([new Set(steps.map(String)).size, new Set(steps[0])]).toEqual([1, new Set([0, 2])]);
  });

  const gray = (rows) => rows.map((row) => row.map((value) => [value]));
  const square = gray([
    [1, 2, 3],
    [4, 5, 6],
    [7, 8, 9],
  ]);
  const fixed = (amount) => [amount, amount];
  const red = [[[200, 0, 0]]];

  test.each([
    [
      "randomRotation",
      { factor: fixed(0.25) },
      square,
      gray([
        [3, 6, 9],
        [2, 5, 8],
        [1, 4, 7],
      ]),
    ],
    [
      "randomZoom",
      { heightFactor: fixed(-0.5) },
      square,
      gray([
        [3, 3.5, 4],
        [4.5, 5, 5.5],
        [6, 6.5, 7],
      ]),
    ],
    [
      "randomTranslation",
      { heightFactor: 0, widthFactor: fixed(1 / 3), fillMode: "constant" },
      square,
      gray([
        [0, 1, 2],
        [0, 4, 5],
        [0, 7, 8],
      ]),
    ],
    [
      "randomBrightness",
      { factor: fixed(0.5), valueRange: [0, 10] },
      gray([[1, 9]]),
      gray([[6, 10]]),
    ],
    ["randomContrast", { factor: [-1, 1] }, gray([[4, 8]]), gray([[2, 10]])],
    ["randomInvert", { factor: fixed(1) }, red, [[[55, 255, 255]]]],
    ["randomGrayscale", { factor: 1 }, red, [[[59.78, 59.78, 59.78]]]],
    ["randomColorDegeneration", { factor: fixed(0.5) }, red, [[[129.89, 29.89, 29.89]]]],
    ["randomSharpness", { factor: fixed(0) }, gray([[13, 26]]), gray([[7, 11]])],
    ["randomPosterization", { factor: 2 }, gray([[63, 200]]), gray([[0, 192]])],
    [
      "randomColorJitter",
      { brightnessFactor: fixed(0.2), hueFactor: fixed(1) },
      red,
      [[[51, 251, 251]]],
    ],
    [
      "randomGaussianBlur",
      { factor: fixed(1), kernelSize: [1, 3], sigma: fixed(1e4) },
      gray([[3, 6]]),
      gray([[3, 3]]),
    ],
    [
      "randomErasing",
      { factor: fixed(1), scale: fixed(1), fillValue: 7 },
      gray([[1, 2]]),
      gray([[7, 7]]),
    ],
    ["randomHue", { factor: fixed(1) }, red, [[[0, 200, 200]]]],
    ["randomSaturation", { factor: fixed(0) }, red, [[[200, 200, 200]]]],
  ])("%s", (name, options, image, expected) => {
    using layer = layers[name](options);
    expect(callOn(layer, image, { training: true })).toEqual(near(expected, 3));
    expect(callOn(layer, image)).toEqual(image);
  });

  test.each([
    ["randomFlip", { mode: "horizontal" }, ["1,2,3,4,5,6,7,8,9", "3,2,1,6,5,4,9,8,7"]],
    ["randomCrop", { height: 2, width: 3 }, ["1,2,3,4,5,6", "4,5,6,7,8,9"]],
    [
      "randomShear",
      { xFactor: fixed(1), fillMode: "constant" },
      ["1,2,3,5,6,0,9,0,0", "1,2,3,0,4,5,0,0,7"],
    ],
  ])("%s gives each of its outcomes", (name, options, outcomes) => {
    using layer = layers[name]({ ...options, seed: 1 });
    const seen = Array.from({ length: 12 }, () =>
      String(callOn(layer, square, { training: true })),
    );
    expect(new Set(seen)).toEqual(new Set(outcomes));
  });
});
