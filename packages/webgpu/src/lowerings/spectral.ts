import type { Lowerings } from "@tfn/compiler";
import { argTypes, opDefOf } from "@tfn/core/internal";
import { around, spectralLoweringsBy } from "@tfn/cpu";
import { FOURIER } from "../kernels/fourier.ts";

const lowered = spectralLoweringsBy((emit, x, y, axis, length, isInverse) => {
  const { outer, inner, length: inLength } = around(x.shape, axis);
  const spares = [0, 1].map(() => emit.temporary("complex64", [outer, length, inner]));
  const sizes = { outer, inner, length, inLength, outLength: y.shape[axis] };
  emit.command(FOURIER, { x, y, spares, isInverse, ...sizes });
});

export const spectralLowerings: Lowerings = Object.fromEntries(
  Object.entries(lowered).map(([op, { lower }]) => {
    const { inputs, outputs } = opDefOf(op);
    const supports: Lowerings[string]["supports"] = (attrs) =>
      argTypes([inputs[0], ...outputs], attrs).every((dtype) =>
        /^(float32|complex64)$/.test(dtype),
      );
    return [op, { lower, supports }];
  }),
);
