import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import * as tf from "@tfn/tfjs";
import { expect, test } from "vitest";
import { EXPECTED_FAILURES } from "./expected-failures.ts";

test.each(["native", "wasm"] as const)("TF.js's own specs pass on %s", async (backend) => {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--conditions=tfn-source", join(import.meta.dirname, "run-specs.ts")],
    { env: { ...process.env, TFN_BACKEND: backend } },
  );
  const outcome = JSON.parse(stdout);
  const expected = Object.keys(EXPECTED_FAILURES);
  expect(outcome.backend).toBe(backend);
  expect(outcome.failures).toEqual(
    Object.fromEntries(expected.map((name) => [name, expect.any(String)])),
  );
  expect(outcome.passed).toBeGreaterThan(3800);
});

test("every kernel of the cpu backend is there", () => {
  const namesOn = (backend) => tf.getKernelsForBackend(backend).map(({ kernelName }) => kernelName);
  expect(namesOn("tfn").sort()).toEqual(namesOn("cpu").sort());
});
