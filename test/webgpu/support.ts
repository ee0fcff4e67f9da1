import { activeBackend, clearOpCache } from "@tfn/core/internal";
import * as tfn from "tfn";
import { expect } from "vitest";
import { create } from "webgpu";

const dawn = create([]);

/** With WebGPU's default limits. tfn is told `pageBytes`, so that small tensors span several buffers. */
export async function newDevice(pageBytes?: number) {
  const device = await (await dawn.requestAdapter()).requestDevice();
  if (!pageBytes) return device;
  const { maxBufferSize, maxStorageBuffersPerShaderStage, maxComputeInvocationsPerWorkgroup } =
    device.limits;
  const value = {
    maxBufferSize,
    maxStorageBuffersPerShaderStage,
    maxComputeInvocationsPerWorkgroup,
  };
  return Object.defineProperty(device, "limits", {
    value: { ...value, maxStorageBufferBindingSize: pageBytes },
  });
}

const WATCHED = {
  createBuffer: "buffers",
  createBindGroup: "bindGroups",
  createComputePipeline: "blockingPipelines",
  createComputePipelineAsync: "pipelines",
  submit: "submits",
  dispatchWorkgroups: "dispatches",
  mapAsync: "reads",
};

/** Counts what `work` asks of WebGPU. */
export async function callsDuring(work: () => Promise<unknown>) {
  const { globals } = await import("webgpu");
  const counts = Object.fromEntries(Object.values(WATCHED).map((name) => [name, 0]));
  const undo = ["GPUDevice", "GPUQueue", "GPUComputePassEncoder", "GPUBuffer"].flatMap((type) => {
    const { prototype } = globals[type];
    return Object.keys(WATCHED)
      .filter((method) => method in prototype)
      .map((method) => {
        const original = prototype[method];
        prototype[method] = function (...args) {
          counts[WATCHED[method]]++;
          return original.apply(this, args);
        };
        return () => Object.assign(prototype, { [method]: original });
      });
  });
  await work().finally(() => undo.map((each) => each()));
  return counts;
}

/** It disposes of them. */
export async function dataOf(nest): Promise<number[][]> {
  const tensors = nest instanceof tfn.Tensor ? [nest] : Object.values<tfn.Tensor>(nest);
  const reading = Promise.all(tensors.map(async (each) => Array.from(await each.data(), Number)));
  return reading.finally(() => tfn.dispose(tensors));
}

/** Seeded numbers in [-1, 1), on the host. */
export function noise(shape: number[], seed = 1) {
  const values = new Float32Array(shape.reduce((size, each) => size * each, 1));
  for (let at = 0, state = seed; at < values.length; at++) {
    state = Math.imul(state, 1664525) + 1013904223;
    values[at] = (state >> 8) / 2 ** 23;
  }
  return tfn.tensor(values, shape);
}

/** Each list may be off by a share of its largest value. */
export function expectNear(got: number[][], want: number[][], share = 1e-5) {
  expect(got.map(({ length }) => length)).toEqual(want.map(({ length }) => length));
  want.forEach((values, port) => {
    const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const at = values.findIndex(
      (value, at) => !(Math.abs(got[port][at] - value) <= share * largest),
    );
    expect(at, `output ${port} has ${got[port][at]}, not ${values[at]}`).toBe(-1);
  });
}

/** Holds what `work` gives on the GPU to what it gives on WebAssembly. It must leave nothing on the GPU. */
export async function expectAsOnCpu(work: () => Promise<number[][]>, options = {}, share?: number) {
  await tfn.init({ backend: "wasm", threads: 1 });
  const want = await work();
  await tfn.init({ backend: "webgpu", ...options });
  clearOpCache();
  const { handles } = activeBackend().counts();
  expectNear(await work(), want, share);
  clearOpCache();
  expect(activeBackend().counts().handles).toBe(handles);
}

export function mobileBlocks() {
  const { layers } = tfn;
  tfn.setSeed(1);
  return tfn.sequential([
    tfn.input({ shape: [null, null, 3] }),
    layers.conv2d({ filters: 16, kernelSize: 3, strides: 2, padding: "same", useBias: false }),
    layers.batchNormalization(),
    layers.reLU({ maxValue: 6 }),
    layers.depthwiseConv2d({ kernelSize: 3, padding: "same", activation: "relu" }),
    layers.conv2d({ filters: 24, kernelSize: 1 }),
    layers.globalAveragePooling2d(),
    layers.dense({ units: 10, activation: "softmax" }),
  ]);
}

export function encoder() {
  const { layers } = tfn;
  tfn.setSeed(1);
  const ids = tfn.input({ shape: [null], dtype: "int32" });
  const x = layers.embedding({ inputDim: 50, outputDim: 32 }).apply(ids);
  const attended = layers.multiHeadAttention({ numHeads: 2, keyDim: 16 }).apply([x, x]);
  const normal = layers.layerNormalization().apply(layers.add().apply([x, attended]));
  const outputs = layers.dense({ units: 8, activation: "gelu" }).apply(normal);
  return tfn.model({ inputs: ids, outputs });
}

export const idsOf = (rows: number, length: number) =>
  tfn.tensor(
    Int32Array.from({ length: rows * length }, (_, at) => (7 * at) % 50),
    [rows, length],
  );
