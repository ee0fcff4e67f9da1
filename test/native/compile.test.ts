import { dispose, executeOp, raw, tensor } from "@tfn/core";
import { expect, test } from "vitest";
import { countingLoop, graphOf } from "./graphs.ts";
import { backend, take, withCode } from "./setup.ts";

function compile(graph) {
  const executable = backend.compile(graph);
  return Object.assign(executable, { [Symbol.dispose]: executable.dispose });
}

const affine = () => graphOf(["float32"], (x) => [raw.AddV2({ x: raw.Mul({ x, y: 2 }), y: 1 })]);

test("one executable takes any shape, on this thread or off it", async () => {
  using f = compile(affine());
  using a = tensor([1, 2]);
  using b = tensor([[3]]);
  expect(f.runSync([a]).map(take)).toEqual([[3, 5]]);
  expect((await f.run([b])).map(take)).toEqual([[[7]]]);
});

test("outputs may be inputs, constants or repeats, or there may be none", () => {
  using f = compile(graphOf(["float32", "string"], (x, text) => [text, x, x, tensor(["c"])]));
  using none = compile(graphOf([], () => []));
  using x = tensor(1);
  using text = tensor("t");
  expect(f.runSync([x, text]).map(take)).toEqual(["t", 1, 1, ["c"]]);
  expect(none.runSync([])).toEqual([]);
});

test("list outputs and any node names", () => {
  const graph = graphOf(["float32"], (input) => {
    const { values, indices } = raw.TopKV2({ input, k: 2 });
    return [...raw.Unpack({ value: values, num: 2 }).reverse(), indices];
  });
  using f = compile({ ...graph, nodes: graph.nodes.map((node) => ({ ...node, name: "^a:b é" })) });
  using x = tensor([3, 9, 4]);
  expect(f.runSync([x]).map(take)).toEqual([4, 9, [1, 2]]);
});

test("stateful nodes run in order, even those whose results are unused", () => {
  using f = compile(
    graphOf(["resource"], (resource) => {
      const reads = Array.from({ length: 20 }, (_, step) => {
        raw.AssignVariableOp({ resource, value: step });
        return raw.ReadVariableOp({ resource, dtype: "float32" });
      });
      raw.AssignAddVariableOp({ resource, value: 100 });
      return reads;
    }),
  );
  using resource = raw.VarHandleOp({ dtype: "float32", shape: [] });
  for (let round = 0; round < 20; round++) {
    expect(f.runSync([resource]).map(take)).toEqual(Array.from({ length: 20 }, (_, step) => step));
    expect(take(raw.ReadVariableOp({ resource, dtype: "float32" }))).toBe(119);
  }
});

test("effects inside a branch happen", () => {
  const branch = (value) =>
    graphOf(["resource"], (resource) => raw.AssignVariableOp({ resource, value }) ?? []);
  const attrs = { then_branch: branch(1), else_branch: branch(2), Tout: [] };
  using f = compile(
    graphOf(["bool", "resource"], (condition, resource) => {
      executeOp("If", [condition, [resource]], attrs);
      return [raw.ReadVariableOp({ resource, dtype: "float32" })];
    }),
  );
  using resource = raw.VarHandleOp({ dtype: "float32", shape: [] });
  for (const [value, expected] of [
    [true, 1],
    [false, 2],
  ]) {
    using condition = tensor(value);
    expect(f.runSync([condition, resource]).map(take)).toEqual([expected]);
  }
});

test("a very large constant", () => {
  const table = new Float32Array(2 ** 22).map((_, index) => index);
  using f = compile(
    graphOf(["int32"], (indices) => [
      raw.Neg({ x: raw.GatherV2({ params: tensor(table), indices, axis: 0 }) }),
    ]),
  );
  using indices = tensor([1, 2 ** 22 - 1], [2], "int32");
  expect(f.runSync([indices]).map(take)).toEqual([[-1, 1 - 2 ** 22]]);
});

test("one tensor fed 1,000 times is copied once and stays intact", async () => {
  using f = compile(affine());
  const before = backend.counts().handles;
  using x = tensor(new Float32Array(256).fill(1));
  for (let round = 0; round < 1000; round++) dispose(await f.run([x]));
  expect(backend.counts().handles).toBe(before + 1);
  expect(new Set(take(f.runSync([x])[0]))).toEqual(new Set([3]));
});

test("100 runs at once each get their answer, though inputs and graph are disposed", async () => {
  const f = compile(affine());
  const runs = Array.from({ length: 100 }, (_, value) => {
    using x = tensor(value);
    return f.run([x]);
  });
  f.dispose();
  expect((await Promise.all(runs)).flat().map(take)).toEqual(runs.map((_, value) => 2 * value + 1));
  await expect(f.run([])).rejects.toEqual(withCode("DISPOSED"));
});

test("endless loops leave this thread free, and stop when cancelled", async () => {
  using f = compile(countingLoop());
  using zero = tensor(0n);
  using never = tensor(2n ** 62n);
  using ten = tensor(10n);
  const controller = new AbortController();
  // More than there are threads, so that some are cancelled while they wait.
  const runs = Array.from({ length: 6 }, () =>
    f.run([zero, never], controller.signal).catch((error) => error),
  );
  await new Promise((resolve) => setTimeout(resolve, 100));
  controller.abort();
  expect(await Promise.all(runs)).toEqual(runs.map(() => withCode("CANCELLED")));
  expect((await f.run([zero, ten])).map(take)).toEqual([10n]);
  await expect(f.run([zero, ten], controller.signal)).rejects.toEqual(withCode("CANCELLED"));
});

test("failures are TfnErrors that name the node", async () => {
  const graph = graphOf(["int32"], (indices) => [raw.GatherV2({ params: [1], indices, axis: 0 })]);
  using f = compile({
    ...graph,
    nodes: graph.nodes.map((node) => ({ ...node, name: "embedding" })),
  });
  using index = tensor([5], [1], "int32");
  using wrongType = tensor([0]);
  expect(() => f.runSync([index])).toThrow(withCode("INVALID_ARGUMENT", /5.*embedding/s));
  await expect(f.run([index])).rejects.toEqual(withCode("INVALID_ARGUMENT", /5/));
  await expect(f.run([wrongType])).rejects.toEqual(withCode("INVALID_ARGUMENT", /int32/));
  await expect(f.run([])).rejects.toEqual(
    withCode("INVALID_ARGUMENT", /takes \(int32\), but got \(\)/),
  );
});
