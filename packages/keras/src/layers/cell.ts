/** What a recurrent layer loops over, and the loop. */
import { dispose, type Tensor, TfnError } from "@tfn/core";
import { scan } from "@tfn/core/internal";
import { enclosing, handingDown } from "./enclosing.ts";

/** From one step's projected input and the states, to the next states. */
export type Step = (projected: Tensor, states: readonly Tensor[]) => Tensor[];

/** A cell in two halves, so that the half that needs no state runs once for all steps. */
export interface Cell {
  /** Which state is the output. */
  readonly outputState: number;
  /** Takes one step or, with time as the first axis, all. `sizes` are its dropout masks'. */
  projector(sizes: readonly number[], training: boolean): (x: Tensor) => Tensor;
  stateSizes(projected: readonly number[]): (readonly number[])[];
  /** For a stack of cells, how many of the states each has. */
  readonly stateCounts?: readonly number[];
  /** Made once for a sequence, so that every step has the same dropout masks. */
  stepper(states: readonly Tensor[], training: boolean, constants?: readonly Tensor[]): Step;
}

/** Core's `scan`. A cell that adds to the loss or the metrics does so at each step, so it is unrolled. */
export function scanCell(
  sequences: readonly Tensor[],
  initial: readonly Tensor[],
  advance: (rows: Tensor[], states: readonly Tensor[]) => Tensor[],
  recorded: number | undefined,
): Tensor[] {
  const { losses, metrics } = enclosing();
  const once: typeof advance = (rows, states) => {
    const added = { losses: losses && [], metrics: metrics && [] };
    const next = handingDown(added, () => advance(rows, states));
    if (!added.losses?.length && !added.metrics?.length) return next;
    dispose([added.losses, added.metrics]);
    throw new TfnError("TRACING", "A cell that adds losses or metrics needs a fixed length.");
  };
  const step = (rows: Tensor[], states: readonly Tensor[], isOnce: boolean): Tensor[] =>
    (isOnce ? once : advance)(rows, states);
  return scan(sequences, initial, step, recorded);
}
