/** The backends, routes and numbers on which products and convolutions are held to their promises. */
import * as tfn from "@tfn/core";
import { sizeOf, withBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import * as fc from "fast-check";

export const BACKENDS = {
  wasm: await createWasmBackend({ threads: 1 }),
  "wasm on three threads": await createWasmBackend({ threads: 3 }),
  "wasm with plain SIMD": await createWasmBackend({ threads: 1, simd: "simd" }),
  native: createNativeBackend(),
};
export type BackendName = keyof typeof BACKENDS;

export interface Operand {
  readonly shape: number[];
  readonly values: Float32Array;
}

export type Program = (x: tfn.Tensor, ...weights: tfn.Tensor[]) => tfn.Tensor;

/** Fixed weights are packed, and may be transformed. Weights that are arguments are not. */
export const ROUTES = {
  eager: (program: Program, x: tfn.Tensor, weights: tfn.Tensor[]) => program(x, ...weights),
  "jit with fixed weights": (program: Program, x: tfn.Tensor, weights: tfn.Tensor[]) => {
    using compiled = tfn.jit((input: tfn.Tensor) => program(input, ...weights));
    return compiled(x);
  },
  "jit with weights as arguments": (program: Program, x: tfn.Tensor, weights: tfn.Tensor[]) => {
    using compiled = tfn.jit(program);
    return compiled(x, ...weights);
  },
};
export type RouteName = keyof typeof ROUTES;

export const places = fc.record({
  backend: fc.constantFrom(...(Object.keys(BACKENDS) as BackendName[])),
  route: fc.constantFrom(...(Object.keys(ROUTES) as RouteName[])),
});

export function run(
  { backend, route }: { backend: BackendName; route: RouteName },
  program: Program,
  operands: Operand[],
  dtype: tfn.DType = "float32",
): Float32Array {
  return withBackend(BACKENDS[backend], () =>
    tfn.tidy(() => {
      const [x, ...weights] = operands.map(({ values, shape }) =>
        tfn.cast(tfn.tensor(values, shape), dtype),
      );
      return ROUTES[route](program, x, weights).dataSync() as Float32Array;
    }),
  );
}

/** float64 takes a plain loop of its own, which shares nothing with the tuned kernels. */
export const exactly = (program: Program, operands: Operand[]) =>
  run({ backend: "wasm", route: "eager" }, program, operands, "float64");

/** A number from -1 to 1 that depends only on its arguments. */
export function noise(seed: number, index: number): number {
  let bits = Math.imul(index ^ Math.imul(seed, 0x9e3779b1), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) / 2 ** 31;
}

export const operand = (shape: number[], element: (index: number) => number): Operand => ({
  shape,
  values: Float32Array.from({ length: sizeOf(shape) }, (_, index) => element(index)),
});

export const mapped = ({ shape, values }: Operand, map: (value: number, index: number) => number) =>
  operand(shape, (index) => map(values[index], index));

export const WILD = [Number.NaN, Infinity, -Infinity, -9999, 3e38, 0, 1];

/** The first place, of those that `counts`, where the bits differ. */
export const firstDifference = (
  a: Float32Array,
  b: Float32Array,
  counts = (_index: number) => true,
) => a.findIndex((value, index) => counts(index) && !Object.is(value, b[index]));

export const SEEDED = { seed: Number(process.env.TFN_SEED ?? 1), endOnFailure: true };
export const runs = (count: number) => ({
  ...SEEDED,
  numRuns: Number(process.env.TFN_DRAWS ?? count),
});
