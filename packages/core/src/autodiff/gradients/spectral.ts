/** Fourier transforms. Each is linear, so its gradient is its adjoint: the scaled inverse. */

import { div, mul } from "../../api/arithmetic.ts";
import { real } from "../../api/complex.ts";
import { pad } from "../../api/shapes.ts";
import { slice } from "../../api/slicing.ts";
import { op } from "../../dispatch/execute-op.ts";
import { unary } from "../../ops/apply.ts";
import { minus, smaller } from "../../sizes/arithmetic.ts";
import { type Shape, sameShape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradients, gradient } from "../gradient.ts";
import { sizesHeldBy } from "./helpers.ts";

/** Crops or pads the end of each axis. */
function fit(x: Tensor, shape: Shape): Tensor {
  if (sameShape(x.shape, shape)) return x;
  const common = shape.map((size, axis) => smaller(size, x.shape[axis]));
  return pad(
    slice(x, [], common),
    shape.map((size, axis) => [0, minus(size, common[axis])]),
  );
}

function transforms(suffix: string, rank: number): Gradients {
  const points = ({ shape }: Tensor): number => sizeOf(shape.slice(-rank));
  return {
    [`FFT${suffix}`]: gradient("nothing", (dy) => mul(unary(`IFFT${suffix}`, dy), points(dy))),
    [`IFFT${suffix}`]: gradient("nothing", (dy) => div(unary(`FFT${suffix}`, dy), points(dy))),
    [`RFFT${suffix}`]: gradient("nothing", (dy, [x, lengths]) => {
      const spectrum = fit(dy, [...dy.shape.slice(0, -rank), ...sizesHeldBy(lengths)]);
      return fit(mul(real(unary(`IFFT${suffix}`, spectrum)), points(spectrum)), x.shape);
    }),
    [`IRFFT${suffix}`]: gradient("nothing", (dy, [x, lengths]) => {
      const length = dy.shape[dy.rank - 1];
      // Every bin but the first and the middle one stands for its mirror image too.
      const weights = Array.from(
        { length: (length >> 1) + 1 },
        (_, bin) => (bin === 0 || 2 * bin === length ? 1 : 2) / points(dy),
      );
      return fit(mul(op(`RFFT${suffix}`, [dy, lengths], { Tcomplex: x.dtype }), weights), x.shape);
    }),
  };
}

export const spectralGradients = (): Gradients => ({
  ...transforms("", 1),
  ...transforms("2D", 2),
  ...transforms("3D", 3),
});
