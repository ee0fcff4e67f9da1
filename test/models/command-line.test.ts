import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeImage, encodePng, init, tensor } from "tfn";
import { expect, test } from "vitest";
import { tensorFromJson, tensorsToJson } from "../../packages/tfn/src/cli/json.ts";
import { tensorFromNpy, tensorToNpy } from "../../packages/tfn/src/cli/npy.ts";
import { readInputs } from "../../packages/tfn/src/cli/read-inputs.ts";
import { runCli } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { fixture, runOnce, valuesOf } from "./support.ts";

const DENSE = fixture("dense_exported");
await init({ backend: "wasm", threads: 1 });

function saved(name, contents) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, contents);
  return path;
}

function npy(header, data) {
  const text = header.padEnd(117).concat("\n");
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0${String.fromCharCode(text.length)}\0${text}`, "latin1"),
    Buffer.from(data.buffer),
  ]);
}

test("inspect shows signatures, size, ops and what a backend lacks", async () => {
  const { stdout } = await runCli(["inspect", DENSE]);
  expect(stdout).toMatch(
    /Weights {2}3 .*input +x +float32 \[\?, 2\].*MatMul×1.*wasm +has every op/s,
  );
  const report = JSON.parse((await runCli(["inspect", fixture("queue"), "--json"])).stdout);
  expect(report.backends.wasm.missingOps).toEqual(["FIFOQueue", "QueueEnqueue", "QueueSize"]);
});

test("run falls back to WebAssembly, says why, and prints JSON", async () => {
  const { stdout, stderr } = await runCli(["run", DENSE, "x=[[3, 4]]"], {
    TFN_LIBTENSORFLOW: join(scratchFolder(), "absent.so"),
  });
  expect(JSON.parse(stdout)).toEqual({
    output_0: { dtype: "float32", shape: [1, 1], values: [[11.5]] },
  });
  expect(stderr).toMatch(/Using WebAssembly.*absent\.so/);
});

test("run saves the chosen outputs as .npy files", async () => {
  const out = join(scratchFolder(), "results");
  await runCli([
    "run",
    fixture("twelve_outputs"),
    "100",
    "--output",
    "output_2",
    "--output",
    "output_10",
    "-o",
    out,
  ]);
  expect(readdirSync(out)).toEqual(["output_10.npy", "output_2.npy"]);
  expect(
    valuesOf(tensorFromNpy(readFileSync(join(out, "output_10.npy")), { dtype: "float32" })),
  ).toBe(110);
});

test("a mistake gives one line and status 1", async () => {
  const { status, stderr } = await runCli(["run", DENSE, "[3, 4]", "-b", "wasm"]);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^tfn: Input "x" must be .*batch dimension.*\n$/m),
  ]);
});

test("an image is resized and scaled to fit the input", async () => {
  const png = saved(
    "photo.PNG",
    await encodePng(tensor(Array(15).fill([255, 0, 51]).flat(), [3, 5, 3], "uint8")),
  );
  const { stdout, stderr } = await runCli([
    "run",
    fixture("convolutional"),
    png,
    "--pixel-range=-1,1",
  ]);
  const { output_0 } = await runOnce(fixture("convolutional"), [
    Array(8).fill(Array(8).fill([1, -1, -0.6])),
  ]);
  expect(JSON.parse(stdout).output_0.values[0]).toEqual(
    output_0[0].map((value) => expect.closeTo(value, 5)),
  );
  expect(stderr).toMatch(/5×3 pixels, given as 8×8 with values from -1 to 1/);

  const as = async (dtype, shape) => (await readInputs([png], { x: { dtype, shape } }, [0, 1])).x;
  expect(valuesOf(await as("uint8", [1, 3, 1, 2]))).toEqual([[[[255, 255]], [[0, 0]], [[51, 51]]]]);
  expect((await as("float32", [-1, 28, 28])).shape).toEqual([1, 28, 28]);
  expect((await as("int32", [-1, -1, 3])).shape).toEqual([3, 5, 3]);
  expect((await as("string", [-1])).bytesSync()).toEqual([new Uint8Array(readFileSync(png))]);
  await expect(as("float32", [-1, 784])).rejects.toThrow(
    /does not fit an input of float32 \[\?, 784\]/,
  );
});

test("a GIF gives its first frame", async () => {
  const gif = "test/fixtures/images/animated.gif";
  const info = { dtype: "uint8", shape: [-1, -1, -1, 3] };
  const { x } = await readInputs([gif], { x: info }, [0, 1]);
  expect(valuesOf(x)).toEqual(valuesOf(await decodeImage(readFileSync(gif))).slice(0, 1));
});

test("inputs by name, from files and from the arguments", async () => {
  const infos = { ids: { dtype: "int64", shape: null }, x: { dtype: "float32", shape: null } };
  const read = (...args) => readInputs(args, infos, [0, 1]);
  const both = await read(
    saved(
      "in.json",
      '\uFEFF{"ids": [9007199254740993], "x": {"shape": [2, 1], "values": [1, NaN]}}',
    ),
  );
  expect(both.ids.arraySync()).toEqual([2n ** 53n + 1n]);
  expect(both.x.arraySync()).toEqual([[1], [Number.NaN]]);
  const fortran = npy(
    "{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }",
    Float64Array.of(1, 4, 2, 5, 3, 6),
  );
  expect(valuesOf(await read(`x=${saved("a=b.npy", fortran)}`, "ids=-7"))).toEqual({
    x: [
      [1, 2, 3],
      [4, 5, 6],
    ],
    ids: -7,
  });

  await expect(read("[1]")).rejects.toThrow(/Say which input/);
  await expect(read("y=1")).rejects.toThrow(/no input "y"/);
  await expect(read("x=absent.npy")).rejects.toThrow(/absent\.npy: there is no such file/);
  await expect(read("ids=[1.5]")).rejects.toThrow(/1\.5 cannot be held as int64/);
  await expect(read(`x=${saved("cut.npy", fortran.subarray(0, -8))}`)).rejects.toThrow(
    /cut\.npy: .*needs 6 values/,
  );
  await expect(read(saved("bad.json", "{x: 1}"))).rejects.toThrow(
    /bad\.json: this is not a valid JSON/,
  );
});

test.each([
  ["float32", [[0.1, Number.NEGATIVE_INFINITY]]],
  ["float16", 1.5],
  ["int64", [-(2n ** 53n) + 1n]],
  ["bool", [true, false]],
  ["string", ["été", ""]],
  ["uint8", [[], []]],
])("%s survives .npy and JSON", (dtype, values) => {
  const value = tensor(values, null, dtype);
  const copies = [
    tensorFromNpy(tensorToNpy(value), { dtype }),
    tensorFromJson(JSON.parse(tensorsToJson({ value })).value, { dtype }),
  ];
  for (const copy of copies)
    expect([copy.shape, copy.arraySync()]).toEqual([value.shape, value.arraySync()]);
});
