import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { mul, sub } from "../ops/arithmetic.ts";
import type { Tensor } from "../tensor/tensor.ts";

const product = (a: Tensor, b: Tensor): Tensor =>
  mul(op("GatherV2", [a, [1, 2, 0], -1]), op("GatherV2", [b, [2, 0, 1], -1]));

export const crossDecompositions: Implementations = {
  Cross: implement(([a, b]) => [sub(product(a, b), product(b, a))]),
};
