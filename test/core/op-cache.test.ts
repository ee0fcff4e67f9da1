import * as tfn from "@tfn/core";
import { KeyTrie, setBackend } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { expect, test } from "vitest";

setBackend(await createWasmBackend({ threads: 1 }));

test("a trie tells apart whatever differs, and finds it again", () => {
  const long = (last) => [1, 2, 3, 4, 5, 6, 7, 8, last];
  const shared = {};
  const values = () => [
    0,
    -0,
    "0",
    0n,
    NaN,
    null,
    undefined,
    true,
    "true",
    [],
    [[]],
    [0],
    [-0],
    [[1], 2],
    [1, [2]],
    [[1, 2]],
    long(9),
    long(10),
    Uint8Array.of(1),
    shared,
  ];
  const trie = new KeyTrie();
  const nodes = () => values().map((value) => trie.byAttrs({ value }));
  const [first, second] = [nodes(), nodes()];
  expect(new Set(first).size).toBe(first.length);
  expect(second.every((node, index) => node === first[index])).toBe(true);
});

test("plain operands are read afresh at each call", () => {
  tfn.tidy(() => {
    const x = tfn.tensor([
      [1, 2],
      [3, 4],
    ]);
    const axes = [0];
    expect(tfn.sum(x, axes).arraySync()).toEqual([4, 6]);
    axes[0] = 1;
    expect(tfn.sum(x, axes).arraySync()).toEqual([3, 7]);
    expect([0, -0].map((zero) => tfn.div(1, zero).arraySync())).toEqual([Infinity, -Infinity]);
    expect(() => tfn.add(tfn.cast(x, "int32"), 0.5)).toThrow("cannot be held as int32");
  });
});

test("writing to a result's data changes no later operand", () => {
  const same = () => tfn.executeOp("Identity", [[1, 2]])[0];
  tfn.tidy(() => same().dataSync().fill(9));
  expect(tfn.tidy(() => same().arraySync())).toEqual([1, 2]);
});
