import { memory } from "@tfn/core";
import { setBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { afterEach, beforeEach, expect } from "vitest";

export const backend = createNativeBackend({ threads: 2, engine: "libtensorflow" });
setBackend(backend);

const counts = () => ({ ...backend.counts(), tensors: memory().tensors });
let before;
beforeEach(() => {
  before = counts();
});
afterEach(() => {
  expect(counts()).toEqual(before);
});

/** The tensor's values, after which it is disposed. */
export function take(tensor) {
  using owned = tensor;
  return owned.arraySync();
}

export const withCode = (code, pattern = /./) =>
  expect.objectContaining({ name: "TfnError", code, message: expect.stringMatching(pattern) });
