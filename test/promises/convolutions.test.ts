/** "What an op promises", for every kernel that convolves. */
import * as tfn from "@tfn/core";
import { sizeOf } from "@tfn/core/internal";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  BACKENDS,
  type BackendName,
  exactly,
  firstDifference,
  mapped,
  noise,
  type Operand,
  operand,
  type Program,
  places,
  run,
  runs,
  WILD,
} from "./dense-support.ts";

const op = (name: string, inputs: tfn.OpInput[], attrs: tfn.OpAttrs) =>
  tfn.executeOp(name, inputs, attrs)[0];

const general = fc.record({
  kind: fc.constantFrom("plain", "depthwise", "transposed"),
  taps: fc.tuple(fc.constantFrom(1, 2, 3, 5), fc.constantFrom(1, 3, 3, 5)),
  stride: fc.constantFrom(1, 1, 2),
  channels: fc.constantFrom(1, 3, 16, 37),
  filters: fc.constantFrom(1, 5, 16, 35),
});
const forWinograd = fc.record({
  kind: fc.constant("plain"),
  taps: fc.constant([3, 3]),
  stride: fc.constant(1),
  channels: fc.constantFrom(16, 37, 64),
  filters: fc.constantFrom(16, 35, 64),
});

const convolutions = fc
  .tuple(
    fc.oneof(general, forWinograd),
    fc.record({
      images: fc.integer({ min: 1, max: 3 }),
      height: fc.integer({ min: 5, max: 12 }),
      width: fc.integer({ min: 5, max: 19 }),
      padding: fc.constantFrom("SAME", "VALID"),
      seed: fc.nat(),
    }),
  )
  .map(([{ kind, taps, stride, channels, filters }, { images, height, width, padding, seed }]) => {
    const attrs = { strides: [1, stride, stride, 1], padding };
    const program: Program = (x, w) => {
      if (kind === "plain") return op("Conv2D", [x, w], attrs);
      if (kind === "depthwise") return op("DepthwiseConv2dNative", [x, w], attrs);
      const shape = [x.shape[0], height * stride, width * stride, filters];
      return op("Conv2DBackpropInput", [shape, w, x], { ...attrs, padding: "SAME" });
    };
    const inner = {
      plain: [channels, filters],
      depthwise: [channels, 1],
      transposed: [filters, channels],
    };
    const filter = [...taps, ...inner[kind as keyof typeof inner]];
    return { kind, attrs, program, seed, image: [images, height, width, channels], filter };
  });

const random = (shape: number[], seed: number) => operand(shape, (i) => noise(seed, i));

/** Each tap holds the sum of the sizes of all the taps for its two channels. */
function overWholeWindow(filter: Operand): Operand {
  const pairs = sizeOf(filter.shape.slice(2));
  const sums = new Float64Array(pairs);
  filter.values.forEach((value, i) => {
    sums[i % pairs] += Math.abs(value);
  });
  return operand(filter.shape, (i) => sums[i % pairs]);
}

test("a convolution's error is bounded for each channel's window, however it is scaled", async () => {
  await fc.assert(
    fc.property(places, convolutions, (place, { kind, program, image, filter, seed }) => {
      const channels = image[3];
      const scale = (offset: number, index: number) => 10 ** (7 * noise(seed + offset, index) ** 9);
      const x = mapped(
        random(image, seed),
        (value, i) => value * scale(2, i % channels) * scale(3, Math.floor(i / channels)),
      );
      const channelOf = (i: number) =>
        (kind === "transposed" ? i : Math.floor(i / filter[3])) % channels;
      const w = mapped(random(filter, seed + 1), (value, i) => value / scale(2, channelOf(i)));
      const want = exactly(program, [x, w]);
      const sizes = exactly(program, [mapped(x, Math.abs), overWholeWindow(w)]);
      const depth = filter[0] * filter[1] * (kind === "depthwise" ? 1 : channels);
      const isOff = (got: number, i: number) =>
        !(Math.abs(got - want[i]) <= depth * 2 ** -24 * sizes[i]);
      expect(run(place, program, [x, w]).findIndex(isOff)).toBe(-1);
    }),
    runs(60),
  );
});

test("counts are exact", async () => {
  await fc.assert(
    fc.property(
      places,
      convolutions,
      fc.boolean(),
      (place, { program, image, filter, seed }, isMask) => {
        const x = mapped(random(image, seed), (value) =>
          isMask ? Number(value > 0.98) : Math.round(50 * value),
        );
        const w = mapped(random(filter, seed + 1), (value) => (isMask ? 1 : Math.round(9 * value)));
        const want = exactly(program, [x, w]);
        expect(run(place, program, [x, w]).findIndex((got, i) => got !== want[i])).toBe(-1);
      },
    ),
    runs(60),
  );
});

test("a pixel changes no bit of an output whose window does not hold it", async () => {
  await fc.assert(
    fc.property(
      places,
      convolutions,
      fc.constantFrom(...WILD),
      (place, { program, image, filter, seed }, wild) => {
        const [x, w] = [random(image, seed), random(filter, seed + 1)];
        const isSpoilt = operand(image, (i) =>
          Number(noise(seed + 2, Math.floor(i / image[3])) > 0.93 && i % 3 === 0),
        );
        const reached = exactly(program, [isSpoilt, mapped(w, () => 1)]);
        const spoilt = mapped(x, (value, i) => (isSpoilt.values[i] ? wild : value));
        const [want, got] = [x, spoilt].map((input) => run(place, program, [input, w]));
        expect(firstDifference(want, got, (i) => reached[i] === 0)).toBe(-1);
      },
    ),
    runs(100),
  );
});

test("an image's bits do not depend on the number of images, or of threads", async () => {
  const route = "jit with fixed weights";
  await fc.assert(
    fc.property(places, convolutions, (place, { program, image, filter, seed }) => {
      const [x, w] = [random(image, seed), random(filter, seed + 1)];
      const first = random(image.with(0, 1), seed);
      const [alone, together] = [first, x].map((input) =>
        run({ ...place, route }, program, [input, w]),
      );
      expect(firstDifference(alone, together)).toBe(-1);
      const [single, shared] = (["wasm", "wasm on three threads"] as const).map((backend) =>
        run({ ...place, backend }, program, [x, w]),
      );
      expect(firstDifference(single, shared)).toBe(-1);
    }),
    runs(60),
  );
});

test("one long line is convolved alike on any number of threads", () => {
  const operands = [random([1, 1, 9000, 40], 1), random([1, 7, 40, 12], 2)];
  const [single, shared] = (["wasm", "wasm on three threads"] as const).map((backend) =>
    run({ backend, route: "eager" }, (x, w) => tfn.conv2d(x, w, 1, "same"), operands),
  );
  expect(firstDifference(single, shared)).toBe(-1);
});

test.each(Object.keys(BACKENDS) as BackendName[])(
  "on %s, a bottleneck with scales and shifts has the bits of its ops",
  (backend) => {
    const block: Program = (x, expand, depthwise, project, scale, shift) => {
      const normal = (y: tfn.Tensor) => tfn.relu6(tfn.add(tfn.mul(y, scale), shift));
      const wide = normal(
        tfn.depthwiseConv2d(normal(tfn.conv2d(x, expand, 1, "same")), depthwise, 1, "same"),
      );
      const sum = tfn.add(tfn.conv2d(wide, project, 1, "same"), x);
      return tfn.add(sum, tfn.slice(shift, [0], [12]));
    };
    const shapes = [[1, 50, 45, 12], [1, 1, 12, 50], [3, 3, 50, 1], [1, 1, 50, 12], [50], [50]];
    const operands = shapes.map(random);
    operands[0].values[4321] = Number.NaN;
    const [want, got] = (["eager", "jit with fixed weights"] as const).map((route) =>
      run({ backend, route }, block, operands),
    );
    expect(firstDifference(want, got)).toBe(-1);
  },
);

test.each(["wasm", "native"] as const)(
  "on %s, a deep stack of 3x3 convolutions is close to the same in float64",
  (backend) => {
    const layers: Program = (x, filter) => {
      for (let layer = 0; layer < 36; layer++) x = tfn.add(x, tfn.conv2d(x, filter, 1, "same"));
      return x;
    };
    const operands = [
      random([1, 11, 16, 32], 1),
      mapped(random([3, 3, 32, 32], 2), (value) => value / 100),
    ];
    const got = run({ backend, route: "jit with fixed weights" }, layers, operands);
    const want = exactly(layers, operands);
    const largest = Math.max(...want.map(Math.abs));
    expect(Math.max(...want.map((value, i) => Math.abs(value - got[i])))).toBeLessThan(
      2e-6 * largest,
    );
  },
);
