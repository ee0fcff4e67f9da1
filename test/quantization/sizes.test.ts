/** One plan serves a quantised network at many sizes. */
import * as tfn from "@tfn/core";
import { activeBackend, trace } from "@tfn/core/internal";
import { afterEach, expect, test, vi } from "vitest";
import { Template } from "../../packages/compiler/src/plan/template.ts";
import { onEachKindOfKernel } from "./backends.ts";
import { grid, levels, ops, randomLevels, reals, scalesFor, uniform } from "./support.ts";

afterEach(() => vi.restoreAllMocks());

function expectFewPlans(body, shapes: number[][]): void {
  const { graph } = trace([{ dtype: "float32", shape: shapes[0] }], ([x]) => [body(x)]);
  const compile = () =>
    activeBackend().compile({ ...graph, inputs: [{ dtype: "float32", shape: null }] });
  const run = (executable, x) => tfn.tidy(() => executable.runSync([x])[0].dataSync());
  const made = vi.spyOn(Template, "make");
  const shared = compile();
  const inputs = shapes.map((shape) => uniform(shape));
  const results = inputs.map((x) => run(shared, x));
  expect(made.mock.calls.length).toBeGreaterThan(0);
  expect(made.mock.calls.length).toBeLessThan(shapes.length / 3);
  for (const [index, x] of inputs.entries()) {
    const fresh = compile();
    expect(results[index]).toEqual(run(fresh, x));
    fresh.dispose();
  }
  shared.dispose();
}

const IMAGES = Array.from({ length: 16 }, (_, step) => [2, 41 + 2 * step, 75 - 2 * step, 8]);
const WINDOW = { strides: [1, 1, 1, 1], padding: "SAME" };

onEachKindOfKernel(() => {
  test("levels on fixed grids, in images of any size", () => {
    const form = grid(0.02, -7);
    const round = (x) => reals(levels(x, "int8", form), form);
    const [wide, each, point] = [
      [3, 3, 8, 24],
      [3, 3, 24, 1],
      [1, 1, 24, 24],
    ].map((shape) => randomLevels(shape, "int8"));
    const convolve = (op, x, filter) =>
      round(ops.one(op, [x, reals(filter, grid(0.002, 0))], WINDOW));
    expectFewPlans((x) => {
      const first = convolve("Conv2D", round(x), wide);
      const branch = convolve("Conv2D", convolve("DepthwiseConv2dNative", first, each), point);
      return round(tfn.mean(round(tfn.tanh(round(tfn.add(first, branch)))), [1, 2]));
    }, IMAGES);
  });

  test("activations quantised as they come, in images of any size", () => {
    const filters = [randomLevels([3, 3, 8, 70], "int8"), randomLevels([1, 1, 70, 70], "int8")];
    const form = { scales: scalesFor(70, 0.01), quantizesActivations: true };
    const convolve = (x, filter) => ops.one("Conv2D", [x, reals(filter, form)], WINDOW);
    expectFewPlans((x) => filters.reduce(convolve, x), IMAGES);
  });

  test.each([true, false])(
    "rows of any number, if quantising them is %s",
    (quantizesActivations) => {
      const weights = randomLevels([130, 140], "int8");
      const form = { scales: scalesFor(140, 0.01), quantizesActivations };
      const shapes = Array.from({ length: 16 }, (_, step) => [2 + 17 * step, 130]);
      expectFewPlans((x) => tfn.matMul(x, reals(weights, form)), shapes);
    },
  );
});
