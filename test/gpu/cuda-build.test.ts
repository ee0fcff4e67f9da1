// Installs conda-forge's CUDA build of TensorFlow 2.14, the oldest supported, and uses it with no GPU.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { activeBackend } from "@tfn/core/internal";
import * as tfn from "tfn";
import { beforeAll, expect, test } from "vitest";
import { CONFIG } from "../../packages/core/src/proto/schemas/runtime.ts";
import { runCase } from "../models/case.ts";
import { findCases, modelPathOf } from "../models/find-cases.ts";
import { FIT, lesson } from "../servers/training.ts";
import { runCli } from "../support/command-line.ts";

process.env.XDG_DATA_HOME = join(tmpdir(), "tfn-cuda-build");
process.env.CUDA_VISIBLE_DEVICES = "";
const link = join(process.env.XDG_DATA_HOME, "tfn/cuda/libtensorflow");

beforeAll(async () => {
  if (!existsSync(link)) {
    const outcome = await runCli([
      "install",
      "cuda",
      "--package",
      "tensorflow-base=2.14.0=cuda118*",
    ]);
    expect(outcome).toMatchObject({ status: 0 });
  }
  const info = await tfn.init({ backend: "native", gpuMemoryLimitMiB: 512, virtualCpus: 2 });
  expect(info).toMatchObject({ tensorflowVersion: "2.14.0", device: "cpu" });
});

test("asking for a GPU blames the driver, and neither the build nor a CUDA library", async () => {
  const { message, code } = await tfn.init({ device: "gpu" }).catch((error) => error);
  expect(code).toBe("BACKEND_UNAVAILABLE");
  expect(message.split("\n").slice(1)).toEqual([expect.stringMatching(/NVIDIA driver/)]);
  const { stdout, status } = await runCli(["doctor", "--gpu"]);
  expect(stdout).toMatch(/\(CUDA build\).*NVIDIA driver/s);
  expect(status).toBe(1);
});

test("TF32 can be switched", () => {
  const { addon } = activeBackend().runtime;
  expect([addon.setTf32(true), addon.setTf32(false)]).toEqual([true, false]);
});

test.each(findCases())("$name runs on it", async (found) => {
  await tfn.init({ backend: "native", engine: "libtensorflow" });
  const read = async (file) => readFileSync(join(found.folder, file));
  expect(await runCase(found.spec, modelPathOf(found), read)).toEqual([]);
});

test("it trains on two devices", async () => {
  using split = lesson();
  const { history } = await tfn.fitOn(["cpu:0", "cpu:1"], split.model, split.x, split.y, FIT);
  expect(history.loss.at(-1)).toBeLessThan(history.loss[0]);
});

test.each(Object.entries(CONFIG))("the fields of %s are TensorFlow's", (path, fields) => {
  const folder = join(dirname(realpathSync(link)), "include/tensorflow/core/protobuf");
  let body = ["config", "rewriter_config", "tensorflow_server", "cluster"]
    .map((name) => readFileSync(join(folder, `${name}.proto`), "utf8"))
    .join("\n");
  let indent = "";
  for (const name of path.split(".")) {
    [, body] = new RegExp(`^${indent}message ${name} \\{$(.*?)^${indent}\\}`, "ms").exec(body);
    indent += "  ";
  }
  for (const [key, [number]] of Object.entries(fields)) {
    const name = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    expect(body).toMatch(new RegExp(`^${indent}\\w.* ${name} = ${number}\\b`, "m"));
  }
});
