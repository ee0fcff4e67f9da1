import { DTYPES, decodeText, findOpDef, opNames } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { decodeOpList } from "../../packages/native/src/op-list.ts";
import { openAddon } from "../../packages/native/src/open-addon.ts";

const addon = openAddon();
const { TF_FLOAT, TF_STRING, TF_RESOURCE } = addon.dtypes;
const INVALID_ARGUMENT = expect.objectContaining({ status: 3 });
const one = Float32Array.of(1);

test("the dtype codes are TensorFlow's", () => {
  expect(Object.values(addon.dtypes)).toEqual(Object.values(DTYPES).map(({ code }) => code));
});

test("the snapshot says what the library says", () => {
  const ops = decodeOpList(addon.getOpList());
  expect(opNames()).toEqual(
    expect.arrayContaining(ops.map(({ name }) => name).filter((name) => name[0] !== "_")),
  );
  for (const op of ops) {
    const snapshot = findOpDef(op.name);
    if (!snapshot) continue;
    const attrs = op.attrs.map((attr) => ({
      ...attr,
      allowed: attr.allowed && [...new Set(attr.allowed)].sort(),
    }));
    const notRef = (arg) => ({ isRef: false, ...arg });
    expect({ ...snapshot, attrs: snapshot.attrs.map(({ implemented, ...attr }) => attr) }).toEqual({
      ...op,
      inputs: op.inputs.map(notRef),
      outputs: op.outputs.map(notRef),
      attrs,
    });
  }
});

test.each([
  ["a negative size", TF_FLOAT, [-1], one],
  ["a fractional size", TF_FLOAT, [0.5], one],
  ["overflowing sizes", TF_FLOAT, [2 ** 40, 2 ** 40, 0], new Float32Array(0)],
  ["rank 255", TF_FLOAT, new Array(255).fill(1), one],
  ["too little data", TF_FLOAT, [2], one],
  ["too much data", TF_FLOAT, [0], one],
  ["half an element", TF_FLOAT, [1], new Uint8Array(6)],
  ["a plain array", TF_FLOAT, [1], [1]],
  ["an unknown dtype", 99, [1], one],
  ["a resource", TF_RESOURCE, [1], one],
  ["text in place of bytes", TF_STRING, [1], ["a"]],
  ["too few strings", TF_STRING, [2], [one]],
])("createTensor refuses %s", (_, ...args) => {
  expect(() => addon.createTensor(...args)).toThrow(INVALID_ARGUMENT);
  expect(addon.getNumOfTensors()).toBe(0);
});

test("a deleted id stays invalid when its slot is reused", () => {
  const stale = addon.createTensor(TF_FLOAT, [], one);
  addon.deleteTensor(stale);
  const live = addon.createTensor(TF_STRING, [], [Uint8Array.of(97)]);
  for (const id of [stale, -1, live + 0.5, 2 ** 32 + live, Number.NaN, "0", undefined]) {
    expect(() => addon.tensorStringsSync(id)).toThrow(INVALID_ARGUMENT);
    expect(() => addon.deleteTensor(id)).toThrow(INVALID_ARGUMENT);
  }
  expect(addon.tensorStringsSync(live).map(decodeText)).toEqual(["a"]);
  addon.deleteTensor(live);
});

test("reads and views must match the tensor", () => {
  const id = addon.createTensor(TF_FLOAT, [], one);
  expect(() => addon.tensorDataSync(id, new Float32Array(2))).toThrow(INVALID_ARGUMENT);
  expect(() => addon.tensorStringsSync(id)).toThrow(INVALID_ARGUMENT);
  expect(() => addon.viewTensor(id, TF_FLOAT, [2])).toThrow(INVALID_ARGUMENT);
  expect(() => addon.viewTensor(id, TF_STRING, [])).toThrow(INVALID_ARGUMENT);
  addon.deleteTensor(id);
});

test("borrowed bytes never reach TensorFlow, which might free them on another thread", () => {
  const id = addon.borrowBytes(new Float32Array(64));
  const op = addon.prepareOp("Neg", [], [], 1, 1);
  expect(() => addon.executeOp(op, [id])).toThrow(INVALID_ARGUMENT);
  addon.deleteOp(op);
  addon.deleteTensor(id);
});

test("an op refuses the wrong number of inputs", () => {
  const id = addon.createTensor(TF_FLOAT, [], one);
  const op = addon.prepareOp("Neg", [], [], 1, 1);
  for (const ids of [[], [id, id]])
    expect(() => addon.executeOp(op, ids)).toThrow(INVALID_ARGUMENT);
  addon.deleteOp(op);
  addon.deleteTensor(id);
});

test("every export that takes arguments refuses those of the wrong type", () => {
  const takesNone = /^(get|is|list|clear|start)/;
  for (const [name, method] of Object.entries(addon)) {
    if (typeof method !== "function" || takesNone.test(name)) continue;
    for (const value of [undefined, null, {}, 1n, Symbol.iterator, -1]) {
      expect(() => method(value, value, value, value, value), name).toThrow(INVALID_ARGUMENT);
    }
  }
});
