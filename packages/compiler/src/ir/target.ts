/** All that the compiler knows of a processor: what it runs, and how. */

import type { DType, Shape } from "@tfn/core";
import type { Attrs, Implementation, Sizing } from "@tfn/core/internal";
import type { Builder, FusedOp, Instruction, Value } from "./ir.ts";

export interface Target {
  /**
   * The registry ops that it runs. Passes may add Reshape, Transpose, BroadcastTo and Cast, and
   * arithmetic like that which they found.
   */
  readonly lowerings: ReadonlyMap<string, Lowering>;
  /** Those of core's decompositions whose ops it runs. */
  readonly decompositions: ReadonlyMap<string, Implementation>;
  /** The fused ops that it runs, by name. Passes make no others. */
  readonly fusedLowerings: ReadonlyMap<string, FusedLowering>;
  /** Its own, which run before all others. */
  readonly firstPasses?: readonly Pass[];
  /** Its own, which run once the shared ones have fused products, and before they make chains. */
  readonly passes: readonly Pass[];
  /** For a target that lowers chains of elementwise ops. */
  readonly chains?: { readonly mostOperands: number; canLink(instruction: Instruction): boolean };
  /** Values in the arena start at a multiple of this many bytes. */
  readonly alignment: number;
  /** Throws RESOURCE_EXHAUSTED if its kernels cannot reach all of a buffer. */
  checkSize(buffer: Value): void;
  /** Copies the bytes of a value that cannot be written in its result's place. */
  copy(emit: Emitter, from: Value, to: Value): void;
  newEncoder(): Encoder;
}

/** One of a target's kernels, and the type of its arguments. */
export interface Kernel<Fields = never> {
  readonly name: string;
  /** Never set: it only carries the type. */
  readonly fields?: (fields: Fields) => void;
}

/** Where a buffer lies when a plan runs. */
export interface Address {
  readonly slot: number;
  readonly byteOffset: number;
  /** If the slot is the arena's: the value that it is a part of, and where in that. */
  readonly inArena?: { readonly whole: Value; readonly byteOffset: number };
}

/** Turns commands into whatever the target's devices load. */
export interface Encoder<Code = unknown> {
  /** Appends a command, and gives the buffers that it reads or writes. */
  add(kernel: Kernel, fields: unknown): readonly Value[];
  /** Fields and addresses may hold free sizes, so this gives what makes the code for each choice. */
  finish(locate: (buffer: Value) => Address): (sizing: Sizing) => Code;
}

/** Words a fault that a kernel found in the data, from the two numbers that it reported. */
export type Explain = (first: number, second: number) => string;

/** What a lowering writes to. Ops added through `Builder` are lowered there and then. */
export interface Emitter<T extends Target = Target> extends Builder {
  readonly target: T;
  command<Fields>(kernel: Kernel<Fields>, fields: NoInfer<Fields>, explain?: Explain): void;
  /** Uninitialised memory in the arena, alive from its first command to its last. */
  temporary(dtype: DType, shape: Shape): Value;
  /** The bytes of `value` from `byteOffset` on, as another dtype or shape. */
  view(value: Value, dtype: DType, shape: Shape, byteOffset?: number): Value;
  /**
   * Has a loop in the kernels fill the first `count` parts of `output`, each from the same part of
   * `inputs`. `shapes` are those of a part of each input.
   */
  inParts(
    count: number,
    inputs: readonly Value[],
    shapes: readonly Shape[],
    output: Value,
    buildPart: (parts: readonly Value[], build: Builder) => Value,
  ): void;
  /** Makes an output stand for `value`'s bytes, in place of writing it. */
  alias(output: Value, value: Value): void;
  /**
   * Has the commands that made `part` write it straight into the output `whole`. False if it lies
   * where it must stay, and so has to be copied.
   */
  house(part: Value, whole: Value, byteOffset: number): boolean;
}

/** Writes or aliases every output. Not called if all the outputs are empty; inputs may be. */
export type Lower<Geometry = unknown, A = Attrs, T extends Target = Target> = (
  instruction: Instruction<Geometry, A>,
  emit: Emitter<T>,
) => void;

export interface Lowering {
  readonly lower: Lower<never, never, never>;
  /**
   * Absent if every dtype and attribute that TensorFlow accepts is covered. Refusing float16 and
   * bfloat16 makes the op run in float32, between casts. Strings never reach a lowering.
   */
  readonly supports?: (attrs: Attrs) => boolean;
  /**
   * The op only moves or compares elements, and fills with zeros. It then serves strings too,
   * which it sees as int32 indices into a table.
   */
  readonly movesElements?: boolean;
  /** It is called even if all the outputs are empty, because bad indices are still an error. */
  readonly checksWhenEmpty?: boolean;
}

export type Lowerings = Readonly<Record<string, Lowering>>;

export interface FusedLowering<Geometry = never> {
  readonly lower: Lower<Geometry, Attrs, never>;
  /** Absent if every geometry is covered. */
  readonly accepts?: (geometry: Geometry) => boolean;
}

/** Whether a pass may make this fused op. */
export function canFuse<Geometry>(
  target: Target,
  op: FusedOp<Geometry>,
  geometry: Geometry,
): boolean {
  const lowering = target.fusedLowerings.get(op.name);
  return lowering !== undefined && (lowering.accepts?.(geometry as never) ?? true);
}

export interface Rewriter extends Builder {
  readonly target: Target;
  /** For a rewrite with several results. `replacement` must not depend on a user of `old`. */
  replace(old: Value, replacement: Value): void;
}

/** One walk over a program, which may replace each instruction. */
export interface Pass {
  /**
   * Forward, a fused op grows by one consumer at a time. Backward, a pattern is met at its last
   * instruction first, and can be taken whole.
   */
  readonly direction: "forward" | "backward";
  /**
   * Called with each instruction that is not constant. To replace it, return a value for each of
   * its outputs, built from values that precede it. Whatever that leaves unused is dropped.
   */
  readonly rewrite: (instruction: Instruction, build: Rewriter) => readonly Value[] | undefined;
}
