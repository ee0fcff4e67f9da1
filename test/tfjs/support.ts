import * as tf from "@tfn/tfjs";
import * as tfn from "tfn";
import { afterEach, beforeAll, beforeEach, describe, expect } from "vitest";

// Silences the cpu backend's advice to install tfjs-node.
tf.enableProdMode();

export function onEachBackend(define: (backend: "native" | "wasm") => void): void {
  describe.each(["native", "wasm"] as const)("on %s", (backend) => {
    beforeAll(async () => void (await tf.init({ backend, threads: 1 })));
    define(backend);
  });
}

/** Each test must leave both libraries' counts as it found them. */
export function checkLeaks(): void {
  const counts = () => [tf.memory().numTensors, tf.backend().numDataIds(), tfn.memory().tensors];
  let before: number[];
  beforeEach(() => {
    before = counts();
    tf.engine().startScope();
  });
  afterEach(() => {
    tf.engine().endScope();
    expect(counts()).toEqual(before);
  });
}

export async function onCpu<T>(body: () => T): Promise<Awaited<T>> {
  await tf.setBackend("cpu");
  try {
    return await body();
  } finally {
    await tf.setBackend("tfn");
  }
}

/** How many kernels TF.js dispatches while `body` runs. Compiled code has next to none. */
export async function countKernels(body: () => unknown): Promise<number> {
  const engine = tf.engine();
  const { runKernel } = engine;
  let count = 0;
  engine.runKernel = (...args) => {
    count++;
    return runKernel.apply(engine, args);
  };
  try {
    await body();
    return count;
  } finally {
    Reflect.deleteProperty(engine, "runKernel");
  }
}

export const expectClose = (got, wanted, tolerance = 1e-4): void =>
  tf.test_util.expectArraysClose(Array.from(got), Array.from(wanted), tolerance);

export const noise = (shape: number[], seed = 1) => tf.randomNormal(shape, 0, 1, "float32", seed);
