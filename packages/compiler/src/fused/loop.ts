import type { Sizing } from "@tfn/core/internal";
import { fusedOp } from "../ir/ir.ts";

/**
 * How one of the body's slots changes from turn to turn.
 *
 * | Kind        | The slot points at                                                        |
 * | ----------- | ------------------------------------------------------------------------- |
 * | `carry`     | its buffer at first, and then what the turn before wrote to slot `amount` |
 * | `row`       | the turn's row of its buffer, where a row has `amount` bytes              |
 * | `alternate` | rows 1 and 0 by turns, so that the last turn has row 0                    |
 * | `number`    | its buffer, which holds the turn's number as an int32                     |
 */
export interface Move {
  readonly slot: number;
  readonly kind: "carry" | "row" | "alternate" | "number";
  readonly amount: number;
}

export interface Loop {
  readonly count: number;
  /** The turns are numbered from the last to 0. */
  readonly reverse: boolean;
  /** What the target's encoder made of the body, and how many commands that has. */
  readonly code: (sizing: Sizing) => unknown;
  readonly commands: number;
  /** Carries come first. */
  readonly moves: readonly Move[];
}

/** Replays a body. The inputs are a buffer for each of its slots, which it reads or writes. */
export const LOOP = fusedOp<Loop>("Loop");
