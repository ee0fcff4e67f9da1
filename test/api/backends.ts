import { memory, range, reshape, tidy } from "@tfn/core";
import { clearOpCache, setBackend, sizeOf, withBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { afterEach, beforeEach, describe, expect } from "vitest";

const wasm = await createWasmBackend({ threads: 1 });
const BACKENDS = {
  native: () => createNativeBackend({ engine: "libtensorflow" }),
  "native, compiling to our kernels": () => createNativeBackend({ engine: "auto" }),
  wasm: () => wasm,
};

/** Enough for tests that compile next to nothing. */
export const EAGER_BACKENDS = ["native", "wasm"];

function liveTensors() {
  clearOpCache();
  return memory().tensors;
}

/** Declares the same tests for each backend. A test that leaks a tensor fails. */
export function onEachBackend(declare, names = Object.keys(BACKENDS)) {
  describe.each(names)("%s", (name) => {
    let before;
    beforeEach(() => {
      setBackend(BACKENDS[name]());
      before = liveTensors();
    });
    afterEach(() => {
      expect(liveTensors(), "live tensors").toBe(before);
    });
    declare(name, (body) => withBackend(BACKENDS[name](), body));
  });
}

/** Matches any nesting of numbers, to a number of decimal places. */
export function near(expected, digits = 4) {
  if (Number.isFinite(expected)) return expect.closeTo(expected, digits);
  if (Array.isArray(expected)) return expected.map((item) => near(item, digits));
  if (typeof expected !== "object" || expected === null) return expected;
  return Object.fromEntries(
    Object.entries(expected).map(([key, item]) => [key, near(item, digits)]),
  );
}

/** The values of any nesting of tensors, which are then disposed. */
export function valuesOf(nest) {
  if (typeof nest === "bigint") return Number(nest);
  if (Array.isArray(nest)) return nest.map(valuesOf);
  if (typeof nest !== "object" || nest === null) return nest;
  if (!nest.arraySync) {
    return Object.fromEntries(Object.entries(nest).map(([key, item]) => [key, valuesOf(item)]));
  }
  const values = valuesOf(nest.arraySync());
  if (!nest.assign) nest.dispose();
  return values;
}

/** The values that `body` gives. Nothing that it makes is left alive. */
export const evaluate = (body) => valuesOf(tidy(body));

/** A tensor of 0, 1, 2 and so on. */
export const counting = (...shape) => reshape(range(0, sizeOf(shape)), shape);

export const failure = (code, pattern = /./) =>
  expect.objectContaining({ name: "TfnError", code, message: expect.stringMatching(pattern) });
