/** The optimizer steps of graphs that train. */
import type { TensorLike } from "../../dispatch/create.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../../dispatch/implementation.ts";
import { add, mul, realDiv, sqrt, square, sub } from "../../ops/arithmetic.ts";
import type { Attrs } from "../../registry/op-def.ts";
import type { Call } from "../../rules/rule.ts";
import { type DType, isFloat } from "../../tensor/dtype.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkSameShape } from "../elements.ts";
import { objectIn } from "./handle.ts";
import { Cell } from "./variable.ts";

/** A moving average's next value. */
const decay = (average: Tensor, next: Tensor, rate: Tensor): Tensor =>
  add(average, mul(sub(next, average), sub(1, rate)));

/** `step` gets the variables' values in place of their handles, and gives their new values. */
const optimizer = (step: (inputs: Tensor[], attrs: Attrs) => Tensor[]): Implementation =>
  implement(
    (inputs, { attrs, def }: Call) => {
      const cells = inputs.flatMap((input) =>
        input.dtype === "resource" ? objectIn(input, Cell) : [],
      );
      const values = inputs.map((input, index) => cells[index]?.read(attrs.T as DType) ?? input);
      def.inputs.forEach(({ name }, index) => {
        const isFull = index < cells.length || name === "grad" || name === "delta";
        checkSameShape(name, values[index], isFull ? values[0].shape : []);
      });
      return step(values, attrs).flatMap((value, index) => cells[index].assign(value));
    },
    { supports: ({ T }) => isFloat(T as DType) },
  );

function adagrad([x, squares, rate, epsilon, grad]: TensorLike[], attrs: Attrs): Tensor[] {
  const sum = (attrs.update_slots ? add(squares, square(grad)) : squares) as Tensor;
  return [sub(x, realDiv(mul(grad, rate), add(sqrt(sum), epsilon))), sum];
}

export const applyKernels: Implementations = {
  ResourceApplyGradientDescent: optimizer(([x, rate, grad]) => [sub(x, mul(grad, rate))]),
  ResourceApplyMomentum: optimizer(([x, velocity, rate, grad, momentum], attrs) => {
    const next = add(mul(velocity, momentum), grad);
    return [sub(x, mul(attrs.use_nesterov ? add(grad, mul(next, momentum)) : next, rate)), next];
  }),
  ResourceApplyKerasMomentum: optimizer(([x, velocity, rate, grad, momentum], attrs) => {
    const push = (from: Tensor): Tensor => sub(mul(from, momentum), mul(grad, rate));
    const next = push(velocity);
    return [add(x, attrs.use_nesterov ? push(next) : next), next];
  }),
  ResourceApplyAdagrad: optimizer(([x, squares, rate, grad], attrs) =>
    adagrad([x, squares, rate, 0, grad], attrs),
  ),
  ResourceApplyAdagradV2: optimizer(adagrad),
  ResourceApplyAdadelta: optimizer(([x, squares, steps, rate, rho, epsilon, grad]) => {
    const meanSquare = decay(squares, square(grad), rho);
    const step = mul(realDiv(sqrt(add(steps, epsilon)), sqrt(add(meanSquare, epsilon))), grad);
    return [sub(x, mul(step, rate)), meanSquare, decay(steps, square(step), rho)];
  }),
  ResourceApplyRMSProp: optimizer(([x, squares, velocity, rate, rho, momentum, epsilon, grad]) => {
    const meanSquare = decay(squares, square(grad), rho);
    const next = add(
      mul(velocity, momentum),
      realDiv(mul(grad, rate), sqrt(add(meanSquare, epsilon))),
    );
    return [sub(x, next), meanSquare, next];
  }),
  ResourceApplyAdam: optimizer(
    ([x, m, v, power1, power2, rate, beta1, beta2, epsilon, grad], attrs) => {
      const [mean, meanSquare] = [decay(m, grad, beta1), decay(v, square(grad), beta2)];
      const size = realDiv(mul(rate, sqrt(sub(1, power2))), sub(1, power1));
      const direction = attrs.use_nesterov ? decay(mean, grad, beta1) : mean;
      return [
        sub(x, realDiv(mul(direction, size), add(sqrt(meanSquare), epsilon))),
        mean,
        meanSquare,
      ];
    },
  ),
};
