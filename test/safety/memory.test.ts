import { beforeAll, describe, expect, test } from "vitest";
import { BACKENDS, IS_LONG, MOST_GROWTH, runScenario } from "./scenario.ts";

const LOOPS = ["decodeRunDispose", "loadDispose", "changingOps", "failingCalls"];

// In MiB: V8's own heap, spare buffers, and the holes in glibc's heap that are not yet worth giving back.
const SLACK = 256;
// With a small heap it is a few hundred. However slowly V8 marks, it finishes once 2 GiB have piled up.
const GARBAGE = 2048 + SLACK;
const BOUNDS = {
  largeTensors: SLACK,
  neverDisposeTensors: GARBAGE,
  neverDisposeFunctions: GARBAGE,
  neverDisposeModels: GARBAGE,
};

describe.each(BACKENDS)("%s", (backend) => {
  let results;
  beforeAll(
    () => {
      results = runScenario("memory", backend, ...LOOPS, "tooLarge", "pastTheKernels");
    },
    IS_LONG ? 0 : undefined,
  );

  test.each(LOOPS)("%s leaves RSS, threads, files and tensors flat", (name) => {
    expect(results[name]).toMatchObject({ files: 0, tensors: 0 });
    expect(results[name].threads).toBeLessThanOrEqual(0);
    expect(results[name].rss).toBeLessThan(MOST_GROWTH);
  });

  test.each(Object.entries(BOUNDS))("%s stays under %i MiB", (name, bound) => {
    expect(runScenario("memory", backend, name)[name]).toBeLessThan(bound);
  });

  test("an allocation that is too large throws, and the next op works", () => {
    expect(results.tooLarge).toEqual({ codes: ["RESOURCE_EXHAUSTED"], next: 2 ** 20, leaked: 0 });
  });

  test("a command on 2^31 elements is refused, unless libtensorflow can take it", () => {
    const eager = backend === "native" ? "no error" : "RESOURCE_EXHAUSTED";
    expect(results.pastTheKernels).toEqual({ compiled: ["RESOURCE_EXHAUSTED"], eager });
  });
});

test("garbage is collected before WebAssembly's memory is full", () => {
  const { neverDisposeNearCap } = runScenario("memory", "wasm", "neverDisposeNearCap");
  expect(neverDisposeNearCap).toBeLessThan(768);
});

test("WebAssembly is right after growth and above 2 GiB, and outlives a trap", () => {
  const { above2GiB, traps } = runScenario("wasm", "wasm", "above2GiB", "traps");
  expect(above2GiB).toMatchObject({ differences: [], isHigh: true, last: 1998 });
  expect(traps).toEqual({ codes: ["INTERNAL"], after: [2 ** 22, expect.closeTo(Math.tanh(1), 6)] });
});
