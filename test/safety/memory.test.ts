import { beforeAll, describe, expect, test } from "vitest";
import { BACKENDS, IS_LONG, runScenario } from "./scenario.ts";

const LOOPS = ["decodeRunDispose", "loadDispose", "changingOps", "failingCalls"];
const BOUNDED = [
  "largeTensors",
  "neverDisposeTensors",
  "neverDisposeFunctions",
  "neverDisposeModels",
];

// In MiB. V8 sizes its own heap by tens of them; a tensor lost each round would cost 100 or more.
const MOST_GROWTH = 48;
// V8 lets several hundred MiB pile up between collections. The loops drop 2.4 GiB, or 18 when long.
const MOST_GARBAGE = 1024;

describe.each(BACKENDS)("%s", (backend) => {
  let results;
  beforeAll(
    () => {
      results = runScenario("memory", backend, ...LOOPS, "tooLarge", ...BOUNDED);
    },
    IS_LONG ? 0 : undefined,
  );

  test.each(LOOPS)("%s leaves RSS, threads, files and tensors flat", (name) => {
    expect(results[name]).toMatchObject({ files: 0, tensors: 0 });
    expect(results[name].threads).toBeLessThanOrEqual(0);
    expect(results[name].rss).toBeLessThan(MOST_GROWTH);
  });

  test.each(BOUNDED)("%s stays bounded", (name) => {
    expect(results[name]).toBeLessThan(MOST_GARBAGE);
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
