/**
 * The one op that TensorFlow's registry lacks: a loop that knows beforehand how often it turns.
 * It exists only in graphs. No file can name it, and a saved graph has a While in its place.
 *
 * | The op's           | The body's                 |
 * | ------------------ | -------------------------- |
 * | count              | number of the turn         |
 * | first states       | states before the turn     |
 * | sequences          | row of each, for this turn |
 * | invariants         | the same                   |
 * | gives last states  | gives the next states      |
 * | and then histories | and then a row of each     |
 */
import type { DType } from "../tensor/dtype.ts";
import type { PartialShape } from "../tensor/shape.ts";
import type { Graph } from "./graph.ts";
import type { Attrs, OpDef } from "./op-def.ts";

export const COUNTED_LOOP = "CountedLoop";

export interface LoopAttrs extends Attrs {
  readonly Tin: readonly DType[];
  readonly Tout: readonly DType[];
  readonly body: Graph;
  /** How many there are of each. */
  readonly states: number;
  readonly sequences: number;
  /** The turns are numbered from the last to 0. */
  readonly reverse: boolean;
  readonly output_shapes: readonly PartialShape[];
}

export const COUNTED_LOOP_DEF: OpDef = {
  name: COUNTED_LOOP,
  inputs: [{ name: "input", typeListAttr: "Tin" }],
  outputs: [{ name: "output", typeListAttr: "Tout" }],
  attrs: [
    { name: "Tin", kind: "type", list: true },
    { name: "Tout", kind: "type", list: true },
    { name: "body", kind: "func", list: false },
    { name: "states", kind: "int", list: false },
    { name: "sequences", kind: "int", list: false },
    { name: "reverse", kind: "bool", list: false },
    { name: "output_shapes", kind: "shape", list: true },
  ],
  isStateful: false,
};

/** The op's inputs or the body's, or anything else that there is one of for each. */
export interface LoopInputs<T> {
  readonly count: T;
  readonly states: readonly T[];
  readonly sequences: readonly T[];
  readonly invariants: readonly T[];
}

export function loopInputsOf<T>(inputs: readonly T[], attrs: Attrs): LoopInputs<T> {
  const { states, sequences } = attrs as LoopAttrs;
  const [count, ...rest] = inputs;
  return {
    count,
    states: rest.splice(0, states),
    sequences: rest.splice(0, sequences),
    invariants: rest,
  };
}
