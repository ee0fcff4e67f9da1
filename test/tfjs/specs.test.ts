import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import * as tf from "@tfn/tfjs";
import { expect, test } from "vitest";
import { EXPECTED_FAILURES, EXPECTED_ON_WEBGPU } from "./expected-failures.ts";

test.each(["native", "wasm", "webgpu"] as const)(
  "TF.js's own specs pass on %s",
  async (backend) => {
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ["--conditions=tfn-source", join(import.meta.dirname, "run-specs.ts")],
      { env: { ...process.env, TFN_BACKEND: backend } },
    );
    const outcome = JSON.parse(stdout);
    const expected = Object.keys(backend === "webgpu" ? EXPECTED_ON_WEBGPU : EXPECTED_FAILURES);
    expect(outcome.backend).toBe(backend);
    expect(outcome.failures).toEqual(
      Object.fromEntries(expected.map((name) => [name, expect.any(String)])),
    );
    expect(outcome.passed).toBeGreaterThan(backend === "webgpu" ? 3750 : 3800);
  },
);

test("every kernel of the cpu backend is there", () => {
  const namesOn = (backend) => tf.getKernelsForBackend(backend).map(({ kernelName }) => kernelName);
  expect(namesOn("tfn").sort()).toEqual(namesOn("cpu").sort());
});
