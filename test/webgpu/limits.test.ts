/** At WebGPU's default limits, and past the device's end. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { failure } from "../api/backends.ts";
import { dataOf, expectAsOnCpu, mobileBlocks, newDevice, noise } from "./support.ts";

const compiled =
  (body, ...shapes) =>
  async () => {
    const inputs = shapes.map((shape, seed) => noise(shape, seed + 1));
    using fn = tfn.jit(body);
    return await fn
      .run(inputs)
      .then(dataOf)
      .finally(() => tfn.dispose(inputs));
  };

test("weights over the limit of a binding, and of a buffer", async () => {
  const rows = 2 ** 16 + 4096;
  const lookUpAndScore = async () => {
    using table = noise([rows, 1024]);
    const body = (x) => [
      tfn.gather(table, [rows - 1, 0, 2 ** 15, 2 ** 15 - 1]),
      tfn.matMul(x, table, false, true),
    ];
    return await compiled(body, [1, 1024])();
  };
  await expectAsOnCpu(lookUpAndScore, { gpuDevice: await newDevice() });
});

test("more groups than a dispatch has along one axis", async () => {
  const body = (x) =>
    tfn.gather(tfn.add(tfn.range(0, 2 ** 24 + 1000, 1, "int32"), tfn.cast(x, "int32")), [
      0,
      2 ** 23,
      2 ** 24 + 999,
    ]);
  await expectAsOnCpu(compiled(body, []), { gpuDevice: await newDevice() }, 0);
});

describe("tensors that span several buffers", async () => {
  const gpuDevice = await newDevice(2 ** 14);

  test.each([
    [
      "a chain of many",
      (...xs) => [tfn.addN(xs), tfn.mul(tfn.exp(xs[0]), tfn.add(xs[1], xs[2]))],
      ...Array(5).fill([90, 90]),
    ],
    ["a product", (a, b) => tfn.relu(tfn.matMul(a, b, true)), [70, 90], [70, 101]],
    ["a convolution", (x, w) => tfn.conv2d(x, w, 1, "same"), [1, 30, 30, 8], [3, 3, 8, 6]],
    [
      "moves",
      (x) =>
        tfn.pad(tfn.transpose(tfn.greater(x, 0)), [
          [1, 2],
          [0, 3],
        ]),
      [131, 127],
    ],
    ["sums", (x) => [tfn.sum(x, 0), tfn.softmax(x)], [90, 99]],
  ])("%s", (_, body, ...shapes) => expectAsOnCpu(compiled(body, ...shapes), { gpuDevice }));

  test("too many are refused", async () => {
    await tfn.init({ backend: "webgpu", gpuDevice });
    expect(() => tfn.neg(noise([200, 200]))).toThrow(failure("RESOURCE_EXHAUSTED", /at most 8/));
  });
});

describe("a device that fails", () => {
  async function expectRecovery() {
    await tfn.init({ backend: "webgpu" });
    expect(await dataOf(tfn.add(1, 2))).toEqual([[3]]);
  }

  test("by being lost rejects the runs in flight, and init recovers", async () => {
    await tfn.init({ backend: "webgpu" });
    using model = mobileBlocks();
    const x = noise([1, 16, 16, 3]);
    const [want] = await dataOf(await model.run(x));
    const kept = tfn.neg(x);
    const runs = [model.run(x), model.run(x), kept.data()];
    tfn.gpuDevice().destroy();
    const lost = failure("BACKEND_UNAVAILABLE", /device was lost.*tfn.init/s);
    await Promise.all(runs.map((run) => expect(run).rejects.toEqual(lost)));
    expect(() => tfn.neg(x)).toThrow(lost);
    await expectRecovery();
    expect(await dataOf(await model.run(x))).toEqual([want]);
  });

  test("to allocate rejects the run, keeps what it had, and init recovers", async () => {
    await tfn.init({ backend: "webgpu" });
    const kept = tfn.neg([1, 2]);
    await kept.data();
    const device = tfn.gpuDevice();
    // The first scope that tfn pops is the one for memory.
    device.popErrorScope = () => {
      delete device.popErrorScope;
      return device.popErrorScope().then(() => ({ message: "no room" }));
    };
    using double = tfn.jit((x) => tfn.add(x, x));
    await expect(double.run([noise([12345])])).rejects.toEqual(
      failure("RESOURCE_EXHAUSTED", /no room/),
    );
    expect(await dataOf(kept)).toEqual([[-1, -2]]);
    await expectRecovery();
  });
});

test.runIf(process.platform === "linux")("with no adapter, init says why", async () => {
  const program = `const { init } = await import("tfn");
    await init({ backend: "webgpu" }).catch(({ code, message }) => console.log(code, message));`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--conditions=tfn-source", "--input-type=module", "--eval", program],
    { env: { ...process.env, VK_ICD_FILENAMES: "none.json" } },
  );
  expect(stdout).toMatch(/BACKEND_UNAVAILABLE WebGPU cannot start: there is no adapter/);
});
