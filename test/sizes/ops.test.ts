/** A plan that was made for many sizes gives the bits, and the errors, of one made for the size alone. */
import { createWasmBackend } from "@tfn/wasm";
import { expect, test } from "vitest";
import { nameOf } from "../conformance/case.ts";
import { familyNames, loadFamilies } from "../conformance/suite.ts";
import { dtypesOf, variantOf } from "../conformance/variant.ts";
import { checkResizing } from "./resizing.ts";

const ROUNDS = Number(process.env.TFN_RESIZINGS ?? 3);
const wasm = await createWasmBackend({ threads: 1 });
const planned = familyNames().filter((name) => !/^host|^codecs/.test(name));

for (const { name, cases } of await loadFamilies(planned)) {
  test(name, () => {
    let state = 1;
    const random = () => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return state / 2 ** 32;
    };
    const failures = cases.flatMap((testCase) => {
      const dtypes = dtypesOf(testCase, wasm);
      const variant = variantOf(testCase, dtypes.includes("float32") ? "float32" : dtypes[0]);
      return checkResizing(variant, wasm, random, ROUNDS).map(
        (each) => `${nameOf(testCase)} ${each}`,
      );
    });
    expect(failures).toEqual([]);
  });
}
