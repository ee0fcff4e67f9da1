import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TOOLCHAIN } from "../../native/paths.ts";
import { CONTENTS_FILE, soundVersionOf } from "../../packages/native/src/library-files.ts";
import { scratchFolder } from "../support/scratch.ts";

const MODEL = join(import.meta.dirname, "../fixtures/models/convolutional/saved_model");
const ELF = readFileSync(join(import.meta.dirname, "../../native/dist/tfn.node"));

/** Gives what `body` returns in a fresh process. */
function inProcess(body, env = {}) {
  const program = `import { readFileSync } from "node:fs";
    import * as tfn from "tfn";
    const isOpen = () => readFileSync("/proc/self/maps", "utf8").includes("libtensorflow.so");
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const args = ["--conditions=tfn-source", "--input-type=module", "-e", program];
  const options = { cwd: import.meta.dirname, env: { ...process.env, ...env } };
  return JSON.parse(execFileSync(process.execPath, args, options));
}

test("libtensorflow opens when it is first needed", () => {
  const steps = inProcess(`
    const { name, tensorflowVersion } = await tfn.init();
    const model = await tfn.loadModel(${JSON.stringify(MODEL)});
    const { output_0: y } = await model.run(tfn.tensor(new Float32Array(768).fill(1), [4, 8, 8, 3]));
    const before = [name, tfn.listDevices(), y.shape, isOpen()];
    const texts = tfn.raw.AsString({ input: y, precision: 3 }).dataSync();
    const agree = texts.join() === Array.from(y.dataSync(), (value) => value.toFixed(3)).join();
    const opened = await tfn.init({ engine: "libtensorflow" });
    return [before, agree, isOpen(), opened.tensorflowVersion === tensorflowVersion];`);
  // A library that the user names is always opened at once.
  const isNamed = Boolean(process.env.TFN_LIBTENSORFLOW);
  const before = ["native", [{ name: "cpu:0", type: "cpu" }], [4, 3], isNamed];
  expect(steps).toEqual([before, true, true, true]);
});

test("building a model and training it leave it closed", () => {
  const isOpen = inProcess(`
    await tfn.init();
    const model = tfn.sequential([tfn.input({ shape: [3] }), tfn.layers.dense({ units: 2 })]);
    model.compile({ optimizer: "adam", loss: "meanSquaredError" });
    await model.fit(tfn.ones([50, 3]), tfn.ones([50, 2]), { verbose: false });
    return isOpen();`);
  expect(isOpen).toBe(Boolean(process.env.TFN_LIBTENSORFLOW));
});

test("another TensorFlow that came first is an error, and not an abort", () => {
  const other = join(scratchFolder(), "other.so");
  const flags = ["-shared", "-nostdlib", "-Wl,-z,nodelete,-soname,libtensorflow.so.2", "-xc"];
  execFileSync(join(TOOLCHAIN, "bin/clang"), [...flags, "/dev/null", "-o", other]);
  const outcome = inProcess(`
    // It is no addon, so Node complains once it is loaded.
    const load = () => process.dlopen({ exports: {} }, ${JSON.stringify(other)});
    const failureOf = (action) => {
      try {
        action();
      } catch (error) {
        return error;
      }
    };
    ${process.env.TFN_LIBTENSORFLOW ? "failureOf(load);" : ""}
    const { fallbackReason } = await tfn.init();
    failureOf(load);
    return fallbackReason ?? String(failureOf(() => tfn.raw.AsString({ input: 1 })));`);
  expect(outcome).toMatch(/has loaded another TensorFlow/);
});

test("a truncated library means WebAssembly, and not a signal", () => {
  const library = join(scratchFolder(), "libtensorflow.so");
  writeFileSync(library, ELF.subarray(0, 1 << 16));
  expect(inProcess("return tfn.init();", { TFN_LIBTENSORFLOW: library })).toMatchObject({
    name: "wasm",
    fallbackReason: expect.stringMatching(/libtensorflow.so is truncated/),
  });
});

test("only files that are as they were laid out may wait to be opened", () => {
  const folder = scratchFolder();
  const file = join(folder, "libneeded.so");
  writeFileSync(file, ELF);
  expect(soundVersionOf(folder)).toBeUndefined();
  const contents = { version: "2.0.1", sizes: { "libneeded.so": ELF.length } };
  writeFileSync(join(folder, CONTENTS_FILE), JSON.stringify(contents));
  expect(soundVersionOf(folder)).toBe("2.0.1");
  writeFileSync(file, "something else");
  expect(soundVersionOf(folder)).toBeUndefined();
  writeFileSync(file, ELF.subarray(0, 1 << 16));
  expect(() => soundVersionOf(folder)).toThrow(/libneeded.so is truncated/);
  rmSync(file);
  expect(soundVersionOf(folder)).toBeUndefined();
});
