/** `tfn convert` and `tfn bench --precision`. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { errorsOf, formatError } from "../../packages/tfn/src/cli/bench-precision.ts";
import { copyOf, filesIn, fixture, runOnce } from "../models/support.ts";
import { runCli } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { IDS, mixedModel, relativeError } from "./support.ts";

await tfn.init({ backend: "wasm", threads: 1 });
const QUICKLY = ["--backend", "wasm", "--threads", "1", "--runs", "2", "--warmup", "0"];
const DENSE = fixture("dense_exported");

async function kerasFile() {
  const path = join(scratchFolder(), "mixed.keras");
  using model = mixedModel();
  await tfn.saveModel(model, path);
  return path;
}

const refusal = (message) => ({ status: 1, stdout: "", stderr: expect.stringMatching(message) });

test.each([
  ["saved_model", "int8", "out", []],
  ["keras", "float16", "out.keras", []],
  ["tfjs_graph", "int8", "out", ["--format", "tfjs_graph"]],
])("convert writes %s in %s as saveModel does", async (format, precision, name, flags) => {
  const [from, to] = [await kerasFile(), join(scratchFolder(), name)];
  expect(await runCli(["convert", from, to, "--precision", precision, ...flags])).toEqual({
    status: 0,
    stdout: "",
    stderr: expect.stringMatching(`: ${format} with ${precision} weights, \\d+(\\.\\d+)? \\w+\\.`),
  });
  using model = await tfn.loadModel(from);
  const want = await runOnce(await tfn.modelToBytes(model, format, { precision }), IDS);
  expect(await runOnce(to, IDS)).toEqual(want);
});

test("convert writes only the signature and the output that it is asked for", async () => {
  const [from, to] = ["from", "web/model.json"].map((name) => join(scratchFolder(), name));
  const inputs = { x: { shape: [] } };
  const powers = { inputs, call: ({ x }) => ({ square: tfn.square(x), cube: tfn.pow(x, 3) }) };
  await tfn.saveModel({ negate: { inputs, call: ({ x }) => tfn.neg(x) }, powers }, from);
  expect(await runCli(["convert", from, to])).toEqual(refusal(/one signature.*--signature/));
  await runCli(["convert", from, to, "--signature", "powers", "--output", "square"]);
  expect(await runOnce(to, 3)).toEqual({ square: 9 });
});

test("convert picks among a Keras model's outputs too", async () => {
  const [from, to] = ["two.keras", "one"].map((name) => join(scratchFolder(), name));
  const x = tfn.input({ shape: [2] });
  const outputs = ["a", "b"].map((name) => tfn.layers.dense({ units: 1, name }).apply(x));
  using model = tfn.model({ inputs: x, outputs });
  await tfn.saveModel(model, from);
  expect(await runCli(["convert", from, to, "--output", "c"])).toEqual(refusal(/"c".*"a", "b"/));
  await runCli(["convert", from, to, "--output", "b"]);
  expect(await runOnce(to, [[1, 2]])).toEqual({ b: (await runOnce(from, [[1, 2]])).b });
});

test("convert replaces a model only with --overwrite", async () => {
  const [from, to] = [await kerasFile(), copyOf(DENSE)];
  const before = filesIn(to);
  expect(await runCli(["convert", from, to])).toEqual(refusal(/exists.*--overwrite/));
  expect(filesIn(to)).toEqual(before);
  writeFileSync(join(to, "notes.txt"), "mine");
  expect((await runCli(["convert", from, to, "--overwrite"])).status).toBe(0);
  expect(relativeError((await runOnce(to, IDS)).y, (await runOnce(from, IDS)).y)).toBeLessThan(
    1e-5,
  );
  expect(readFileSync(join(to, "notes.txt"), "utf8")).toBe("mine");
});

test("convert never replaces the model that it reads, however that is named", async () => {
  const to = copyOf(DENSE);
  const before = filesIn(to);
  for (const from of [join(to, "saved_model.pb"), join(to, ".."), pathToFileURL(to).href])
    expect(await runCli(["convert", from, to, "--overwrite"])).toEqual(refusal(/would be lost/));
  expect(filesIn(to)).toEqual(before);
});

test("convert refuses a signature that a Keras model lacks, and writes nothing", async () => {
  const folder = scratchFolder();
  const args = ["convert", await kerasFile(), join(folder, "out"), "--signature", "other"];
  expect(await runCli(args)).toEqual(refusal(/no signature "other".*serving_default/));
  expect(readdirSync(folder)).toEqual([]);
});

test("bench --precision gives the error against float32", async () => {
  const path = await kerasFile();
  const args = ["bench", path, JSON.stringify(IDS), ...QUICKLY, "--precision"];
  const { precision, float32 } = JSON.parse((await runCli([...args, "int8", "--json"])).stdout);
  const [got, want] = [await runOnce(path, IDS, { precision }), await runOnce(path, IDS)];
  expect(float32.errors).toMatchObject([
    { output: "y", relative: expect.closeTo(relativeError(got.y, want.y), 8) },
  ]);
  expect(float32.errors[0].relative).toBeGreaterThan(1e-3);
  expect((await runCli([...args, "float16"])).stdout).toMatch(
    /Precision +float16.*Float32 +p50 .* times as long\nError +y +0\.\d+% of the values' size/s,
  );
});

test.each([
  [[3, 4.5, -Infinity], [3, 4, -Infinity], "float32", "10% of the values' size, and at most 0.5"],
  [[0, 0], [0, 0], "float32", "0% of the values' size, and at most 0"],
  [[1, 2, 3, 5], [1, 2, 3, 4], "int64", "25% of the elements differ"],
  [["a", "b"], ["a", "c"], "string", "50% of the elements differ"],
  [[1], [1, 2], "float32", "has another shape"],
])("the error of %j against %j in %s", (got, want, dtype, text) => {
  using a = tfn.tensor(got, [got.length], dtype);
  using b = tfn.tensor(want, [want.length], dtype);
  expect(errorsOf({ y: a }, { y: b }).map(formatError)).toEqual([text]);
});
