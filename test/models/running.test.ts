import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { describe, expect, test, vi } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import {
  copyOf,
  failure,
  fixture,
  onBothBackends,
  renameIn,
  runOnce,
  useBackend,
  valuesOf,
} from "./support.ts";

const DENSE = fixture("dense_exported");

onBothBackends((backend) => {
  test("of several keys for one input the first is enough, after saving too", async () => {
    using model = await tfn.loadModel(fixture("aliased_inputs"));
    using saved = await tfn.loadModel(await tfn.modelToBytes(model, "saved_model"));
    const results = [
      await model.run({ a: [1, 2] }),
      await saved.run({ a: [1, 2] }, { outputs: ["y"] }),
    ];
    for (const { y } of results) expect(y.arraySync()).toEqual([-1, -2]);
    tfn.dispose(results);
  });

  test("a generator is saved with its place in the stream", async () => {
    using model = await tfn.loadModel(fixture("random_generator"));
    tfn.dispose(await model.run([0, 0]));
    using saved = await tfn.loadModel(await tfn.modelToBytes(model, "saved_model"));
    const results = [await model.run([0, 0]), await saved.run([0, 0])];
    expect(results[1].y.arraySync()).toEqual(results[0].y.arraySync());
    tfn.dispose(results);
  });

  test("signatures give names, dtypes and shapes", async () => {
    using model = await tfn.loadModel(fixture("partitioned"), { tags: ["cpu", "serve"] });
    expect(model.signatures).toEqual({
      serving_default: {
        inputs: {
          ids: { dtype: "int32", shape: [-1] },
          scale: { dtype: "float32", shape: [], optional: true },
        },
        outputs: { y: { dtype: "float32", shape: [-1, 5] } },
      },
    });
  });

  test.each(["dense_exported", "dense_saved", "dense_in_module"])("%s gives 11.5", async (name) => {
    expect(Object.values(await runOnce(fixture(name), [[3, 4]]))).toEqual([[[11.5]]]);
  });

  test("a wrong call says what was given and what is expected", async () => {
    using model = await tfn.loadModel(DENSE);
    using integers = tfn.tensor([[3, 4]], null, "int32");
    const refuses = (pattern, ...args) =>
      expect(model.run(...args)).rejects.toEqual(failure("INVALID_ARGUMENT", pattern));
    await refuses(/no input "y"\. Its inputs: "x"/, { y: [[3, 4]] });
    await refuses(/no input "constructor"/, { constructor: [[3, 4]] });
    await refuses(/"x" \(float32 \[\?, 2\]\) is missing/, {});
    await refuses(/must be float32 \[\?, 2\], but is int32 \[1, 2\]\. Cast/, { x: integers });
    await refuses(/but is float32 \[2\]\. Add a batch dimension/, { x: [3, 4] });
    await refuses(/"x" must be float32.*ragged/, { x: [[3, 4], [5]] });
    await refuses(/no signature "predict".*"serve", "serving_default"/, [[3, 4]], {
      signature: "predict",
    });
    await refuses(/no output "z"\. Its outputs: "output_0"/, [[3, 4]], { outputs: ["z"] });
    await expect(tfn.loadModel(fixture("partitioned"))).rejects.toEqual(
      failure("INVALID_ARGUMENT", /tags \["serve"\].*\["train"\], \["cpu","serve"\]/),
    );
  });

  test("wide dtypes are exact, and only the outputs asked for are computed", async () => {
    using model = await tfn.loadModel(fixture("wide_types"));
    const ids = [-1n, 2n ** 40n, 2n ** 53n + 1n];
    using same = (await model.run({ ids }, { outputs: ["same"] })).same;
    expect([...same.dataSync()]).toEqual(ids);
    const { excess } = valuesOf(await model.run({ x: [1 + 1e-10] }, { outputs: ["excess"] }));
    expect(excess[0]).toBeCloseTo(1e-10, 15);
    // These ids are out of range for the gather behind "picked".
    await expect(model.run({ ids, x: [1], half: 1 })).rejects.toMatchObject({
      code: "INVALID_ARGUMENT",
    });
    await expect(model.run({ ids }, { outputs: ["excess"] })).rejects.toEqual(
      failure("INVALID_ARGUMENT", /"x".*is missing/),
    );
  });

  test("an assertion in the model is kept", async () => {
    await expect(runOnce(fixture("assert_and_map"), [1, -2])).rejects.toThrow(/x must be positive/);
  });

  test("any tensor of a frozen graph can be fed or fetched", async () => {
    using model = await tfn.loadModel(fixture("text_graph", "graph.pbtxt"));
    expect(Object.keys(model.signatures.serving_default.outputs)).toEqual([
      "y:0",
      "big:0",
      "half:0",
      "length:0",
    ]);
    expect(valuesOf(await model.run({ scaled: [1, 2] }, { outputs: ["y"] })).y[2]).toEqual([
      1.25, 2.25,
    ]);
    await expect(model.run({}, { outputs: ["y"] })).rejects.toThrow(/"x:0".*is missing/);
    await expect(model.run({}, { outputs: ["y:1"] })).rejects.toThrow(/no output "y:1"/);
  });

  test("each model has its own state, which runs change in the order of their calls", async () => {
    using first = await tfn.loadModel(fixture("stateful"));
    using second = await tfn.loadModel(fixture("stateful"));
    const add = async (model, times, signal) =>
      valuesOf(await model.run({ times }, { signature: "add", signal })).total;
    const stopper = new AbortController();
    const runs = [
      add(first, 300),
      add(first, 5, stopper.signal).catch(({ code }) => code),
      add(first, 1),
      add(second, 1),
      add(first, 0),
    ];
    stopper.abort();
    expect(await Promise.all(runs)).toEqual([610, "CANCELLED", 612, 12, 612]);
  });

  test("runs in flight outlive their inputs and their model", async () => {
    const model = await tfn.loadModel(DENSE);
    const runs = Array.from({ length: 20 }, (_, index) => {
      using x = tfn.tensor([[index, 0]]);
      return model.run({ x });
    });
    model.dispose();
    model.dispose();
    const answers = valuesOf(await Promise.all(runs)).map(({ output_0 }) => output_0[0][0]);
    expect(answers).toEqual(runs.map((_, index) => index + 0.5));
    await expect(model.run([[1, 2]])).rejects.toEqual(failure("DISPOSED", /model/));
  });

  test("a model that is dropped is collected", async () => {
    const { models } = tfn.memory();
    await tfn.loadModel(DENSE).then(async (model) => tfn.dispose(await model.run([[3, 4]])));
    await vi.waitFor(() => {
      globalThis.gc();
      expect(tfn.memory().models).toBe(models);
    }, 10_000);
  });

  test("an assigned variable is used by the next run, and not by an earlier one", async () => {
    using model = await tfn.loadModel(DENSE);
    const bias = model.variables.find(({ name }) => name.endsWith("dense/bias"));
    const earlier = model.run([[3, 4]]);
    bias.assign([1]);
    const answers = await Promise.all([earlier, model.run([[3, 4]]), model.apply([[3, 4]])]);
    expect(valuesOf(answers).map(({ output_0 }) => output_0[0][0])).toEqual([11.5, 12, 12]);
  });

  test("apply agrees with run through loops, eagerly and under jit", async () => {
    using model = await tfn.loadModel(fixture("recurrent"));
    expect(model.variables.map(({ name, trainable }) => [name, trainable]).sort()).toEqual([
      ["kernel", true],
      ["table", false],
    ]);
    using tokens = tfn.tensor([4, 0, 2], null, "int32");
    using jitted = tfn.jit((input) => model.apply(input));
    const wanted = valuesOf(await model.run(tokens))
      .states.flat(2)
      .map((value) => expect.closeTo(value, 5));
    expect(valuesOf(model.apply(tokens)).states.flat(2)).toEqual(wanted);
    expect(valuesOf(jitted(tokens)).states.flat(2)).toEqual(wanted);
  });

  test("apply can be differentiated", async () => {
    using model = await tfn.loadModel(DENSE);
    using x = tfn.tensor([[3, 4]]);
    expect(valuesOf(tfn.grad((input) => tfn.sum(model.apply(input).output_0))(x))).toEqual([
      [1, 2],
    ]);
  });

  test("a model stays on its backend after a switch", async () => {
    using model = await tfn.loadModel(fixture("stateful"));
    await tfn.init({ backend: backend === "wasm" ? "native" : "wasm", threads: 1 });
    expect(valuesOf(await model.run({ times: 1 }, { signature: "add" }))).toEqual({ total: 12 });
    await tfn.init({ backend, threads: 1 });
  });

  test("unknown ops are all listed at load", async () => {
    const folder = copyOf(fixture("convolutional"));
    renameIn(join(folder, "saved_model.pb"), "Softmax", "Hardmax");
    renameIn(join(folder, "saved_model.pb"), "Rsqrt", "Cbrt3");
    await expect(tfn.loadModel(folder)).rejects.toEqual(
      failure("UNSUPPORTED", /needs: Cbrt3, Hardmax\..*loadOpLibrary/),
    );
  });

  test("a model that would write a file is refused, but its other signatures can be loaded", async () => {
    await expect(tfn.loadModel(fixture("writes_a_file"))).rejects.toEqual(
      failure("PERMISSION_DENIED", /WriteFile.*trust: true/),
    );
    expect(await runOnce(fixture("writes_a_file"), 2, { signatures: ["double"] })).toEqual({
      y: 4,
    });
  });
});

describe("on WebAssembly", () => {
  useBackend("wasm");

  test("the ops that it lacks are all listed at load", async () => {
    await expect(tfn.loadModel(fixture("queue"))).rejects.toEqual(
      failure("UNSUPPORTED", /wasm backend lacks.*FIFOQueue, QueueEnqueue, QueueSize/),
    );
  });

  test("libtensorflow's loader and op libraries say what they need", async () => {
    await expect(tfn.loadModel(DENSE, { loader: "libtensorflow" })).rejects.toThrow(
      /needs the native backend/,
    );
    expect(() => tfn.loadOpLibrary("ops.so")).toThrow(/needs the native backend/);
  });
});

describe("on the native backend", () => {
  useBackend("native");

  test("libtensorflow's loader takes over what the importer cannot express, if trusted", async () => {
    await expect(tfn.loadModel(fixture("queue"))).rejects.toEqual(
      failure("UNSUPPORTED", /FIFOQueue.*loader: "libtensorflow"/),
    );
    using model = await tfn.loadModel(fixture("queue"), { trust: true });
    expect(valuesOf(await Promise.all([model.run(1), model.run(2)]))).toEqual([
      { size: 1 },
      { size: 2 },
    ]);
    await expect(tfn.loadModel(fixture("queue"), { loader: "importer" })).rejects.toThrow(
      /FIFOQueue/,
    );
  });

  test("libtensorflow's loader gets the same checks", async () => {
    const loader = "libtensorflow";
    using model = await tfn.loadModel(fixture("convolutional"), { loader });
    using image = tfn.zeros([8, 8, 3]);
    await expect(model.run({ image })).rejects.toThrow(/Add a batch dimension/);
    await expect(model.run({}, { outputs: ["output_0"] })).rejects.toThrow(/"image".*is missing/);
    await expect(tfn.loadModel(fixture("writes_a_file"), { loader })).rejects.toThrow(
      /WriteFile.*trust/,
    );
  });

  test.each(["dense_saved", "dense_in_module"])(
    "libtensorflow's loader refuses %s at load",
    async (name) => {
      await expect(tfn.loadModel(fixture(name), { loader: "libtensorflow" })).rejects.toEqual(
        failure("UNSUPPORTED", /without a value.*model\.export/),
      );
    },
  );

  test.each(["importer", "libtensorflow"])(
    "a trusted model may write a file, by the %s",
    async (loader) => {
      const path = join(scratchFolder(), "note.txt");
      using model = await tfn.loadModel(fixture("writes_a_file"), { loader, trust: true });
      expect(existsSync(path)).toBe(false);
      tfn.dispose(await model.run({ path }, { signature: "write" }));
      expect(readFileSync(path, "utf8")).toBe("written");
    },
  );
});

describe("a table that is filled from a file outside the model", () => {
  useBackend("native");

  test("needs trust", async () => {
    const path = join(scratchFolder(), "words.txt");
    writeFileSync(path, "zero\none\n");
    const type = (key, value) => `attr { key: "${key}" value { type: DT_${value} } }`;
    const index = (key, value) => `attr { key: "${key}_index" value { i: ${value} } }`;
    const text = (name, value) =>
      `node { name: "${name}" op: "Const" attr { key: "value" value { tensor { dtype: DT_STRING string_val: ${JSON.stringify(value)} } } } ${type("dtype", "STRING")} }`;
    const graph = Buffer.from(`${text("path", path)} ${text("absent", "?")}
      node { name: "id" op: "Placeholder" ${type("dtype", "INT64")} }
      node { name: "table" op: "HashTable" ${type("key_dtype", "INT64")} ${type("value_dtype", "STRING")} }
      node { name: "fill" op: "InitializeTableFromTextFile" input: ["table", "path"] ${index("key", -1)} ${index("value", -2)} }
      node { name: "init_all_tables" op: "NoOp" input: "^fill" }
      node { name: "word" op: "LookupTableFind" input: ["table", "id", "absent"] ${type("Tout", "STRING")} }`);
    const files = { "graph.pbtxt": graph };
    await expect(tfn.loadModel(files)).rejects.toEqual(failure("PERMISSION_DENIED", /words\.txt/));
    expect(await runOnce(files, 1, { trust: true })).toEqual({ "word:0": "one" });
  });
});

describe("init", () => {
  test("refuses a backend that does not exist, and says which one it started", async () => {
    await expect(tfn.init({ backend: "gpu" })).rejects.toEqual(
      failure("INVALID_ARGUMENT", /"gpu".*"wasm"/),
    );
    expect(await tfn.init({ threads: 1 })).toMatchObject({ name: "native" });
    expect(tfn.backend().fallbackReason).toBeUndefined();
  });
});
