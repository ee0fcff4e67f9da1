import { join } from "node:path";
import { unzipSync } from "fflate";
import * as tfn from "tfn";
import { beforeAll, expect, test } from "vitest";
import { failure, fixture, serveFiles, useBackend, valuesOf } from "../models/support.ts";
import { expectOutput, FILES, filesOf, jsonAt, onDisk } from "./files.ts";

useBackend("wasm");

/** The model of the "layouts" files, unless the options change it. */
const build = ({ names = ["a", "b"], units = 2 } = {}) =>
  tfn.sequential([
    tfn.input({ shape: [2, 2] }),
    tfn.layers.dense({ units: 5, name: names[0] }),
    tfn.layers.dense({ units, name: names[1] }),
  ]);

// The first draw puts the generator's state on the backend, for good.
beforeAll(async () => {
  await tfn.init({ backend: "wasm", threads: 1 });
  build().dispose();
});

const weightsOf = (model) => valuesOf(model.getWeights());
const [H5, KERAS] = [FILES["layouts/plain.h5"], FILES["layouts/plain.keras"]];
const WEIGHTS = unzipSync(KERAS)["model.weights.h5"];

test.each([
  ["the bytes of an .h5 file", () => H5],
  ["a Blob of a .keras file", () => new Blob([KERAS])],
  ["a picked .weights.h5 file", () => [new File([WEIGHTS], "m.weights.h5")]],
  ["a path", () => join(onDisk({ "m.weights.h5": WEIGHTS }), "m.weights.h5")],
  ["an unzipped .keras folder", () => onDisk(unzipSync(KERAS))],
  ["a URL", async () => `${await serveFiles({ "m.h5": H5 })}/m.h5`],
  ["a TF.js model", () => filesOf("layouts", "tfjs/model.json", "tfjs/weights.bin")],
])("a model that has run takes the weights of %s", async (_, source) => {
  using model = build();
  tfn.dispose(await model.run([Array(2).fill([0, 0])]));
  expect(await model.loadWeights(await source())).toEqual({ skipped: [] });
  await expectOutput(model, "layouts");
});

test.each([H5, KERAS])("layers pair off in order, whatever their names (%#)", async (file) => {
  using model = build({ names: ["b", "a"] });
  await tfn.loadWeights(model, file);
  await expectOutput(model, "layouts");
});

test("what is frozen now need not be what was frozen then", async () => {
  using model = tfn.modelFromConfig(jsonAt("frozen_keras2/model.json"));
  model.layers[0].layers[0].trainable = false;
  await model.loadWeights(FILES["frozen_keras2/legacy.h5"]);
  await expectOutput(model, "frozen_keras2");
});

test.each([H5, KERAS])("a misfit changes nothing, unless it is skipped (%#)", async (file) => {
  using model = build({ units: 3 });
  using whole = await tfn.loadModel(file);
  const before = weightsOf(model);
  await expect(model.loadWeights(file)).rejects.toEqual(
    failure("INVALID_FILE", /b\/kernel must have shape \[5, 3\], but .* has \[5, 2\]/),
  );
  expect(weightsOf(model)).toEqual(before);
  const { skipped } = await model.loadWeights(file, { skipMismatch: true });
  expect(skipped).toEqual(["b/kernel", "b/bias"]);
  expect(weightsOf(model)).toEqual([...weightsOf(whole).slice(0, 2), ...before.slice(2)]);
});

test("byName loads the layers whose names a legacy file has", async () => {
  using model = build({ names: ["a", "head"], units: 3 });
  using whole = await tfn.loadModel(H5);
  const { skipped } = await model.loadWeights(H5, { byName: true });
  expect(skipped).toEqual(["head/kernel", "head/bias"]);
  expect(weightsOf(model).slice(0, 2)).toEqual(weightsOf(whole).slice(0, 2));
});

test("refusals", async () => {
  using model = build({ names: ["x", "y"] });
  using graph = await tfn.loadModel(fixture("tfjs_fused", "model"));
  const refuses = (loading, code, pattern) =>
    expect(loading).rejects.toEqual(failure(code, pattern));
  await refuses(model.loadWeights(H5, { byName: true }), "INVALID_FILE", /none of its weights/);
  await refuses(model.loadWeights(KERAS, { byName: true }), "UNSUPPORTED", /by position/);
  await refuses(model.loadWeights(H5, { by_name: true }), "INVALID_ARGUMENT", /mean "byName"/);
  await refuses(model.loadWeights(H5, { signal: AbortSignal.abort() }), "CANCELLED", /./);
  await refuses(model.loadWeights(fixture("dense_saved")), "UNSUPPORTED", /Use loadModel/);
  await refuses(tfn.loadWeights(graph, H5), "INVALID_ARGUMENT", /model of layers/);
  const loading = model.loadWeights(H5);
  model.dispose();
  await refuses(loading, "DISPOSED", /model/);
});
