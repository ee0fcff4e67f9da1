import type { Builder, Instruction, Value } from "./ir.ts";

export interface Rewriter extends Builder {
  /** For a fusion with several results. `replacement` must not depend on a user of `old`. */
  replace(old: Value, replacement: Value): void;
}

/** One pass over a program. */
export interface Fusion {
  /** Passes run in rising order. fusions/index.ts lists the stages. */
  readonly stage: number;
  /**
   * Forward, a chain grows by one consumer at a time. Backward, a pattern is met at its last
   * instruction first, and can be taken whole.
   */
  readonly direction: "forward" | "backward";
  /**
   * Called with each instruction that is not constant. To replace it, return a value for each of
   * its outputs, built from values that precede it. Whatever that leaves unused is dropped.
   */
  readonly rewrite: (instruction: Instruction, build: Rewriter) => readonly Value[] | undefined;
}
