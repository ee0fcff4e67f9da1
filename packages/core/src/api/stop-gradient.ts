import type { TensorLike } from "../dispatch/create.ts";
import { unary } from "../ops/apply.ts";
import type { Tensor } from "../tensor/tensor.ts";

/**
 * The same value, which gradients treat as a constant.
 *
 * @example
 * tfn.grad((x) => tfn.mul(x, tfn.stopGradient(x)))(3); // 3
 */
export const stopGradient = (x: TensorLike): Tensor => unary("StopGradient", x);
