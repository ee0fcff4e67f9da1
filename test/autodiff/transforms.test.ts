import * as tfn from "@tfn/core";
import { interpret, trace } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { evaluate, failure, near, onEachBackend } from "../api/backends.ts";

const { add, cond, grad, grads, greater, less, mul, sin, square, sum, whileLoop } = tfn;
const op = (name, inputs, attrs) => tfn.executeOp(name, inputs, attrs)[0];

/** The same function run as it is and compiled, on each of `calls`. */
function bothWays(f, ...calls) {
  using compiled = tfn.jit(f);
  const [eager, traced] = [f, compiled].map((run) =>
    calls.map((args) => evaluate(() => run(...args.map((arg) => tfn.tensor(arg))))),
  );
  expect(traced).toEqual(near(eager, 3));
  expect(compiled.traceCount).toBe(1);
  return eager;
}

const graphOf = (inputs, body) =>
  trace(inputs, (args) => body(...args), { keepDynamic: true }).graph;
const FLOAT = { dtype: "float32", shape: [] };

onEachBackend(() => {
  test("to the third order, under jit and around it", () => {
    using compiled = tfn.jit(sin);
    expect(bothWays(grad(grad(grad(compiled))), [1])).toEqual(near([-Math.cos(1)]));
  });

  test("an inner gradient does not confuse its input with the outer one", () => {
    expect(evaluate(() => grad((x) => mul(x, grad((y) => add(x, y))(x)))(5))).toBe(1);
    expect(evaluate(() => grad((x) => grad((y) => mul(x, square(y)))(x))(3))).toBe(12);
    using x = tfn.scalar(3);
    expect(evaluate(() => grads(mul)([x, x]))).toEqual([3, 3]);
  });

  test("weights by dy, and gives zeros for an unused input", () => {
    expect(evaluate(() => grads((a) => square(a))([[1, 2], 7], [10, 100]))).toEqual([[20, 400], 0]);
    expect(evaluate(() => grad((x) => x)([1, 2]))).toEqual([1, 1]);
  });

  test("the gradient of a convolution by its filter", () => {
    const byFilter = grad((filter) => sum(tfn.conv2d(tfn.ones([1, 3, 3, 1]), filter, 1, "valid")));
    expect(evaluate(() => byFilter(tfn.ones([2, 2, 1, 1]))).flat(3)).toEqual([4, 4, 4, 4]);
  });

  test("computes only what is needed", () => {
    const { graph } = trace([{ dtype: "float32", shape: [2, 2] }], ([x]) => [
      grad((w) => sum(tfn.matMul(x, w)))(x),
    ]);
    expect(graph.nodes.filter((node) => node.op === "MatMul").length).toBeLessThanOrEqual(2);
    // Zeta has no gradient by its first input, but nothing asks for one.
    expect(evaluate(() => grad((x) => mul(x, op("Zeta", [tfn.floor(x), 1])))(2.5))).toBeCloseTo(
      Math.PI ** 2 / 6,
    );
  });

  test("keeps only what a gradient will read", () => {
    using x = tfn.ones([1000]);
    const before = tfn.memory().bytes;
    let held;
    const chain = (start) => {
      const end = tfn.tidy(() =>
        Array.from({ length: 20 }).reduce((y) => add(mul(y, 1.01), 1), start),
      );
      held = tfn.memory().bytes - before;
      return end;
    };
    grad(chain)(x).dispose();
    expect(held).toBeLessThan(2 * 4000);
  });

  test("variables: found, chosen, frozen, read, and assigned midway", () => {
    using a = tfn.variable(2);
    using b = tfn.variable(3);
    using frozen = tfn.variable(5, { trainable: false });
    const loss = () => mul(mul(a, b.read()), frozen);
    const by = (...args) =>
      evaluate(() => [a, b, frozen].map((v) => tfn.variableGrads(...args).grads.get(v)));
    expect(by(loss)).toEqual([15, 10, undefined]);
    expect(by(loss, [b, frozen])).toEqual([undefined, 10, undefined]);
    const reassigning = () => {
      const old = square(a.assign(2));
      return add(old, square(a.assign(10)));
    };
    expect(by(reassigning)).toEqual([24, undefined, undefined]);
    using compiled = tfn.jit(() => tfn.variableGrads(loss));
    expect(evaluate(() => compiled().grads.get(b))).toBe(50);
  });

  test("a custom gradient, to the second order and under jit", () => {
    const cube = tfn.customGrad((x, save) => {
      save([x]);
      return { value: tfn.pow(x, 3), gradFunc: (dy, [saved]) => mul(dy, mul(square(saved), 30)) };
    });
    expect(bothWays((x) => [cube(x), grad(cube)(x), grad(grad(cube))(x)], [2])).toEqual(
      near([[8, 120, 120]]),
    );
  });

  test("through a branch that data decides", () => {
    const f = (x, y) =>
      cond(
        greater(x, 0),
        () => mul(square(x), y),
        () => mul(x, tfn.stopGradient(x)),
      );
    expect(bothWays((x, y) => grads(f)([x, y]), [3, 2], [-4, 2])).toEqual([
      [12, 9],
      [-4, 0],
    ]);
    expect(bothWays((x, y) => grad(grad((at) => f(at, y)))(x), [3, 2], [-4, 2])).toEqual([4, 0]);
  });

  test("through a branch that hands its input on, beside a stopped copy", () => {
    const f = (x) => {
      const stopped = tfn.stopGradient(x);
      return cond(
        greater(x, 0),
        () => x,
        () => mul(stopped, x),
      );
    };
    expect(bothWays(grad(f), [3], [-4])).toEqual([1, -4]);
  });

  test("by a constant, through a branch that data decides", () => {
    const f = (p) =>
      grad((x) =>
        cond(
          greater(p, 0),
          () => square(x),
          () => x,
        ),
      )(3);
    expect(bothWays(f, [1], [-1])).toEqual([6, 1]);
  });

  test("through loops, whether constants or data decide them", () => {
    using w = tfn.variable([1.5, 0.5]);
    const power = (x, limit) =>
      whileLoop(
        (n) => less(n, limit),
        (n, y) => [add(n, 1), mul(sin(y), mul(x, w))],
        [0, x],
      )[1];
    for (const limitOf of [(limit) => limit, () => 3]) {
      const results = bothWays(
        (x, limit) => [
          grad((at) => power(at, limitOf(limit)))(x),
          tfn.variableGrads(() => add(sum(w), sum(power(x, limitOf(limit))))).grads.get(w),
        ],
        [[1, 2], 3],
        [[1, 2], 0],
        [[0.5, 1], 1],
      );
      const unrolled = grad((x) => [1, 2, 3].reduce((y) => mul(sin(y), mul(x, w)), x));
      expect(results[0][0]).toEqual(near(evaluate(() => unrolled([1, 2]))));
    }
  });

  test("through a graph with a Case, a call and a TensorList", () => {
    const branches = [square, sin, tfn.exp].map((f) => graphOf([FLOAT], (x) => [f(x)]));
    const graph = graphOf([FLOAT, FLOAT], (x, which) => {
      const chosen = op("Case", [tfn.cast(which, "int32"), [x]], {
        branches,
        Tout: ["float32"],
        output_shapes: [[]],
      });
      const called = op("PartitionedCall", [[chosen]], { f: branches[0], Tout: ["float32"] });
      const empty = op("EmptyTensorList", [-1, -1], { element_dtype: "float32" });
      const list = [x, called].reduce((so, item) => op("TensorListPushBack", [so, item]), empty);
      return [op("TensorListStack", [list, -1], { element_dtype: "float32" })];
    });
    const results = bothWays(
      (x, which) => grad((at) => interpret(graph, [at, which])[0])(x),
      [1, 0],
      [1, 1],
      [1, 9],
    );
    expect(results).toEqual(near([5, 1 + Math.sin(2), 1 + 2 * Math.exp(2)]));
  });

  test.each([
    [() => grad((x) => op("Lu", [x]))([[1]]), "NO_GRADIENT", /^Lu: this op has no gradient/],
    [() => grad((x) => op("Zeta", [x, 1]))(2), "NO_GRADIENT", /^Zeta: .* by its input x/],
    [() => grad((x) => op("PreventGradient", [x], { message: "Why." }))(2), "NO_GRADIENT", /Why\./],
    [() => grad(square)(tfn.scalar(1, "int32")), "NO_GRADIENT", /Input 0 is int32/],
    [() => grad(tfn.argMax)([1]), "NO_GRADIENT", /result is int32/],
    [
      () => tfn.variableGrads(() => tfn.scalar(1)),
      "NO_GRADIENT",
      /depends on no trainable variable/,
    ],
    [() => tfn.variableGrads(() => tfn.ones([2])), "INVALID_ARGUMENT", /must be a scalar/],
    [() => grad(async (x) => x)(1), "INVALID_ARGUMENT", /a promise/],
    [() => grad(square)([1, 2], 1), "INVALID_ARGUMENT", /dy is float32 \[\]/],
    [
      () => grad(tfn.customGrad((x) => ({ value: x, gradFunc: (dy) => sum(dy) })))([1]),
      "INVALID_ARGUMENT",
      /gradFunc returned float32 \[\]/,
    ],
    [
      () => tfn.jit(grad((x) => sum(tfn.booleanMask(x, greater(x, 0)))))(tfn.tensor([1])),
      "TRACING",
      /depends on data/,
    ],
  ])("refuses %s", (body, code, pattern) => {
    expect(() => tfn.tidy(body)).toThrow(failure(code, pattern));
  });
});
