import { expect, test } from "vitest";
import { fixture } from "../models/support.ts";
import { runCli } from "../support/command-line.ts";

const DENSE = fixture("dense_exported");

test("run and bench take the backend", async () => {
  const { stdout } = await runCli(["run", DENSE, "x=[[3, 4]]", "--backend", "webgpu"]);
  expect(JSON.parse(stdout)).toMatchObject({ output_0: { values: [[11.5]] } });
  const timed = await runCli(["bench", DENSE, "--backend", "webgpu", "--runs", "2"]);
  expect(timed.stdout).toMatch(/^Backend +webgpu.*2 runs/s);
});

test("doctor names the adapter", async () => {
  const { webgpu } = JSON.parse((await runCli(["doctor", "--json"])).stdout);
  expect((await runCli(["doctor"])).stdout).toContain(`webgpu   ${webgpu.adapter}`);
});

test("inspect says where a graph leaves the GPU", async () => {
  expect((await runCli(["inspect", DENSE])).stdout).toMatch(/webgpu +has every op, all on the GPU/);
  expect((await runCli(["inspect", fixture("tflite_lists", "model.tflite")])).stdout).toMatch(
    /webgpu +has every op; on the CPU: .*TensorList.*\n +waits for the GPU at /,
  );
});
