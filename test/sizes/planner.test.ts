import * as tfn from "@tfn/core";
import { activeBackend, SizeScope, trace } from "@tfn/core/internal";
import { afterEach, expect, test, vi } from "vitest";
import { Template } from "../../packages/compiler/src/plan/template.ts";
import { onEachBackend } from "../core/backends.ts";

const noise = (shape) =>
  tfn.tidy(() =>
    tfn.sin(
      tfn.reshape(
        tfn.range(
          0,
          shape.reduce((a, b) => a * b),
          1,
          "float32",
        ),
        shape,
      ),
    ),
  );

/** `body` as a model's graph would have it, with each negative size read from its input's shape. */
function compiled(types, body) {
  const sizes = new SizeScope();
  const lengths = [11, 14].map((example) => sizes.variable(example));
  const inputs = types.map(([dtype, shape]) => ({
    dtype,
    shape: shape.map((size) => (size < 0 ? lengths[-size - 1] : size)),
  }));
  const { graph } = trace(inputs, (given) => [body(...given)].flat(), { sizes });
  const executable = activeBackend().compile({
    ...graph,
    inputs: inputs.map(({ dtype }) => ({ dtype, shape: null })),
  });
  return {
    run: (...given) => executable.runSync(given),
    [Symbol.dispose]: () => executable.dispose(),
  };
}

/** Causal attention, whose mask and positions follow from the length. */
function attend(x) {
  const length = tfn.raw.GatherV2({
    params: tfn.raw.Shape({ input: x }),
    indices: tfn.scalar(1, "int32"),
    axis: tfn.scalar(0, "int32"),
  });
  const [zero, one] = [0, 1].map((number) => tfn.scalar(number, "int32"));
  const places = tfn.cast(tfn.raw.Range({ start: zero, limit: length, delta: one }), "float32");
  const column = tfn.expandDims(places, 1);
  const mask = tfn.mul(tfn.cast(tfn.less(column, places), "float32"), -1e9);
  const y = tfn.add(x, tfn.cos(column));
  return tfn.matMul(tfn.softmax(tfn.add(tfn.matMul(y, y, false, true), mask)), y);
}

/** Counts, from now on, the templates that are made for more than one size. */
function countTemplates() {
  const made = vi.spyOn(Template, "make");
  return () => made.mock.calls.filter(([, , scope]) => scope).length;
}

const ATTENDED = [["float32", [2, -1, 16]]];
afterEach(() => vi.restoreAllMocks());

onEachBackend(() => {
  test("many lengths take few templates, and each has the bits of a fresh plan", () => {
    const templates = countTemplates();
    using shared = compiled(ATTENDED, attend);
    for (let length = 0; length < 70; length++) {
      tfn.tidy(() => {
        using fresh = compiled(ATTENDED, attend);
        const x = noise([2, length, 16]);
        expect(shared.run(x)[0].dataSync()).toEqual(fresh.run(x)[0].dataSync());
      });
    }
    // Attention is fused from 8 rows on, and a few lengths equal other sizes.
    expect(templates()).toBeGreaterThan(0);
    expect(templates()).toBeLessThan(8);
  });

  test("images of any size have the bits of a fresh plan, whichever kernels suit them", () => {
    const filters = [
      [3, 3, 3, 16],
      [3, 3, 16, 16],
      [1, 1, 16, 64],
      [3, 3, 64, 1],
      [1, 1, 64, 16],
      [1, 1, 16, 8],
    ].map(noise);
    const network = (image) => {
      const conv = (x, index, strides = 1) =>
        tfn.relu(tfn.conv2d(x, filters[index], strides, "same"));
      const wide = conv(conv(image, 0, 2), 1);
      const narrow = conv(tfn.depthwiseConv2d(conv(wide, 2), filters[3], 1, "same"), 4);
      const pooled = tfn.maxPool(conv(tfn.add(wide, narrow), 5, 2), 3, 2, "same");
      return [pooled, tfn.mean(narrow, [1, 2])];
    };
    const type = [["float32", [-1, -1, -1, 3]]];
    using shared = compiled(type, network);
    const sizes = [
      [1, 20, 20],
      [2, 31, 9],
      [1, 97, 110],
      [3, 2, 3],
      [2, 96, 111],
      [1, 5, 1],
      [12, 230, 220],
      [13, 221, 229],
      [2, 33, 40],
    ];
    for (const size of sizes) {
      tfn.tidy(() => {
        using fresh = compiled(type, network);
        const x = noise([...size, 3]);
        const [got, wanted] = [shared, fresh].map((model) =>
          model.run(x).map((y) => Buffer.from(y.dataSync().buffer).toString("hex")),
        );
        expect(got).toEqual(wanted);
      });
    }
    tfn.dispose(filters);
  });

  test("crops and pads that do nothing at some sizes take no templates of their own", () => {
    using filter = noise([3, 3, 4, 4]);
    const shapeOf = (input) => tfn.raw.Shape({ input });
    const unet = (x, levels) => {
      if (levels === 0) return x;
      const small = unet(tfn.conv2d(x, filter, 2, "same"), levels - 1);
      const size = tfn.mul(tfn.slice(shapeOf(small), [1], [2]), 2);
      const large = tfn.raw.ResizeNearestNeighbor({ images: small, size });
      const extra = tfn.sub(shapeOf(large), shapeOf(x));
      const paddings = tfn.stack([tfn.zerosLike(extra), extra], 1);
      const sum = tfn.add(large, tfn.raw.Pad({ input: x, paddings }));
      return tfn.raw.Slice({ input: sum, begin: tfn.zerosLike(extra), size: shapeOf(x) });
    };
    const make = () => compiled([["float32", [1, -1, -2, 4]]], (x) => unet(x, 3));
    const templates = countTemplates();
    using shared = make();
    for (let round = 0; round < 16; round++) {
      tfn.tidy(() => {
        using fresh = make();
        const x = noise([1, 40 + round, 40 + ((round * 7) % 16), 4]);
        expect(shared.run(x)[0].dataSync()).toEqual(fresh.run(x)[0].dataSync());
      });
    }
    expect(templates()).toBe(1);
  });

  test("memory does not grow with the number of sizes", () => {
    using model = compiled([["float32", [-1, 3]]], (x) =>
      tfn.mean(tfn.mul(x, tfn.cumsum(tfn.onesLike(x), 0)), 1),
    );
    const runUpTo = (from, to) => {
      for (let rows = from; rows < to; rows++)
        tfn.tidy(() => void model.run(tfn.tensor(new Float32Array(3 * rows), [rows, 3])));
      gc();
      return [activeBackend().counts(), process.memoryUsage().heapUsed];
    };
    const [counts, heap] = runUpTo(2, 2000);
    const [laterCounts, laterHeap] = runUpTo(2000, 10_002);
    expect(laterCounts).toEqual(counts);
    expect(laterHeap - heap).toBeLessThan(1 << 20);
  });

  test("a fault in the data is worded with the call's own sizes", () => {
    using model = compiled(
      [
        ["float32", [-1]],
        ["int32", [2]],
      ],
      (x, indices) => tfn.gather(x, indices),
    );
    tfn.tidy(() => {
      const indices = tfn.tensor([0, 4], [2], "int32");
      for (const length of [9, 8]) model.run(noise([length]), indices);
      expect(() => model.run(noise([3]), indices)).toThrow("indices[1] = 4 is not in [0, 3)");
    });
  });

  test("calls with bad sizes are refused plainly, and cost later calls nothing", () => {
    using weights = noise([4, 3]);
    using model = compiled([["float32", [-1, 4]]], (x) => tfn.matMul(x, weights));
    tfn.tidy(() => {
      model.run(noise([2, 4]));
      for (let width = 5; width < 300; width++)
        expect(() => model.run(tfn.zeros([3, width]))).toThrow(`[3, ${width}]`);
      const made = vi.spyOn(Template, "make");
      for (const rows of [5, 6, 7]) model.run(noise([rows, 4]));
      expect(made).toHaveBeenCalledTimes(1);
    });
  });
});
