/** The compiler on a target other than the CPU, whose results can only be read by waiting. */
import * as tfn from "@tfn/core";
import { op, sizeOf } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { expectClose, onBoth } from "./support.ts";

const noise = (...shape: number[]) =>
  tfn.tensor(
    Float32Array.from({ length: sizeOf(shape) }, (_, i) => Math.sin(i * i + shape.length)),
    shape,
  );

/** Runs `program` on an input that lies on the device. */
const running =
  (shapes: number[][], program: (...tensors: tfn.Tensor[]) => tfn.Tensor) => async () => {
    const [given, ...weights] = shapes.map((shape) => noise(...shape));
    using x = tfn.neg(given);
    using compiled = tfn.jit((input: tfn.Tensor) => program(input, ...weights));
    try {
      using y = await compiled.run([x]);
      return await y.data();
    } finally {
      tfn.dispose([given, weights]);
    }
  };

const convolve = (x: tfn.Tensor, filter: tfn.Tensor, bias: tfn.Tensor) =>
  tfn.relu(tfn.add(tfn.conv2d(x, filter, 2, "same"), bias));

test("a straight graph is fused, and reads nothing back", async () => {
  const { want, got, device } = await onBoth(
    running([[2, 8, 8, 3], [3, 3, 3, 4], [4], [64, 5]], (x, filter, bias, kernel) =>
      tfn.tanh(tfn.matMul(tfn.reshape(convolve(x, filter, bias), [2, -1]), kernel)),
    ),
  );
  expectClose(got, want);
  expect(device.kernelsRun.join(" ")).toBe("Neg Linear Finish Linear Finish Tanh");
  expect(device.reads).toBe(1);
});

test("a CNN runs the ops that the target lacks beside it", async () => {
  const { want, got, device } = await onBoth(
    running([[2, 8, 8, 3], [3, 3, 3, 4], [4], [16, 5]], (x, filter, bias, kernel) => {
      const pooled = tfn.maxPool(convolve(x, filter, bias), 2, 2, "valid");
      return tfn.softmax(tfn.matMul(tfn.reshape(pooled, [2, -1]), kernel));
    }),
  );
  expectClose(got, want);
  expect(device.reads).toBe(2);
});

test("a loop and a branch follow the data", async () => {
  const { want, got, device } = await onBoth(
    running(
      [
        [1, 3],
        [3, 3],
      ],
      (x, kernel) => {
        const [state] = tfn.whileLoop(
          (value) => tfn.less(tfn.sum(tfn.square(value)), 500),
          (value) => [tfn.mul(tfn.add(value, tfn.tanh(tfn.matMul(value, kernel))), 1.5)],
          [x],
        );
        return tfn.cond(
          tfn.greater(tfn.sum(state), 0),
          () => tfn.mul(state, 0.01),
          () => tfn.mul(state, -0.02),
        );
      },
    ),
  );
  expectClose(got, want);
  expect(device.kernelsRun.filter((name) => name === "Linear").length).toBeGreaterThan(3);
});

test("a shape may come from a value on the device", async () => {
  const { want, got } = await onBoth(
    running([[12]], (x) => {
      const count = tfn.sum(tfn.cast(tfn.greater(x, 0), "int32"));
      return op("Neg", [op("Slice", [x, [0], tfn.reshape(count, [1])])]);
    }),
  );
  expect(want.length).toBeLessThan(12);
  expectClose(got, want);
});

test("a detector suppresses boxes, and goes on with those that are left", async () => {
  const { want, got, device } = await onBoth(
    running(
      [
        [1, 8, 8, 3],
        [3, 3, 3, 5],
      ],
      (x, filter) => {
        const cells = tfn.reshape(tfn.sigmoid(tfn.conv2d(x, filter, 2, "same")), [16, 5]);
        const boxes = op("Slice", [cells, [0, 0], [16, 4]]);
        const scores = tfn.reshape(op("Slice", [cells, [0, 4], [16, 1]]), [16]);
        const kept = op("NonMaxSuppressionV3", [boxes, scores, 10, 0.3, 0.4]);
        return op("Mul", [op("GatherV2", [boxes, kept, 0]), 2]);
      },
    ),
  );
  expect(want.length).toBeLessThan(4 * 16);
  expectClose(got, want);
  expect(device.kernelsRun.at(-1)).toBe("Mul");
});

test("a function may close over a tensor that has not been read", async () => {
  const { want, got } = await onBoth(async () => {
    using x = noise(4);
    using offset = tfn.square(x);
    using shifted = tfn.jit((input: tfn.Tensor) => tfn.add(input, tfn.neg(offset)));
    using y = shifted(x);
    return await y.data();
  });
  expectClose(got, want);
});

test("what would have to read at once says what to do, and leaks nothing", async () => {
  const { got } = await onBoth(async () => {
    using x = noise(4);
    using y = tfn.neg(x);
    using sorted = tfn.jit((input: tfn.Tensor) => tfn.softmax(input));
    return [() => y.dataSync(), () => tfn.softmax(y).dispose(), () => sorted(y).dispose()].map(
      (read) => {
        try {
          return void read();
        } catch (error) {
          return (error as Error).message;
        }
      },
    );
  });
  expect(got).toEqual(new Array(3).fill(expect.stringContaining("await tensor.data()")));
});
