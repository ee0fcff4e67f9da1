/** What the conformance cases cannot see: costs, lifetimes and output. */
import { executeOp, grad, memory, tensor, tidy } from "@tfn/core";
import { op, setBackend } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { expect, test, vi } from "vitest";
import { failure } from "./backends.ts";

setBackend(await createWasmBackend({ threads: 1 }));
const floats = { element_dtype: "float32" } as const;

test("a new version of a list holds one more tensor, however long the list is", () => {
  tidy(() => {
    const item = tensor(1);
    let list = op("EmptyTensorList", [-1, -1], floats);
    const before = memory().tensors;
    for (let count = 0; count < 5000; count++) list = op("TensorListPushBack", [list, item]);
    expect(memory().tensors - before).toBe(2 * 5000);
  });
});

test("an element goes with the last version of the list that has it", () => {
  const before = memory().bytes;
  const first = tidy(() =>
    op("TensorListSetItem", [
      op("TensorListReserve", [-1, 2 ** 30], floats),
      2 ** 29,
      new Float32Array(1000),
    ]),
  );
  using _second = op("TensorListSetItem", [first, 2 ** 29, 0]);
  expect(memory().bytes - before).toBe(4004);
  first.dispose();
  expect(memory().bytes - before).toBe(4);
});

test("a resource variable's value goes with its last handle", () => {
  const before = memory();
  const handle = op("VarHandleOp", [], { dtype: "float32", shape: null });
  const alias = op("Identity", [handle]);
  executeOp("AssignVariableOp", [handle, new Float32Array(1000)]);
  handle.dispose();
  expect(memory().bytes - before.bytes).toBe(4000);
  alias.dispose();
  expect(memory()).toEqual(before);
});

test("gradients pass through a list", () => {
  const second = (x) =>
    op("TensorListGetItem", [op("TensorListFromTensor", [x, -1]), 1, -1], floats);
  expect(tidy(() => grad(second)(tensor([5, 6, 7])).arraySync())).toEqual([0, 1, 0]);
});

test("Assert shows its data, and PrintV2 writes to the console", () => {
  expect(() => executeOp("Assert", [false, ["x is", [1.5, 2]]])).toThrow(
    failure("INVALID_ARGUMENT", /assertion failed: x is \[1.5 2\]/),
  );
  using log = vi.spyOn(console, "log").mockImplementation(() => {});
  executeOp("PrintV2", ["é"], { output_stream: "stdout" });
  expect(log.mock.calls).toEqual([["é"]]);
});

test("a result too large to hold is refused", () => {
  const tooMuch = failure("RESOURCE_EXHAUSTED");
  expect(() => executeOp("SparseFillEmptyRows", [[[0]], [1], [2 ** 40], 0])).toThrow(tooMuch);
  expect(() => executeOp("SparseToDense", [0, [2 ** 30], "a", ""])).toThrow(tooMuch);
});
