// The installer is given an archive from a loopback server, and a stand-in for micromamba.
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { expect, onTestFinished, test, vi } from "vitest";
import { sessionConfig } from "../../packages/native/src/config.ts";
import { obstaclesToGpu } from "../../packages/native/src/cuda.ts";
import { missingCompilerParts, xlaFlagsFor } from "../../packages/native/src/cuda-compiler.ts";
import { CLI, NODE, runCli, start } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";

const archiveOf = async (name, body) =>
  gzipSync(await packTar([{ header: { name, size: body.length }, body }]));

async function setUp() {
  const good = await archiveOf("lib/libtensorflow.so.2", "first");
  const files = {
    "/good": good,
    "/newer": await archiveOf("lib/libtensorflow.so.2", "second"),
    "/short": good.subarray(0, -12),
  };
  const server = createServer(({ url }, response) => {
    if (url === "/slow") response.write(good.subarray(0, 20));
    else response.writeHead(files[url] ? 200 : 404).end(files[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const env = { XDG_DATA_HOME: scratchFolder() };
  const folder = join(env.XDG_DATA_HOME, "tfn/cuda");
  const urlOf = (path) => `http://127.0.0.1:${server.address().port}${path}`;
  const install = (path) => start([...NODE, CLI, "install", "cuda", "--url", urlOf(path)], env);
  async function interrupt(signal) {
    const { child, ended } = install("/slow");
    await once(server, "request");
    child.kill(signal);
    return ended;
  }
  const installed = () => readFileSync(join(folder, "libtensorflow"), "utf8");
  return { env, folder, install, interrupt, installed };
}

test("an install that is interrupted or fails leaves the previous one, and nothing else", async () => {
  const { env, folder, install, interrupt, installed } = await setUp();
  await interrupt("SIGKILL");
  expect(existsSync(join(folder, "libtensorflow"))).toBe(false);
  expect(await install("/good").ended).toMatchObject({ status: 0 });
  const whole = readdirSync(folder);
  expect(whole).toHaveLength(2);

  expect(await interrupt("SIGINT")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Cancelled/),
  });
  expect((await install("/short").ended).stderr).toMatch(/cannot be unpacked/);
  expect((await install("/absent").ended).stderr).toMatch(/answered 404/);
  expect([readdirSync(folder), installed()]).toEqual([whole, "first"]);

  await install("/newer").ended;
  expect([readdirSync(folder).length, installed()]).toEqual([2, "second"]);
  // It is what tfn opens from then on.
  const { native } = JSON.parse((await runCli(["doctor", "--json"], env)).stdout);
  expect(native.problem).toContain(folder);
});

test("conda is asked for conda-forge alone, and its failure leaves nothing", async () => {
  const home = scratchFolder();
  mkdirSync(join(home, "bin"));
  const script =
    '#!/bin/sh\n[ "$1" = create ] && mkdir -p "$4/lib" && echo "$CONDA_OVERRIDE_CUDA $*"\nexit 1';
  writeFileSync(join(home, "bin/micromamba"), script, { mode: 0o755 });
  const env = { XDG_DATA_HOME: home, PATH: `${home}/bin:${process.env.PATH}` };
  const { status, stderr } = await runCli(["install", "cuda", "--from", "conda-forge"], env);
  expect(stderr).toMatch(
    /12\.8 create .* --override-channels --channel conda-forge libtensorflow=\S+ cuda-version=12\.8 cudnn.* libcublas .*nvcc/,
  );
  expect([status, readdirSync(join(home, "tfn/cuda"))]).toEqual([1, []]);
});

test("doctor reports both backends, and that the packaged library has no CUDA", async () => {
  const { status, stdout } = await runCli(["doctor", "--gpu"], { XDG_DATA_HOME: scratchFolder() });
  expect(stdout).toMatch(/wasm +SIMD \w+, \d+ thread/);
  expect(stdout).toMatch(/native +TensorFlow 2\.\d+\.\d+, SIMD \w+, \d+ thread/);
  expect(stdout).toMatch(/is not a CUDA build of libtensorflow. Run `tfn install cuda`/);
  expect(status).toBe(1);
});

test.each([
  [{ driver: undefined }, /driver is missing: libcuda\.so\.1/],
  [{ driver: { version: 12040, status: 803, gpus: 0 } }, /does not start \(CUDA error 803\)/],
  [{ driver: { version: 12040, status: 100, gpus: 0 } }, /sees no GPU/],
  [{ driver: { version: 11080, status: 0, gpus: 1 } }, /runs CUDA 11, but .* needs CUDA 12/],
  [{ missingLibraries: ["libcudnn.so.9"] }, /missing: libcudnn\.so\.9/],
  [{ missingCompilerParts: ["ptxas"] }, /compiler is missing: ptxas/],
  [{ isCudaBuild: false }, /not a CUDA build/],
])("the one thing that is missing is named: %j", (change, reason) => {
  const driver = { version: 12040, status: 0, gpus: 1 };
  const sound = {
    library: "lib.so",
    tensorflowVersion: "2.19.1",
    isCudaBuild: true,
    driver,
    missingLibraries: [],
    missingCompilerParts: [],
  };
  expect(obstaclesToGpu({ ...sound, ...change })).toEqual([expect.stringMatching(reason)]);
});

test("TensorFlow is pointed at the compiler beside its library, unless the user names one", () => {
  const prefix = scratchFolder();
  const library = join(prefix, "lib/libtensorflow.so.2");
  expect(xlaFlagsFor(library)).toBeUndefined();
  for (const file of ["nvvm/libdevice/libdevice.10.bc", "bin/ptxas"]) {
    mkdirSync(join(prefix, file, ".."), { recursive: true });
    writeFileSync(join(prefix, file), "");
  }
  vi.stubEnv("XLA_FLAGS", "--other=1");
  expect(xlaFlagsFor(library)).toBe(`--other=1 --xla_gpu_cuda_data_dir="${prefix}"`);
  expect(missingCompilerParts(library)).toEqual([]);
  vi.stubEnv("XLA_FLAGS", "--xla_gpu_cuda_data_dir=/elsewhere");
  expect(xlaFlagsFor(library)).toBeUndefined();
  vi.unstubAllEnvs();
});

test("a session that hides the GPUs does not cap them, which TensorFlow would refuse", () => {
  const hidden = { hidesGpus: true };
  expect(sessionConfig(1, { ...hidden, gpuLimitsMiB: [512] })).toEqual(sessionConfig(1, hidden));
  expect(sessionConfig(1, { gpuLimitsMiB: [512] })).not.toEqual(sessionConfig(1, {}));
});
