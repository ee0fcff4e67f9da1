/** What a run asks of the device. */
import { activeBackend } from "@tfn/core/internal";
import * as tfn from "tfn";
import { beforeEach, describe, expect, test } from "vitest";
import { failure } from "../api/backends.ts";
import { callsDuring, dataOf, encoder, idsOf, mobileBlocks, noise } from "./support.ts";

beforeEach(() => tfn.init({ backend: "webgpu" }));

test("it names its adapter, and is never chosen unasked", async () => {
  expect(tfn.backend()).toMatchObject({ name: "webgpu", isSoftware: expect.any(Boolean) });
  expect(tfn.backend().adapter).toMatch(/\w/);
  expect((await tfn.init()).name).not.toBe("webgpu");
});

describe.each([
  ["a CNN", mobileBlocks, (size) => noise([1, size, size + 3, 3]), 6, 0],
  // An embedding computes its indices, so the GPU checks them, and its verdict is read.
  ["an encoder", encoder, (size) => idsOf(1, size), 10, 1],
])("%s", (_, create, inputOf, dispatches, reads) => {
  async function run(model, size) {
    using x = inputOf(size);
    tfn.dispose(await model.run(x));
  }

  test("once warm, is one submit, which makes nothing and reads no tensor back", async () => {
    using model = create();
    expect(await callsDuring(() => run(model, 20))).toMatchObject({ blockingPipelines: 0 });
    expect(await callsDuring(() => run(model, 20))).toEqual({
      ...{ submits: 1, dispatches, reads },
      ...{ buffers: 0, bindGroups: 0, pipelines: 0, blockingPipelines: 0 },
    });
  });

  test("makes no pipeline for a new size", async () => {
    using model = create();
    await run(model, 20);
    for (const size of [21, 7, 64, 190])
      expect(await callsDuring(() => run(model, size))).toMatchObject({
        pipelines: 0,
        blockingPipelines: 0,
      });
  });

  test("gives the same bits a thousand times, in the same memory", async () => {
    using model = create();
    using x = inputOf(6);
    const first = await dataOf(await model.run(x));
    const before = { ...tfn.memory(), ...activeBackend().counts() };
    const calls = await callsDuring(async () => {
      for (let round = 0; round < 1000; round++)
        expect(await dataOf(await model.run(x))).toEqual(first);
    });
    expect(calls).toMatchObject({ buffers: 0, bindGroups: 0 });
    expect({ ...tfn.memory(), ...activeBackend().counts() }).toEqual(before);
  });
});

test("runs that overlap keep their own results", async () => {
  using model = mobileBlocks();
  const inputs = [9, 30, 9, 12, 30].map((size, seed) => noise([2, size, size, 3], seed));
  const alone = [];
  for (const x of inputs) alone.push(await dataOf(await model.run(x)));
  expect(await Promise.all(inputs.map((x) => model.run(x).then(dataOf)))).toEqual(alone);
});

test("eager ops share a submit, and a tensor that is freed at once still counts", async () => {
  let sum = tfn.zeros([100]);
  const calls = await callsDuring(async () => {
    for (let step = 1; step <= 10; step++) {
      using before = sum;
      sum = tfn.add(before, step);
    }
    expect(await dataOf(sum)).toEqual([Array(100).fill(55)]);
  });
  expect(calls.submits).toBe(1);
});

test("what would have to read at once says what to do", async () => {
  using x = tfn.neg(noise([3, 3]));
  const refusal = failure("FAILED_PRECONDITION", /await tensor.data\(\).*`run`/);
  expect(() => x.dataSync()).toThrow(refusal);
  expect(() => tfn.raw.MatrixInverse({ input: x })).toThrow(refusal);
  using inverse = tfn.jit((input) => tfn.matMul(input, tfn.raw.MatrixInverse({ input })));
  const [product] = await dataOf(await inverse.run([x]));
  expect(product).toEqual([1, 0, 0, 0, 1, 0, 0, 0, 1].map((each) => expect.closeTo(each, 4)));
});

test("what the host made, and arithmetic on its shapes, can be read at once", () => {
  expect(tfn.tidy(() => noise([1000]).dataSync().length)).toBe(1000);
  expect(tfn.tidy(() => tfn.mul(tfn.tensor([2, 3], null, "int32"), 2).arraySync())).toEqual([4, 6]);
});

describe("an index out of range", () => {
  const table = () => noise([5, 2]);
  const refusal = failure("INVALID_ARGUMENT", /indices\[1\] = 7 is not in \[0, 5\)/);
  const computed = () => tfn.cast(tfn.mul([1, 7, 9], 1), "int32");

  test("throws at once if the host has it", () => {
    expect(() => tfn.tidy(() => tfn.gather(table(), [1, 7, 9]))).toThrow(refusal);
  });

  test("rejects a run that computes it", async () => {
    using lookUp = tfn.jit((x) => tfn.gather(table(), tfn.cast(x, "int32")));
    await expect(lookUp.run([tfn.tensor([1, 7, 9])])).rejects.toEqual(refusal);
    expect(await dataOf(await lookUp.run([tfn.tensor([1, 2, 3])]))).toHaveLength(1);
  });

  test("eagerly, rejects the reading of whatever follows from it, and of nothing else", async () => {
    const [bad, good] = tfn.tidy(() => [
      tfn.sum(tfn.exp(tfn.gather(table(), computed()))),
      tfn.sum(table()),
    ]);
    await expect(bad.data()).rejects.toEqual(refusal);
    await expect(tfn.neg(bad).data()).rejects.toEqual(refusal);
    expect(await good.data()).toHaveLength(1);
  });
});

describe("GPUBuffers", () => {
  const [MAP_READ, COPY_SOURCE, COPY_DESTINATION, STORAGE] = [1, 4, 8, 128];

  function bufferOf(values, usage = STORAGE | COPY_SOURCE | COPY_DESTINATION) {
    const buffer = tfn.gpuDevice().createBuffer({ size: values.byteLength, usage });
    tfn.gpuDevice().queue.writeBuffer(buffer, 0, values);
    return buffer;
  }

  test.each([3, 4])(
    "a tensor wraps one of %i floats, which may be written once an op has returned",
    async (length) => {
      const buffer = bufferOf(new Float32Array(length).fill(2));
      const product = tfn.tidy(() =>
        tfn.matMul(tfn.fromGpuBuffer(buffer, [1, length]), tfn.ones([length, 1])),
      );
      tfn.gpuDevice().queue.writeBuffer(buffer, 0, new Float32Array(length));
      expect(await dataOf(product)).toEqual([[2 * length]]);
    },
  );

  test("a tensor lends its own, which outlives it", async () => {
    const device = tfn.gpuDevice();
    const squares = tfn.square([1, 2, 3]);
    using loan = tfn.toGpuBuffer(squares);
    squares.dispose();
    await dataOf(tfn.square([4, 5, 6]));
    const copy = device.createBuffer({ size: loan.byteLength, usage: MAP_READ | COPY_DESTINATION });
    const commands = device.createCommandEncoder();
    commands.copyBufferToBuffer(loan.buffer, 0, copy, 0, loan.byteLength);
    device.queue.submit([commands.finish()]);
    await copy.mapAsync(MAP_READ);
    expect([...new Float32Array(copy.getMappedRange())]).toEqual([1, 4, 9]);
  });

  test("one that is too short, or has another usage, is refused", () => {
    const values = new Float32Array(4);
    expect(() => tfn.fromGpuBuffer(bufferOf(values), [5])).toThrow(/needs 20 bytes.* has 16/);
    expect(() => tfn.fromGpuBuffer(bufferOf(values, COPY_DESTINATION), [4])).toThrow(/STORAGE/);
  });
});
