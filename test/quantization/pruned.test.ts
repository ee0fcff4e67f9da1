/** 1x1 convolutions whose float16 weights are mostly zeros. */
import * as tfn from "@tfn/core";
import { expect, test } from "vitest";
import { onEachKindOfKernel } from "./backends.ts";
import { errorOf, reals, runBothWays, uniform } from "./support.ts";

function convolutionWith(k, n, density = 0.25) {
  const isKept = tfn.less(uniform([1, 1, k, n], 0, 1), density);
  const halves = tfn.cast(tfn.where(isKept, uniform([1, 1, k, n]), 0), "float16");
  return (x) => tfn.conv2d(x, reals(halves), 1, "valid");
}

onEachKindOfKernel(() => {
  test.each([
    [64, 256, 32],
    [65, 255, 37],
    [129, 257, 35],
    [77, 3, 3001],
    [201, 600, 17],
    [70, 9001, 1],
  ])("%i pixels of %i channels skip the zeros in %i filters", async (pixels, k, n) => {
    const convolve = convolutionWith(k, n);
    const [bias, slopes, residual] = [[n], [n], [2, 1, pixels, n]].map((shape) => uniform(shape));
    const endings = [
      (y) => y,
      (y) => tfn.relu6(tfn.add(tfn.add(y, bias), residual)),
      (y) => tfn.where(tfn.greater(y, 0), y, tfn.mul(y, slopes)),
    ];
    for (const end of endings) {
      const x = uniform([2, 1, pixels, k]);
      const { got, want, commands } = await runBothWays((own) => end(convolve(own)), x);
      expect(commands[0]).toBe("PrunedProduct");
      expect(errorOf(got, want)).toBeLessThan(1e-5);
    }
  });

  test("a skipped zero still makes NaN of infinity, in that pixel alone", async () => {
    const [pixels, k, n] = [70, 300, 40];
    const convolve = convolutionWith(k, n);
    const values = uniform([pixels * k]).dataSync();
    const run = () => runBothWays(convolve, tfn.tensor(values, [1, 1, pixels, k]));
    const clean = (await run()).got;
    values[5 * k + 299] = Infinity;
    values[69 * k] = Number.NaN;
    const { got, want, commands } = await run();
    expect(commands).toEqual(["PrunedProduct"]);
    expect(got).toEqual(want.map((each, at) => (Number.isFinite(each) ? clean[at] : each)));
  });

  test("an image's bits do not depend on its batch", async () => {
    const convolve = convolutionWith(300, 40);
    const batch = uniform([3, 7, 11, 300]);
    const alone = await runBothWays(convolve, tfn.slice(batch, [2, 0, 0, 0], [1, 7, 11, 300]));
    expect((await runBothWays(convolve, batch)).got.slice(-alone.got.length)).toEqual(alone.got);
  });

  test("weights with few zeros, or with nothing else, are multiplied as any others", async () => {
    for (const density of [0.5, 0]) {
      const { commands } = await runBothWays(
        convolutionWith(128, 128, density),
        uniform([1, 9, 9, 128]),
      );
      expect(commands).toEqual(["Gemm"]);
    }
  });

  test("one trace serves images of any size", () => {
    const convolve = convolutionWith(128, 128);
    using compiled = tfn.jit(convolve, { freeAxes: "all" });
    for (const side of [9, 10, 2, 13]) {
      const x = uniform([2, side, side + 2, 128]);
      const [got, want] = [compiled(x), convolve(x)].map((y) => [...y.dataSync()]);
      expect(errorOf(got, want)).toBeLessThan(2e-6);
    }
  });
});
