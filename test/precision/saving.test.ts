/** `saveModel` in each format and precision. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { narrowValueOf } from "@tfn/core/internal";
import { SAVE_FORMATS } from "@tfn/keras/internal";
import { strFromU8, strToU8, unzipSync } from "fflate";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import {
  failure,
  filesIn,
  fixture,
  onBothBackends,
  runOnce,
  useBackend,
  valuesOf,
} from "../models/support.ts";
import { scratchFolder } from "../support/scratch.ts";
import { IDS, mixedModel, noise, relativeError, savedWith } from "./support.ts";

const NAMES = { saved_model: "model", keras: "model.keras", tfjs_graph: "web/model.json" };

/** The most bytes that a weight takes, and the least and most error of the results. */
const PRECISIONS = { float32: [4, 0, 1e-5], float16: [2, 1e-5, 2e-3], int8: [1, 1e-3, 3e-2] };
/** The graph, the scales and the weights that are too few to round. */
const OTHER_BYTES = 48_000;
/** Keras has no int8 convolutions, so their filters are halves there. */
const FILTER_WEIGHTS = 2 * 2 * (128 * 32 + 32 * 24);

const bytesIn = (folder) =>
  Object.values(filesIn(folder)).reduce((sum, { length }) => sum + length, 0);

onBothBackends((backend) => {
  describe.each(SAVE_FORMATS)("%s", (format) => {
    test.each(Object.keys(PRECISIONS))("in %s is small, and stays near", async (precision) => {
      const [width, least, most] = PRECISIONS[precision];
      const folder = scratchFolder();
      const path = join(folder, NAMES[format]);
      using source = mixedModel();
      const want = valuesOf(await source.run(IDS)).y;
      await tfn.saveModel(source, path, { precision });
      expect(valuesOf(await source.run(IDS)).y).toEqual(want);
      const wider = format === "keras" && precision === "int8" ? FILTER_WEIGHTS : 0;
      expect(bytesIn(folder) - wider - width * source.countParams()).toBeLessThan(OTHER_BYTES);

      const hasSession = backend === "native" && format === "saved_model";
      for (const loader of hasSession ? ["importer", "libtensorflow"] : ["auto"]) {
        using loaded = await tfn.loadModel(path, { loader });
        expect([loaded.format, loaded.signatures]).toEqual([format, source.signatures]);
        const error = relativeError(valuesOf(await loaded.run(IDS)).y, want);
        expect(error).toBeGreaterThanOrEqual(least);
        expect(error).toBeLessThan(most);
      }
    });
  });
});

describe("saving again", () => {
  useBackend("wasm");

  async function narrowFile(format, precision) {
    using source = mixedModel();
    return await tfn.modelToBytes(source, format, { precision });
  }

  describe.each(SAVE_FORMATS)("%s", (format) => {
    test.each(["float16", "int8"])("in %s loses nothing more", async (precision) => {
      const first = await narrowFile(format, precision);
      using model = await tfn.loadModel(first);
      const want = valuesOf(await model.run(IDS)).y;
      for (const options of [{}, { precision }]) {
        const second = await tfn.modelToBytes(model, format, options);
        expect(second.length).toBeLessThan(1.05 * first.length);
        expect(relativeError((await runOnce(second, IDS)).y, want)).toBeLessThan(1e-5);
      }
    });

    test("in float32 widens narrow weights, and rounds no input", async () => {
      const narrow = await narrowFile(format, "int8");
      using model = await tfn.loadModel(narrow);
      const wide = await tfn.modelToBytes(model, format, { precision: "float32" });
      expect(wide.length).toBeGreaterThan(2 * narrow.length);
      const want = await runOnce(narrow, IDS, { precision: "float32" });
      expect(relativeError((await runOnce(wide, IDS)).y, want.y)).toBeLessThan(1e-5);
    });
  });

  test("a frozen graph is saved without the placeholders that it does not use", async () => {
    using frozen = await tfn.loadModel(fixture("lowered_functions", "model.pb"));
    const inputs = { "mode:0": 1, "x:0": [[1, 2]] };
    using saved = await tfn.loadModel(await tfn.modelToBytes(frozen, "saved_model"));
    expect(Object.keys(saved.signatures.serving_default.inputs)).toEqual(Object.keys(inputs));
    expect(valuesOf(await saved.run(inputs))).toEqual(valuesOf(await frozen.run(inputs)));
  });

  test("a variable that runs assign is saved whole, and TF.js is refused it", async () => {
    const step = (x, w) => tfn.matMul(x, w.assignAdd(tfn.fill([64, 32], 1e-4)));
    const bytes = await savedWith(noise([64, 32]), { shape: [1, 64] }, step);
    using model = await tfn.loadModel(bytes);
    using x = noise([1, 64]);
    const again = await tfn.modelToBytes(model, "saved_model", { precision: "int8" });
    expect(await runOnce(again, x)).toEqual(await runOnce(bytes, x));
    await expect(tfn.modelToBytes(model, "tfjs_graph")).rejects.toEqual(
      failure("UNSUPPORTED", /keeps no state.*changes the variable/),
    );
  });
});

describe("a .keras file has int8 only where Keras can run it, and else halves", () => {
  useBackend("wasm");
  const { dense, einsumDense, timeDistributed } = tfn.layers;
  const einsum = (equation, outputShape) => () => einsumDense({ equation, outputShape });

  test.each([
    ["a dense layer", "int8", () => dense({ units: 40 })],
    ["an attention's output", "int8", einsum("abcd,cde->abe", [3, 40])],
    ["an ellipsis", "float16", einsum("...d,de->...e", [40])],
    ["more summed axes than others", "float16", einsum("abcd,cdbe->ae", [40])],
    ["timeDistributed", "float16", () => timeDistributed({ layer: dense({ units: 40 }) })],
  ])("%s: %s", async (_, dtype, layer) => {
    using source = tfn.sequential([tfn.input({ shape: [3, 2, 32] }), layer()]);
    // The random state then holds nothing on a backend, where it would count as a leak.
    tfn.setSeed(1);
    const bytes = await tfn.modelToBytes(source, "keras", { precision: "int8" });
    using model = await tfn.loadModel(bytes);
    expect(narrowValueOf(model.variables[0]).levels.dtype).toBe(dtype);
  });

  test("mixed_float16: float16", async () => {
    using source = tfn.sequential([tfn.input({ shape: [32] }), dense({ units: 40 })]);
    tfn.setSeed(1);
    const files = unzipSync(await tfn.modelToBytes(source, "keras"));
    const config = JSON.parse(strFromU8(files["config.json"]));
    config.config.layers.at(-1).config.dtype = "mixed_float16";
    using mixed = await tfn.loadModel({ ...files, "config.json": strToU8(JSON.stringify(config)) });
    using model = await tfn.loadModel(
      await tfn.modelToBytes(mixed, "keras", { precision: "int8" }),
    );
    expect(narrowValueOf(model.variables[0]).levels.dtype).toBe("float16");
  });
});

describe("paths and options", () => {
  useBackend("wasm");
  const times = (factor) => ({
    inputs: { x: { shape: [] } },
    call: ({ x }) => ({ y: tfn.mul(x, factor) }),
  });

  test.each(["web", "web.zip"])("`format` makes %s a TF.js model", async (name) => {
    const path = join(scratchFolder(), name);
    for (const factor of [2, 3]) await tfn.saveModel(times(factor), path, { format: "tfjs_graph" });
    using model = await tfn.loadModel(path);
    expect([model.format, valuesOf(await model.run(5))]).toEqual(["tfjs_graph", { y: 15 }]);
  });

  test("a model.json joins a folder's other files, but takes no other model's weights", async () => {
    const [site, taken] = [scratchFolder(), scratchFolder()];
    writeFileSync(join(site, "index.html"), "mine");
    await tfn.saveModel(times(2), join(site, "model.json"));
    expect(readdirSync(site).sort()).toEqual(["index.html", "model.json", "weights.bin"]);

    writeFileSync(join(taken, "weights.bin"), "mine");
    await expect(tfn.saveModel(times(2), join(taken, "model.json"))).rejects.toEqual(
      failure("FAILED_PRECONDITION", /left alone/),
    );
    expect(readFileSync(join(taken, "weights.bin"), "utf8")).toBe("mine");
  });

  test.each([
    ["out", { precision: "int4" }, "INVALID_ARGUMENT", /no precision "int4".*float16, int8/],
    ["out", { format: "onnx" }, "INVALID_ARGUMENT", /"onnx".*saved_model, keras, tfjs_graph/],
    ["out", { quantize: true }, "INVALID_ARGUMENT", /quantize/],
    ["out", { format: "keras" }, "INVALID_ARGUMENT", /end in \.keras/],
    ["out.keras", { format: "tfjs_graph" }, "INVALID_ARGUMENT", /names the format keras/],
    ["out.keras", {}, "UNSUPPORTED", /made of layers/],
    ["out.tflite", {}, "UNSUPPORTED", /does not write/],
    ["out.json", {}, "UNSUPPORTED", /model\.json/],
  ])("%s with %o is refused, and nothing is written", async (name, options, code, message) => {
    const folder = scratchFolder();
    await expect(tfn.saveModel(times(2), join(folder, name), options)).rejects.toEqual(
      failure(code, message),
    );
    expect(readdirSync(folder)).toEqual([]);
  });
});
