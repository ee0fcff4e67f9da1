import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodePng, init, tensor } from "tfn";
import { expect, test } from "vitest";
import { tensorFromImage } from "../../packages/tfn/src/cli/image.ts";
import { notesOn } from "../../packages/tfn/src/cli/tensor-notes.ts";
import { runCli } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { fixture, valuesOf } from "./support.ts";

const CLASSIFIER = fixture("tflite_classifier", "model.tflite");
await init({ backend: "wasm", threads: 1 });
const PNG = await encodePng(tensor([[[0, 160, 255]]], null, "uint8"));

test("inspect shows scales, normalisation and labels", async () => {
  expect((await runCli(["inspect", CLASSIFIER])).stdout).toContain(`
  input   image   int8 [1, 4, 4, 3]
                  A photo.
                  Scale 0.03125, zero point -10
                  Normalised with mean [100, 110, 120], std 50
  output  scores  int8 [1, 3]
                  Scale 0.00390625, zero point -128
                  Labels (3): "red", "green", "blue"
`);
});

test("inspect counts integer weights, and names a custom op that tfn lacks", async () => {
  const path = join(scratchFolder(), "m.tflite");
  writeFileSync(
    path,
    readFileSync(fixture("tflite_audio", "model.tflite"), "latin1").replace("Mfcc", "MFCC"),
    "latin1",
  );
  const reportOn = async (model) => JSON.parse((await runCli(["inspect", model, "--json"])).stdout);
  expect((await reportOn(path)).backends.wasm.missingOps).toEqual(["TFLite's custom op MFCC"]);
  const { count, bytes } = (await reportOn(fixture("tflite_uint8", "model.tflite"))).weights;
  expect(bytes / count).toBeLessThan(2);
});

test("long lists are cut, and a file's text stays on its line", () => {
  const eight = [1, 2, 3, 4, 5, 6, 7, 8];
  const quantization = { scale: eight, zeroPoint: eight.map(() => 0), axis: 1 };
  expect(
    notesOn({ description: "One\n\u001b two ", quantization, labels: eight.map(String) }),
  ).toEqual([
    "One two",
    "Scale [1, 2, 3, 4, 5, 6 and 2 more], zero point [0, 0, 0, 0, 0, 0 and 2 more], along axis 1",
    'Labels (8): "1", "2", "3", "4", "5", "6" and 2 more',
  ]);
});

test("run normalises an image as the metadata says, unless it is given a range", async () => {
  const png = join(scratchFolder(), "photo.png");
  writeFileSync(png, PNG);
  const colours = async (...flags) =>
    JSON.parse((await runCli(["run", CLASSIFIER, png, "--output", "colours", ...flags])).stdout)
      .colours.values;
  expect(await colours()).toEqual([[-74, 22, 76]]);
  expect(await colours("--pixel-range", "0,1")).toEqual([[-10, 10, 22]]);
});

test.each([
  ["float32", { normalization: { mean: [160], std: [5] } }, [-32, 0, 19]],
  ["uint8", { quantization: { scale: 1 / 128, zeroPoint: 128 } }, [0, 160, 255]],
  ["int8", { quantization: { scale: 1 / 255, zeroPoint: -128 } }, [-128, 32, 127]],
  ["int16", { quantization: { scale: 1 / 510, zeroPoint: 0 } }, [0, 320, 510]],
  [
    "uint8",
    { quantization: { scale: 1, zeroPoint: 9 }, normalization: { mean: [20], std: [0.5] } },
    [0, 255, 255],
  ],
])("an image for %s with %j", async (dtype, notes, values) => {
  const info = { dtype, shape: [1, 1, 1, 3], ...notes };
  expect(valuesOf(await tensorFromImage(PNG, info, undefined, () => {}))).toEqual([[[values]]]);
});

test("bench makes up an integer input", async () => {
  const { stdout } = await runCli(["bench", CLASSIFIER, "--runs", "2", "--warmup", "0"]);
  expect(stdout).toMatch(/image +int8 \[1, 4, 4, 3\] \(made up\).*2 runs/s);
});
