import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { add, mul, square } from "../ops/arithmetic.ts";
import type { Call } from "../rules/rule.ts";
import type { Tensor } from "../tensor/tensor.ts";

interface Attributes {
  readonly depth_radius: number;
  readonly bias: number;
  readonly alpha: number;
  readonly beta: number;
}

/** The sum over each channel's neighbours. */
function nearbySum(x: Tensor, radius: number): Tensor {
  const channels = x.shape[3];
  if (x.size === 0) return x;
  const width = 2 * Math.min(radius, channels) + 1;
  const ones = op("Reshape", [new Float32Array(width).fill(1), [1, width, 1, 1]]);
  const rows = op("Reshape", [x, [1, -1, channels, 1]]);
  const sums = op("Conv2D", [rows, ones], { strides: [1, 1, 1, 1], padding: "SAME" });
  return op("Reshape", [sums, x.shape]);
}

const normOf = (x: Tensor, { depth_radius, bias, alpha }: Attributes): Tensor =>
  add(mul(nearbySum(square(x), depth_radius), alpha), bias);

const FLOAT32 = { supports: ({ T }: { T?: unknown }): boolean => T === "float32" };

export const localResponseDecompositions: Implementations = {
  LRN: implement(
    ([x], { attrs }: Call<unknown, Attributes>) => [
      op("Mul", [x, op("Pow", [normOf(x, attrs), -attrs.beta])]),
    ],
    FLOAT32,
  ),
  LRNGrad: implement(([dy, x, y], { attrs }: Call<unknown, Attributes>) => {
    const norm = normOf(x, attrs);
    const direct = op("Mul", [dy, op("Pow", [norm, -attrs.beta])]);
    const shared = nearbySum(op("RealDiv", [op("Mul", [dy, y]), norm]), attrs.depth_radius);
    const factor = op("Mul", [x, -2 * attrs.alpha * attrs.beta]);
    return [op("AddV2", [direct, op("Mul", [factor, shared])])];
  }, FLOAT32),
};
