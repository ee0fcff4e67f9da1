/** The native backend with no libtensorflow. */
import { createNativeBackend } from "@tfn/native";
import * as tfn from "tfn";
import { beforeEach, expect, test } from "vitest";
import { checkKnownAnswers } from "../../packages/native/src/self-check.ts";
import { fixture } from "../models/support.ts";

const ALONE = { backend: "native", library: false };
beforeEach(() => tfn.init(ALONE));

test("it runs strings, rare ops and every dtype, and never opens the library", () => {
  expect(tfn.backend().tensorflowVersion).toBeUndefined();
  const text = tfn.raw.StaticRegexReplace({ input: ["a-b"], pattern: "-", rewrite: "+" });
  expect(text.arraySync()).toEqual(["a+b"]);
  expect(tfn.add(tfn.tensor([1.5], null, "float64"), 1).arraySync()).toEqual([2.5]);
  expect(process.report.getReport().sharedObjects.join()).not.toMatch(/libtensorflow/);
});

test.each([
  ["an op", () => tfn.raw.Eig({ input: tfn.eye(2), Tout: "complex64" })],
  ["the engine", () => tfn.init({ library: false, engine: "libtensorflow" })],
  ["the loader", () => tfn.loadModel(fixture("dense_exported"), { loader: "libtensorflow" })],
  ["custom ops", () => tfn.loadOpLibrary("ops.so")],
  ["a second CPU", () => tfn.init({ ...ALONE, virtualCpus: 2 })],
  ["a cluster", () => tfn.joinCluster({ workers: ["localhost:1"] })],
])("%s says how to get it", (_, use) =>
  expect(async () => use()).rejects.toThrow(/needs libtensorflow\. Leave out `library: false`/),
);

test("a GPU asks for the CUDA build", () =>
  expect(tfn.init({ ...ALONE, device: "gpu" })).rejects.toThrow(/tfn install cuda/));

test("the check at init passes sound kernels, and names what others get wrong", () => {
  const backend = createNativeBackend({ library: false });
  checkKnownAnswers(backend);
  const prepare = (call) => backend.prepare(call.op === "Exp" ? { ...call, op: "Neg" } : call);
  expect(() => checkKnownAnswers({ ...backend, prepare })).toThrow(/for exp, not 1/);
});

test("the library can still be opened later", async () => {
  using before = tfn.neg([1, 2]);
  expect((await tfn.init({ backend: "native" })).tensorflowVersion).toMatch(/^2\./);
  expect(tfn.raw.AsString({ input: tfn.cast(before, "int32") }).arraySync()).toEqual(["-1", "-2"]);
});
