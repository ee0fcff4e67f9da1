import { setBackend } from "@tfn/core/internal";
import { createWasmBackendSync } from "@tfn/wasm";
import * as tfn from "tfn";
import { afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { fixture, onBothBackends, valuesOf } from "../models/support.ts";
import { declareSharingTests } from "./sharing-cases.ts";

describe.each([
  ["native", () => tfn.init({ backend: "native" })],
  ["wasm", () => tfn.init({ backend: "wasm", threads: 2 })],
  ["wasm with no workers", () => setBackend(createWasmBackendSync())],
])("%s", (_name, start) => {
  let before;
  beforeAll(start);
  beforeEach(() => {
    before = tfn.memory();
  });
  afterEach(() => expect(tfn.memory()).toEqual(before));
  declareSharingTests(async (name, ...args) => (await import("./sharing.ts"))[name](...args));
});

onBothBackends(() => {
  test("compiled functions that share a model's state change it in the order of their calls", async () => {
    using model = await tfn.loadModel(fixture("stateful"));
    using reference = await tfn.loadModel(fixture("stateful"));
    const adding = () => tfn.jit((times) => model.apply(times, { signature: "add" }));
    using first = adding();
    using second = adding();
    const counts = [300, 1, 40, 2];
    const runs = counts.map((count, at) => {
      using times = tfn.scalar(count, "int32");
      return [first, second][at % 2].run([times]).then(valuesOf);
    });
    const expected = counts.map((count) => valuesOf(reference.apply(count, { signature: "add" })));
    expect(await Promise.all(runs)).toEqual(expected);
  });
});
