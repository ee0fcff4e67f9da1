/** What the cases do not show of .tflite and .task files: where they come from, and what they say. */
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadModel, ones } from "tfn";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { tarGzOf, taskOf, zipOf } from "./archives.ts";
import {
  failure,
  fixture,
  onBothBackends,
  runOnce,
  serveFiles,
  useBackend,
  valuesOf,
} from "./support.ts";

const bytesOf = (name) => readFileSync(fixture(`tflite_${name}`, "model.tflite"));
const [CLASSIFIER, STATE] = ["classifier", "state"].map(bytesOf);
const GREEN = [Array(4).fill(Array(4).fill([-128, 127, -128]))];
const MOSTLY_GREEN = { scores: [[-128, 127, -128]] };

/** Names of the same length leave the file well formed. */
const renamed = (bytes, pattern, change) =>
  Buffer.from(bytes.toString("latin1").replace(pattern, change), "latin1");

async function signaturesOf(from, options) {
  using model = await loadModel(from, options);
  return model.signatures;
}

describe("sources", () => {
  useBackend("wasm");

  test.each([
    ["m.tflite", CLASSIFIER, "serving_default"],
    ["one.task", taskOf({ "a.tflite": CLASSIFIER, "a.binarypb": STATE }), "serving_default"],
    ["two.task", taskOf({ "a.tflite": CLASSIFIER, "b.tflite": STATE }), "a"],
  ])("%s loads from each of them, with its labels", async (name, bytes, signature) => {
    const path = join(scratchFolder(), name);
    writeFileSync(path, bytes);
    const url = await serveFiles({ [name]: bytes, download: bytes });
    const unaligned = Buffer.concat([Buffer.alloc(1), bytes]).subarray(1);
    for (const from of [
      path,
      dirname(path),
      pathToFileURL(path),
      `${url}/${name}?version=2`,
      new URL(`${url}/download`),
      unaligned,
      Uint8Array.from(bytes).buffer,
      new Blob([bytes]),
      new File([bytes], name),
      [new File([bytes], name), new File(["Hello"], "README.md")],
      { [name]: bytes },
      new Map([["nameless", bytes]]),
      zipOf({ [`folder/${name}`]: bytes }),
      await tarGzOf({ [name]: bytes, [`._${name}`]: Buffer.from("from macOS") }),
    ]) {
      using model = await loadModel(from);
      expect(model.format).toBe("tflite");
      expect(model.signatures[signature].outputs.scores.labels).toHaveLength(3);
      expect(valuesOf(await model.run(GREEN, { signature }))).toEqual(MOSTLY_GREEN);
    }
  });
});

describe("signatures", () => {
  useBackend("wasm");

  test("have the scales, and what the metadata says", async () => {
    expect((await signaturesOf(CLASSIFIER)).serving_default).toEqual({
      inputs: {
        image: {
          dtype: "int8",
          shape: [1, 4, 4, 3],
          quantization: { scale: 1 / 32, zeroPoint: -10 },
          description: "A photo.",
          normalization: { mean: [100, 110, 120], std: [50] },
        },
      },
      outputs: {
        scores: {
          dtype: "int8",
          shape: [1, 3],
          quantization: { scale: 1 / 256, zeroPoint: -128 },
          labels: ["red", "green", "blue"],
        },
      },
    });
  });

  test("have no labels if the zip behind the model has been dropped", async () => {
    const bare = CLASSIFIER.subarray(0, CLASSIFIER.indexOf("PK\x03\x04"));
    const { inputs, outputs } = (await signaturesOf(bare)).serving_default;
    expect([inputs.image.description, outputs.scores.labels]).toEqual(["A photo.", undefined]);
  });

  test("a bundle has those of each model, by its path", async () => {
    const inner = taskOf({ "c.tflite": CLASSIFIER, "d.tflite": CLASSIFIER });
    const bundle = taskOf({ "a.tflite": CLASSIFIER, "b.tflite": STATE, "inner.task": inner });
    const names = Object.keys(await signaturesOf(bundle));
    expect(names.sort()).toEqual(["a", "b/add", "b/find", "inner/c", "inner/d"]);
    expect(Object.keys(await signaturesOf(bundle, { signatures: ["a"] }))).toEqual(["a"]);
    await expect(runOnce(bundle, GREEN)).rejects.toEqual(failure("INVALID_ARGUMENT", /"inner\/c"/));
  });

  test("a wrong name is the caller's fault, and not the file's", async () => {
    for (const options of [{ signatures: ["absent"] }, { outputs: ["absent"] }])
      await expect(loadModel(STATE, options)).rejects.toEqual(
        failure("INVALID_ARGUMENT", /absent/),
      );
  });
});

onBothBackends(() => {
  test("any tensor can be fetched or fed by its name", async () => {
    using model = await loadModel(CLASSIFIER);
    const inner = valuesOf(await model.run(GREEN, { outputs: ["colours"] }));
    expect(inner).toEqual({ colours: [[-128, 127, -128]] });
    expect(valuesOf(await model.run(inner))).toEqual(MOSTLY_GREEN);
  });

  test("an input may have other sizes than it declares, but not another rank", async () => {
    const pixel = GREEN[0][0][0];
    const { scores } = await runOnce(CLASSIFIER, [[[pixel]], [[pixel]]]);
    expect(scores).toEqual([...MOSTLY_GREEN.scores, ...MOSTLY_GREEN.scores]);
    await expect(runOnce(CLASSIFIER, GREEN[0])).rejects.toEqual(
      failure("INVALID_ARGUMENT", /batch dimension/),
    );
  });

  test("runs change variables in the order of their calls, and apart in each model of a bundle", async () => {
    using model = await loadModel(taskOf({ "a.tflite": STATE, "b.tflite": STATE }));
    const runs = ["a", "a", "b"].map((name) => model.run({ n: 1 }, { signature: `${name}/add` }));
    const totals = (await Promise.all(runs)).map((results) => valuesOf(results).total);
    expect(totals).toEqual([
      [1.5, 3],
      [2.25, 4.5],
      [1.5, 3],
    ]);
  });

  test("a recurrent op's state lasts between runs, and starts afresh with each load", async () => {
    const bytes = bytesOf("recurrent");
    using model = await loadModel(bytes);
    using stack = new DisposableStack();
    const inputs = Object.fromEntries(
      Object.entries(model.signatures.serving_default.inputs).map(([name, { shape }]) => [
        name,
        stack.use(ones(shape)),
      ]),
    );
    const first = valuesOf(await model.run(inputs));
    expect(valuesOf(await model.run(inputs))).not.toEqual(first);
    expect(await runOnce(bytes, inputs)).toEqual(first);
  });

  test("unknown ops are all listed at load, and matter only where they are needed", async () => {
    const custom = renamed(
      bytesOf("mediapipe"),
      /Resampler|MaxUnpooling2D|MaxPoolingWithArgmax2D/g,
      (name) => name.toUpperCase(),
    );
    const listed = /needs: TFLite's custom op MAXPOOLING\w+, .* MAXUNPOOLING2D, .* RESAMPLER\./;
    await expect(loadModel(custom)).rejects.toEqual(failure("UNSUPPORTED", listed));
    const { outputs } = (await signaturesOf(custom, { outputs: ["crop"] })).serving_default;
    expect(Object.keys(outputs)).toEqual(["crop"]);

    const audio = renamed(bytesOf("audio"), "Mfcc", "MFCC");
    await expect(loadModel(taskOf({ "a.tflite": custom, "b.tflite": audio }))).rejects.toEqual(
      failure("UNSUPPORTED", /MFCC, .* RESAMPLER\./),
    );
  });
});
