import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { loadModel } from "tfn";
import { expect, test } from "vitest";
import { taskOf } from "./archives.ts";
import { FIXTURES, findCases, modelPathOf } from "./find-cases.ts";
import { failure, fixture, useBackend } from "./support.ts";

useBackend("wasm");

const RUNS = Number(process.env.TFN_FUZZ_RUNS ?? 100);
const bytesOf = (name) => readFileSync(fixture(`tflite_${name}`, "model.tflite"));
const MODELS = findCases()
  .filter(({ folder, spec }) => spec.format === "tflite" && folder.startsWith(FIXTURES))
  .map((found) => [found.name, readFileSync(modelPathOf(found))]);
const BUNDLE = taskOf({ "a.tflite": bytesOf("classifier"), "b.tflite": bytesOf("state") });
const FILES = [...MODELS.map(([name, bytes]) => [`${name}.tflite`, bytes]), ["m.task", BUNDLE]];

/** A changed byte may name an unknown op, a file that is elsewhere, or a variable that nothing sets. */
const WELL_FORMED = ["UNSUPPORTED", "PERMISSION_DENIED", "FAILED_PRECONDITION"];

const refuses = (name, bytes, pattern) =>
  expect(loadModel({ [name]: bytes })).rejects.toEqual(failure("INVALID_FILE", pattern));

test.each(FILES)("%s, cut short, is an invalid file", async (name, bytes) => {
  for (const length of [1, 7, 8, 40, bytes.length >> 2, bytes.length >> 1, bytes.length - 8])
    await refuses(name, bytes.subarray(0, length), new RegExp(`^${name}: `));
});

test.each(FILES)(
  "changed bytes in %s give a model, or an error that blames it",
  async (name, original) => {
    const edit = fc.tuple(fc.noBias(fc.nat(original.length - 1)), fc.nat(255));
    const loads = async (edits) => {
      const bytes = Buffer.from(original);
      for (const [at, value] of edits) bytes[at] = value;
      const outcome = await loadModel({ [name]: bytes }).catch((error) => error);
      if (!(outcome instanceof Error)) return outcome.dispose();
      expect(["INVALID_FILE", ...WELL_FORMED], outcome.stack).toContain(outcome.code);
      expect(outcome.file).toBeDefined();
    };
    const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
    await fc.assert(fc.asyncProperty(edits, loads), { seed: 1, numRuns: Math.ceil(RUNS / 4) });
  },
);

test("a bundle's error names the model in it", async () => {
  const good = bytesOf("state");
  const withMember = (bytes) => taskOf({ "a.tflite": good, "b.tflite": bytes });
  await refuses("m.task", withMember(good.subarray(0, 99)), /m\.task\/b\.tflite: .*truncated/);
  await refuses("m.task", withMember(Buffer.from("{ }")), /m\.task\/b\.tflite: .*not a/);
});

test("a bundle that is cut short does not pass for the bundle in it", async () => {
  const bytes = taskOf({ "inner.task": BUNDLE, "c.tflite": bytesOf("state") });
  await refuses("m.task", bytes.subarray(0, -999), /truncated/);
});

/** Changes every list of int32s that is `from`. */
function withList(original, from, to) {
  const [old, fresh] = [from, to].map((items) =>
    Buffer.from(Int32Array.of(items.length, ...items).buffer).toString("latin1"),
  );
  return Buffer.from(original.toString("latin1").replaceAll(old, fresh), "latin1");
}

test("a state or a sparse tensor that claims gigabytes is refused before it is made", async () => {
  const HUGE = [30_000, 30_000];
  await refuses("m.tflite", withList(bytesOf("recurrent"), [2, 24], HUGE), /far larger/);
  await refuses("m.tflite", withList(bytesOf("sparse"), [8, 16], HUGE), /far larger/);
});
