import { jit, tensor, tidy, variable } from "@tfn/core";
import { op } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { failure, onEachBackend } from "./backends.ts";

const valueOfCall = (fn, ...args) =>
  tidy(() => fn(...args.map((arg) => (Array.isArray(arg) ? tensor(arg) : arg))).arraySync());

onEachBackend(() => {
  test("it traces once for each shape and each plain argument", () => {
    using scale = jit((x, factor) => op("Mul", [x, factor]));
    const calls = [
      [[1, 2], 2],
      [[3, 4], 2],
      [[5], 2],
      [[5], 0],
      [[5], -0],
      [[6, 7], 2],
    ];
    expect(calls.map((args) => valueOfCall(scale, ...args))).toEqual([
      [2, 4],
      [6, 8],
      [10],
      [0],
      [-0],
      [12, 14],
    ]);
    expect(scale.traceCount).toBe(4);
  });

  test("it keeps only the latest maxTraces traces", () => {
    using negate = jit((x) => op("Neg", [x]), { maxTraces: 1 });
    for (const values of [[1], [1, 2], [1]]) valueOfCall(negate, values);
    expect(negate.traceCount).toBe(3);
  });

  test("results keep their nesting, and each belongs to the caller", () => {
    using x = tensor([1]);
    using spread = jit(({ value }) => ({ same: [value, value], label: "a" }));
    const { same, label } = spread({ value: x });
    same[0].dispose();
    expect([label, same[1].arraySync(), x.arraySync()]).toEqual(["a", [1], [1]]);
    same[1].dispose();
  });

  test("variables are read and assigned on every call", () => {
    using total = variable([0]);
    using step = jit((x) => {
      const before = total.read();
      total.assignAdd(x);
      return op("Pack", [[before, total]]);
    });
    expect(valueOfCall(step, [2])).toEqual([[0], [2]]);
    total.assign([10]);
    expect(valueOfCall(step, [3])).toEqual([[10], [13]]);
    expect([total.arraySync(), step.traceCount]).toEqual([[13], 1]);
  });

  test("overlapping runs each see what the one before assigned", async () => {
    using total = variable(0);
    const add = jit((x) => total.assignAdd(x).read());
    const runs = [1, 2, 4].map((value) => tidy(() => [add.run([tensor(value)])])[0]);
    add.dispose();
    const results = await Promise.all(runs);
    expect(results.map((result) => result.arraySync())).toEqual([1, 3, 7]);
    for (const result of results) result.dispose();
  });

  test("a run with a disposed argument holds on to none of the others", async () => {
    using add = jit((a, b) => op("AddV2", [a, b]));
    using first = tensor(1);
    const second = tensor(2);
    second.dispose();
    await expect(add.run([first, second])).rejects.toMatchObject({ code: "DISPOSED" });
  });

  test("the tensors in a Map are inputs", () => {
    using negate = jit((named) => op("Neg", [named.get("x")]));
    const call = (x) => tidy(() => negate(new Map([["x", tensor(x)]])).arraySync());
    expect([call(1), call(5), negate.traceCount]).toEqual([-1, -5, 1]);
  });

  test("with constantWeights, an assignment brings a new trace", () => {
    using weights = variable([[2]]);
    using apply = jit((x) => op("MatMul", [x, weights]), { constantWeights: true });
    expect([valueOfCall(apply, [[3]]), valueOfCall(apply, [[4]])]).toEqual([[[6]], [[8]]]);
    weights.assign([[5]]);
    expect([valueOfCall(apply, [[3]]), apply.traceCount]).toEqual([[[15]], 2]);
  });

  test("a call that fails assigns nothing", () => {
    using picked = variable(0);
    using pick = jit((index) => picked.assign(op("GatherV2", [[5, 6], index, 0])).read());
    expect(() => valueOfCall(pick, Int32Array.of(1))).toThrow(
      failure("INVALID_ARGUMENT", /typed arrays/),
    );
    using outside = tensor(7, [], "int32");
    expect(() => pick(outside)).toThrow(failure("INVALID_ARGUMENT", /7/));
    expect(picked.arraySync()).toBe(0);
  });

  test("a tensor that it closes over may be disposed after the trace", () => {
    const offsets = tensor(new Float32Array(100).fill(2));
    using shift = jit((x) => op("AddV2", [x, offsets]));
    valueOfCall(shift, [1]);
    offsets.dispose();
    expect(valueOfCall(shift, [3])[99]).toBe(5);
  });

  test("a trace can read shapes, but not data", () => {
    using sized = jit((x) => op("Mul", [x, op("Size", [x]).arraySync()]));
    expect(valueOfCall(sized, [1, 2])).toEqual([2, 4]);
    using nosy = jit((x) => tensor(x.dataSync()));
    expect(() => valueOfCall(nosy, [1])).toThrow(failure("TRACING", /no data/));
    using waiting = jit(async (x) => x);
    expect(() => valueOfCall(waiting, [1])).toThrow(failure("TRACING", /synchronous/));
  });

  test("one compiled function may call another", () => {
    using inner = jit((x) => op("Square", [x]));
    using outer = jit((x) => inner(inner(x)));
    expect(valueOfCall(outer, [3])).toEqual([81]);
  });

  test("runs in flight borrow their inputs only until they start", async () => {
    using negate = jit((x) => op("Neg", [x]));
    const runs = [1, 2, 3].map(async (value) => {
      const x = tensor(new Float32Array(100).fill(value));
      const running = negate.run([x]);
      x.dispose();
      using result = await running;
      return result.dataSync()[0];
    });
    expect(await Promise.all(runs)).toEqual([-1, -2, -3]);
    using x = tensor(1);
    await expect(negate.run([x], { signal: AbortSignal.abort() })).rejects.toEqual(
      failure("CANCELLED"),
    );
  });
});
