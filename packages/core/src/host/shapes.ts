/** Arithmetic on shapes. The results stay on the host, where the next rule will read them. */

import { hostTensor, type Values } from "../dispatch/create.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../dispatch/implementation.ts";
import { checkMatches } from "../rules/movement-checks.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { withItem } from "../rules/strided-view.ts";
import { invalid } from "../support/errors.ts";
import { broadcastShapes, sameShape, sizeOf, stridesOf } from "../tensor/shape.ts";
import { fromHost, type Tensor, viewOf } from "../tensor/tensor.ts";
import { numbersIn } from "./elements.ts";

/** `compute` gives each output's values. */
const computing = (compute: (inputs: readonly Tensor[], call: never) => Values[]): Implementation =>
  implement((inputs, call: Call) =>
    compute(inputs, call as never).map((values, port) => {
      const { dtype, shape, size } = call.outputs[port];
      return fromHost(hostTensor(values, size < 0 ? undefined : shape, dtype));
    }),
  );

/** The axes that each operand's gradient is summed over. */
function broadcastGradientArgs(inputs: readonly Tensor[]): number[][] {
  const shapes = inputs.map(numbersIn);
  if (sameShape(shapes[0], shapes[1])) return [[], []];
  const result = broadcastShapes(shapes[0], shapes[1]);
  return shapes.map((shape) =>
    result.flatMap((_, axis) =>
      (shape[axis - result.length + shape.length] ?? 1) === 1 ? [axis] : [],
    ),
  );
}

export const shapeKernels: Implementations = {
  // For strings, resources and variants, which no lowering takes.
  ...forOps(
    "Reshape Squeeze ExpandDims EnsureShape",
    implement(([x], { outputs }: Call) => [viewOf(x, outputs[0])]),
  ),
  ...forOps(
    "Shape ShapeN",
    computing((inputs) => inputs.map(({ shape }) => shape)),
  ),
  Size: computing(([x]) => [x.size]),
  Rank: computing(([x]) => [x.rank]),
  BroadcastArgs: computing(([s0, s1]) => [broadcastShapes(numbersIn(s0), numbersIn(s1))]),
  BroadcastGradientArgs: computing(broadcastGradientArgs),
  ConcatOffset: computing(([, ...inputs], { geometry: { axis } }: Call<{ axis: number }>) => {
    const common = withItem(numbersIn(inputs[0]), axis, -1);
    let end = 0;
    return inputs.map((input) => {
      const shape = checkMatches("every part", numbersIn(input), common);
      end += shape[axis];
      return shape.map((size, index) => (index === axis ? end - size : 0));
    });
  }),
  InvertPermutation: computing(([x]) => {
    const inverse = new Int32Array(x.size).fill(-1);
    numbersIn(x).forEach((target, index) => {
      if (inverse[target] !== -1) {
        invalid(`x[${index}] = ${target} is repeated, or is not in [0, ${x.size}).`);
      }
      inverse[target] = index;
    });
    return [inverse];
  }),
  UnravelIndex: computing(([indices, dims]) => {
    const shape = numbersIn(dims);
    const limit = sizeOf(shape);
    const places = Array.from(indices.host<BigInt64Array>(), (place, index) => {
      if (place < 0 || place >= limit)
        invalid(`indices[${index}] = ${place} is not in [0, ${limit}).`);
      return BigInt(place);
    });
    return [
      stridesOf(shape).flatMap((stride, axis) =>
        places.map((place) => (place / BigInt(stride)) % BigInt(shape[axis])),
      ),
    ];
  }),
};
