import { fusedOp, type Instruction, type Lowerings, type Value } from "@tfn/compiler";
import {
  derive,
  type FourierGeometry,
  forOps,
  hasTrait,
  isComplex,
  larger,
  sameSize,
  sizeOf,
  smaller,
  spectralRules,
  times,
} from "@tfn/core/internal";
import { FOURIER, FOURIER_MAX_RADIX, FOURIER_TABLE } from "../commands/spectral.ts";
import { type Emitter, lowering, lowers } from "../lowering.ts";

const TABLE = fusedOp<{ length: number; size: number }>("FourierTable");

export const lowerFourierTable = lowers(TABLE, ({ geometry, outputs: [table] }, emit) =>
  emit.command(FOURIER_TABLE, { ...geometry, table }),
);

function workingSize(length: number): number {
  let rest = length;
  for (let radix = 2; radix <= FOURIER_MAX_RADIX; radix++) while (rest % radix === 0) rest /= radix;
  return rest === 1 ? length : 2 ** Math.ceil(Math.log2(2 * length - 1));
}

function transformAxis(
  emit: Emitter,
  x: Value,
  y: Value,
  axis: number,
  length: number,
  isInverse: boolean,
): void {
  const size = derive(length, workingSize);
  const [outer, inner] = [sizeOf(x.shape.slice(0, axis)), sizeOf(x.shape.slice(axis + 1))];
  const slots = larger(1, smaller(times(outer, inner), emit.target.threads));
  const tableType = { dtype: "complex128", shape: [sameSize(size, length) ? 1 : 4, size] } as const;
  emit.command(FOURIER, {
    length,
    size,
    x,
    y,
    slots,
    outer,
    inner,
    isInverse,
    table: emit.fused(TABLE, [], { length, size }, [tableType])[0],
    scratch: emit.temporary("complex128", [slots, 2, size]),
    inLength: x.shape[axis],
    outLength: y.shape[axis],
    fromDtype: x.dtype,
    toDtype: y.dtype,
  });
}

/** `transform` does one axis. */
export const spectralLoweringsBy = (transform: typeof transformAxis): Lowerings =>
  forOps(
    Object.keys(spectralRules).join(" "),
    lowering(({ op, inputs, outputs: [output], geometry }: Instruction<FourierGeometry>, emit) => {
      const { lengths } = geometry;
      const first = output.shape.length - lengths.length;
      const axes = lengths.map((_, index) => first + index);
      let [x] = inputs;
      const complex = (isComplex(x.dtype) ? x : output).dtype;
      // The last axis is the one that turns real numbers into complex ones, or back.
      if (isComplex(output.dtype)) axes.reverse();
      for (const axis of axes) {
        const shape = x.shape.with(axis, output.shape[axis]);
        const y = axis === axes.at(-1) ? output : emit.temporary(complex, shape);
        transform(emit, x, y, axis, lengths[axis - first], hasTrait(op, "inverseTransform"));
        x = y;
      }
    }),
  );

export const spectralLowerings: Lowerings = spectralLoweringsBy(transformAxis);
