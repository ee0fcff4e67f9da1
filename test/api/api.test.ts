import * as tfn from "@tfn/core";
import { expect, test } from "vitest";
import { counting, evaluate, failure, near, onEachBackend } from "./backends.ts";

onEachBackend(() => {
  test.each([
    ["max", "same", 2, 1, [-4, -3, -2, -1, -2]],
    ["avg", "same", 2, 1, [-4, -4, -3, -2, -2]],
    ["max", "valid", 2, 2, [-3, -1]],
    ["avg", "valid", 1, 2, [-4.5, -2.5]],
  ])("pool by %s, padded %s, with dilation %d and stride %d", (kind, pad, rate, stride, wanted) => {
    const row = () => tfn.reshape([-5, -4, -3, -2, -1], [1, 5, 1]);
    const pooled = () => tfn.reshape(tfn.pool(row(), [1, 2], kind, pad, [1, rate], stride), [-1]);
    expect(evaluate(pooled)).toEqual(wanted);
  });

  test.each([
    ["1", [4, 5, 6, 7]],
    ["-1, -1", 11],
    [
      "::2, 1:3",
      [
        [1, 2],
        [9, 10],
      ],
    ],
    ["..., -2", [2, 6, 10]],
    ["None, 0, 3:0:-2", [[3, 1]]],
    ["5:, 0", []],
  ])("slice by %j", (subscripts, expected) => {
    expect(evaluate(() => tfn.slice(counting(3, 4), subscripts))).toEqual(expected);
  });

  test("a number takes the dtype of the tensor that it meets", () => {
    using big = tfn.tensor([2n ** 53n]);
    using sum = tfn.add(1, big);
    expect(sum.arraySync()).toEqual([2n ** 53n + 1n]);
    expect(evaluate(() => tfn.sub(tfn.add(tfn.scalar(1, "float64"), 1e-10), 1))).toBeCloseTo(
      1e-10,
      15,
    );
    expect(evaluate(() => tfn.floorDiv(tfn.tensor([-7, 7], null, "int32"), 2))).toEqual([-4, 3]);
    expect(evaluate(() => tfn.cast([16777217], "int32"))).toEqual([16777217]);
  });

  test.each([
    [() => tfn.add(tfn.scalar(1, "int32"), 0.5), /0\.5 cannot be held as int32/],
    [() => tfn.add(tfn.scalar(1, "int32"), tfn.scalar(1)), /int32 but y is float32/],
    [() => tfn.mul(tfn.scalar(1, "uint8"), 256), /256 cannot be held as uint8/],
    [() => tfn.slice([1], "1;2"), /slice: "1;2"/],
    [() => tfn.slice([1], "1"), /1/],
    [() => tfn.softmax([1], 1), /axis 1 is out of range/],
    [() => tfn.moments([[1]], [0, -2]), /twice/],
    [() => tfn.tensor2d([1]), /tensor2d: .*rank 2/],
    [() => tfn.conv2d(tfn.ones([2, 2, 1]), tfn.ones([1, 1, 1, 1]), 1, "SAME"), /pad must be/],
    [() => tfn.einsum("i,i->", [1]), /not an equation for 1 operands/],
    [() => tfn.booleanMask([1, 2], [true]), /the mask is bool \[1\]/],
    [() => tfn.clipByValue(1, 2, 1), /lower limit 2/],
    [() => tfn.norm([1], 0), /no vector norm of order 0/],
    [() => tfn.cond(tfn.tensor([true]), Number, Number), /bool scalar/],
  ])("refuses %s", (body, pattern) => {
    expect(() => tfn.tidy(body)).toThrow(failure("INVALID_ARGUMENT", pattern));
  });

  test("a result is the caller's own, even when nothing was computed", () => {
    using x = tfn.tensor([1, 2]);
    for (const same of [tfn.cast(x, "float32"), tfn.real(x), tfn.concat([x]), tfn.clone(x)])
      same.dispose();
    expect(x.arraySync()).toEqual([1, 2]);
  });

  test("sorts integers at their limits, stably, along any axis", () => {
    const extremes = () => tfn.tensor([0, -(2 ** 31), 2 ** 31 - 1, 0], null, "int32");
    expect(evaluate(() => tfn.argSort(extremes()))).toEqual([1, 0, 3, 2]);
    expect(
      evaluate(() =>
        tfn.sort(
          [
            [3, 1],
            [2, 4],
          ],
          { axis: 0 },
        ),
      ),
    ).toEqual([
      [2, 1],
      [3, 4],
    ]);
  });

  test("dilated convolutions equal those with a filter spread out by zeros", () => {
    for (const pad of ["same", "valid"]) {
      for (const strides of [1, 2]) {
        const both = evaluate(() => {
          const [x, filter] = [counting(2, 7, 6, 2), counting(2, 2, 2, 1)];
          const spread = tfn.scatterND(
            [
              [0, 0],
              [0, 3],
              [2, 0],
              [2, 3],
            ],
            tfn.reshape(filter, [4, 2, 1]),
            [3, 4, 2, 1],
          );
          return [
            tfn.depthwiseConv2d(x, filter, strides, pad, "NHWC", [2, 3]),
            tfn.depthwiseConv2d(x, spread, strides, pad),
          ];
        });
        expect(both[0]).toEqual(both[1]);
      }
    }
  });

  test("channels first gives the transpose of channels last", () => {
    const [first, last] = evaluate(() => {
      const [x, filter] = [counting(1, 4, 3, 2), counting(2, 2, 2, 3)];
      const toFirst = (images) => tfn.transpose(images, [0, -1, 1, 2]);
      return [
        tfn.conv2d(toFirst(x), filter, [2, 1], 1, "NCHW"),
        toFirst(tfn.conv2d(x, filter, [2, 1], 1)),
      ];
    });
    expect(first).toEqual(last);
  });

  test("einsum implies its output, and contracts many operands", () => {
    const [chained, multiplied] = evaluate(() => {
      const [a, b, c] = [counting(2, 2, 3), counting(3, 4), counting(4, 2)];
      return [tfn.einsum("...ij,jk,kl", a, b, c), tfn.matMul(tfn.matMul(a, b), c)];
    });
    expect(chained).toEqual(near(multiplied));
  });

  test("reduces a tensor whose shape depends on data, under jit", () => {
    using meanOfPositive = tfn.jit((x) => tfn.mean(tfn.booleanMask(x, tfn.greater(x, 0))));
    expect(evaluate(() => meanOfPositive(tfn.tensor([1, -5, 3])))).toBe(2);
  });

  test("a compiled branch runs, and assigns, only on its own side", () => {
    using calls = tfn.variable(0);
    using safeGather = tfn.jit((index) =>
      tfn.cond(
        tfn.less(index, 2),
        () => ({ item: tfn.add(tfn.gather([10, 20], index), calls.assignAdd(1)) }),
        () => ({ item: tfn.neg(calls) }),
      ),
    );
    const at = (index) => evaluate(() => safeGather(tfn.scalar(index, "int32"))).item;
    expect([at(1), at(7), at(0), at(7), safeGather.traceCount]).toEqual([21, -1, 12, -2, 1]);
  });

  test("a compiled loop follows its data, with branches and variables inside", () => {
    using odd = tfn.variable(0);
    const next = (n) =>
      tfn.cond(
        tfn.equal(tfn.mod(n, 2), 0),
        () => tfn.floorDiv(n, 2),
        () => odd.assignAdd(1) && tfn.add(tfn.mul(n, 3), 1),
      );
    const collatz = (start) =>
      tfn.whileLoop(
        (_, n) => tfn.greater(n, 1),
        (steps, n) => [tfn.add(steps, 1), next(n)],
        [0, start],
      )[0];
    using compiled = tfn.jit(collatz);
    for (const run of [collatz, compiled]) {
      odd.assign(0);
      expect([1, 6, 27].map((start) => evaluate(() => run(tfn.scalar(start, "int32"))))).toEqual([
        0, 8, 111,
      ]);
      expect(odd.arraySync()).toBe(43);
    }
  });

  test.each([
    [
      (p, x) =>
        tfn.cond(
          p,
          () => x,
          () => [x],
        ),
      /same structure/,
    ],
    [
      (p, x) =>
        tfn.cond(
          p,
          () => x,
          () => tfn.cast(x, "int32"),
        ),
      /float32 \[1\] in one branch and int32/,
    ],
    [
      (p, x) =>
        tfn.whileLoop(
          () => p,
          (y) => [tfn.concat([y, y])],
          [x],
        ),
      /from float32 \[1\] to float32 \[2\]/,
    ],
  ])("jit refuses %s", (body, pattern) => {
    using compiled = tfn.jit(body);
    expect(() => tfn.tidy(() => compiled(tfn.scalar(false), tfn.tensor([1])))).toThrow(
      failure("INVALID_ARGUMENT", pattern),
    );
  });
});
