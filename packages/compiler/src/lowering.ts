import type { Attrs, DType, Shape } from "@tfn/core/internal";
import type { Command, Fields, Layout } from "./commands/schema.ts";
import type { Builder, Instruction, Value } from "./ir.ts";

/** Words a fault that a kernel found in the data, from the two numbers that it reported. */
export type Explain = (first: number, second: number) => string;

/** What a lowering writes to. Ops added through `Builder` are lowered there and then. */
export interface Emitter extends Builder {
  command<L extends Layout>(command: Command<L>, fields: Fields<L, Value>, explain?: Explain): void;
  /** Uninitialised memory in the arena, alive from its first command to its last. */
  temporary(dtype: DType, shape: Shape): Value;
  /** The bytes of `value` from `byteOffset` on, as another dtype or shape. */
  view(value: Value, dtype: DType, shape: Shape, byteOffset?: number): Value;
  /** Makes an output stand for `value`'s bytes, in place of writing it. */
  alias(output: Value, value: Value): void;
}

/** Writes or aliases every output. Not called if all the outputs are empty; inputs may be. */
export type Lower<Geometry = unknown, A = Attrs> = (
  instruction: Instruction<Geometry, A>,
  emit: Emitter,
) => void;

export interface Lowering {
  readonly lower: Lower<never, never>;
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

/** Annotate `instruction` as `Instruction<Geometry, Attributes>` to type what it reads. */
export const lowering = (
  lower: Lowering["lower"],
  options: Omit<Lowering, "lower"> = {},
): Lowering => ({ ...options, lower });
