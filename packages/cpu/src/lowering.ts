/** The compiler's interfaces, for a target that is a CPU. */
import type * as compiler from "@tfn/compiler";
import type { Attrs } from "@tfn/core/internal";

/** What the kernels report of themselves. */
export interface Processor {
  /** From `tfn_target`. */
  readonly id: number;
  /** The float32 lanes of a vector. */
  readonly lanes: number;
  /** The most threads that will work on one command. */
  readonly threads: number;
}

export type Cpu = compiler.Target & Processor;
export type Emitter = compiler.Emitter<Cpu>;
export type Lower<Geometry = unknown, A = Attrs> = compiler.Lower<Geometry, A, Cpu>;

/** Annotate `instruction` as `Instruction<Geometry, Attributes>` to type what it reads. */
export const lowering = (
  lower: Lower<never, never>,
  options: Omit<compiler.Lowering, "lower"> = {},
): compiler.Lowering => ({ ...options, lower });

/** An entry of the table of fused ops. */
export const lowers = <Geometry>(
  op: compiler.FusedOp<Geometry>,
  lower: Lower<Geometry>,
  accepts?: (geometry: Geometry) => boolean,
): [string, compiler.FusedLowering] => [op.name, { lower, ...(accepts && { accepts }) }];
