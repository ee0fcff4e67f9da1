import { beforeAll, describe, expect, test } from "vitest";
import { BACKENDS, IS_LONG, MOST_GROWTH, runScenario } from "./scenario.ts";

const LOOPS = ["decodeRunDispose", "loadDispose", "changingOps", "failingCalls"];

// In MiB. A collection is forced after this much, so neither a busy machine nor a long loop adds to it.
const GARBAGE = 128;
// V8's own heap, spare buffers, and the holes in glibc's heap that are not yet worth giving back.
const SLACK = 128;
// A compiled constant also has a copy in JavaScript's heap, which goes one collection later, and
// the sizes are mixed, so more of the holes stay.
const COMPILED = 3 * GARBAGE + 2 * SLACK;
const BOUNDS = {
  largeTensors: 2 * SLACK,
  neverDisposeTensors: GARBAGE + SLACK,
  neverDisposeFunctions: COMPILED,
  neverDisposeModels: COMPILED,
};

describe.each(BACKENDS)("%s", (backend) => {
  let results;
  beforeAll(
    () => {
      results = runScenario("memory", backend, ...LOOPS, "tooLarge");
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
});

test("WebAssembly is right after growth and above 2 GiB, and outlives a trap", () => {
  const { above2GiB, traps } = runScenario("wasm", "wasm", "above2GiB", "traps");
  expect(above2GiB).toMatchObject({ differences: [], isHigh: true, last: 1998 });
  expect(traps).toEqual({ codes: ["INTERNAL"], after: [2 ** 22, expect.closeTo(Math.tanh(1), 6)] });
});
