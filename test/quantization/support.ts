import * as tfn from "@tfn/core";
import { dequantize, fromHost, type NodeWriter, quantize } from "@tfn/core/internal";
import { expect } from "vitest";

/** Runs each node at once, or records it under `jit`. */
export const ops: NodeWriter<tfn.Tensor> = {
  constant: fromHost,
  one: (op, inputs, attrs) => tfn.executeOp(op, inputs, attrs as tfn.OpAttrs)[0],
};

let seed = 0;

export const uniform = (shape: number[], low = -1, high = 1) =>
  tfn.add(tfn.mul(statelessUniform(shape), high - low), low);

const statelessUniform = (shape: number[]) =>
  ops.one(
    "StatelessRandomUniform",
    [tfn.tensor(shape, [shape.length], "int32"), tfn.tensor([++seed, 7], [2], "int32")],
    { dtype: "float32" },
  );

const LOWEST = { int8: -128, uint8: 0, int16: -32768, uint16: 0 };

/** Over the whole range of the dtype. */
export function randomLevels(shape: number[], dtype: keyof typeof LOWEST) {
  const count = dtype.endsWith("8") ? 256 : 65536;
  return tfn.cast(tfn.floor(uniform(shape, LOWEST[dtype], LOWEST[dtype] + count)), dtype);
}

export const grid = (scale: number, zero: number) => ({ scales: [scale], zeroPoints: [zero] });
export const reals = (levels, quantization?) => dequantize(ops, levels, quantization);
export const levels = (x, dtype, quantization) => quantize(ops, x, dtype, quantization);

export const scalesFor = (count: number, size: number) =>
  Float32Array.from({ length: count }, (_, channel) => size * (1 + (channel % 7) / 4));

/** Runs `body` compiled and op by op, and lists the commands of the compiled one. */
export async function runBothWays(body, ...inputs: tfn.Tensor[]) {
  using compiled = tfn.jit(body);
  tfn.dispose(compiled(...inputs));
  const { result, events } = await tfn.profile(() => compiled(...inputs));
  const got = [...(result as tfn.Tensor).dataSync()] as number[];
  tfn.dispose(result);
  const want = tfn.tidy(() => [...body(...inputs).dataSync()]) as number[];
  return { got, want, commands: events.flatMap(({ command }) => command ?? []) };
}

/** Levels may differ by a step, and only where a result lies about halfway between two. */
export function expectSameLevels(got: number[], want: number[]): void {
  const gaps = got.map((level, at) => Math.abs(level - want[at])).filter((gap) => gap !== 0);
  expect(got.length).toBe(want.length);
  expect(new Set(want).size).toBeGreaterThan(Math.min(want.length / 8, 10));
  expect(gaps.filter((gap) => gap !== 1)).toEqual([]);
  expect(gaps.length).toBeLessThanOrEqual(1 + got.length / 200);
}

/** The largest difference, as a share of the largest result. */
export function errorOf(got: number[], want: number[]): number {
  const largest = (numbers: number[]) => numbers.reduce((a, b) => Math.max(a, Math.abs(b)), 0);
  return largest(want.map((number, at) => number - got[at])) / largest(want);
}
