/** The compiler's interfaces, for a target that is a GPU. */

import type * as compiler from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { type Attrs, argTypes, isHalf, opDefOf } from "@tfn/core/internal";

export interface Gpu extends compiler.Target {
  /** The most that one binding holds. A larger tensor lies in several buffers. */
  readonly pageBytes: number;
}

export type Emitter = compiler.Emitter<Gpu>;
export type Lower<Geometry = unknown, A = Attrs> = compiler.Lower<Geometry, A, Gpu>;

export type Accepts = (dtype: DType) => boolean;

export const isFloat32: Accepts = (dtype) => dtype === "float32";

/** The dtypes that shaders compute with. The rest can only be moved. */
export const isComputed: Accepts = (dtype) =>
  /^(b?float16|float32|u?int(8|16|32)|int64|bool)$/.test(dtype);

/** Those whose order WGSL's own types keep. Halves are widened first. */
export const isOrdered: Accepts = (dtype) =>
  isComputed(dtype) && dtype !== "uint32" && !isHalf(dtype);

export const isIndex: Accepts = (dtype) => /^(u?int(8|16)|int32|int64)$/.test(dtype);

/** Whether an op's data, its first result's dtype or else `T`, is accepted, and any indices are too. */
export function takes(op: string, accepts: Accepts): (attrs: Attrs) => boolean {
  return (attrs) => {
    const { inputs, outputs } = opDefOf(op);
    const data = (attrs.T ?? argTypes(outputs, attrs)[0]) as DType;
    const others = argTypes([...inputs, ...outputs], attrs).filter((dtype) => dtype !== data);
    return (
      accepts(data) && others.every((dtype) => isIndex(dtype) || /^(float32|bool)$/.test(dtype))
    );
  };
}

/** Annotate `instruction` as `Instruction<Geometry, Attributes>` to type what it reads. */
export const lowerings = (
  ops: string,
  accepts: Accepts,
  lower: Lower<never, never>,
): compiler.Lowerings =>
  Object.fromEntries(ops.split(/\s+/).map((op) => [op, { lower, supports: takes(op, accepts) }]));

/** An entry of the table of fused ops. */
export const lowers = <Geometry>(
  op: compiler.FusedOp<Geometry>,
  lower: Lower<Geometry>,
  accepts?: (geometry: Geometry) => boolean,
): [string, compiler.FusedLowering] => [op.name, { lower, ...(accepts && { accepts }) }];
