/** What a recurrent layer loops over, and the loop. */
import { dispose, executeOp, gather, type Tensor, tidy } from "@tfn/core";
import { type Graph, op, trace, unsupported } from "@tfn/core/internal";
import { moveAxis, range } from "./math.ts";
import { assumeShape, fill, isFixed, type Size, scalarOf, sizesOf } from "./sizes.ts";

/** From one step's projected input and the states, to the next states. */
export type Step = (projected: Tensor, states: readonly Tensor[]) => Tensor[];

/** A cell in two halves, so that the half that needs no state runs once for all steps. */
export interface Cell {
  /** Which state is the output. */
  readonly outputState: number;
  /** Takes one step or, with time as the first axis, all. `sizes` are its dropout masks'. */
  projector(sizes: readonly Size[], training: boolean): (x: Tensor) => Tensor;
  stateSizes(projected: readonly Size[]): (readonly Size[])[];
  /** For a stack of cells, how many of the states each has. */
  readonly stateCounts?: readonly number[];
  /** Made once for a sequence, so that every step has the same dropout masks. */
  stepper(states: readonly Tensor[], training: boolean, constants?: readonly Tensor[]): Step;
}

type Advance = (slices: Tensor[], carried: readonly Tensor[]) => Tensor[];

export interface Scanned {
  readonly carried: readonly Tensor[];
  /** The first carried value after each step, with time as the second axis. */
  readonly history: Tensor | undefined;
}

/** Loops over the first axis of `sequences`: unrolled, unless the graph must serve any length. */
export function scan(
  sequences: readonly Tensor[],
  initial: readonly Tensor[],
  advance: Advance,
  keepsHistory: boolean,
): Scanned {
  const [length] = sizesOf(sequences[0]);
  if (!isFixed(length)) return scanInLoop(sequences, initial, advance, keepsHistory, length);
  if (length === 0) {
    const [{ shape, dtype }] = initial;
    const history = keepsHistory ? fill(shape.toSpliced(1, 0, 0), 0, dtype) : undefined;
    return { carried: initial, history };
  }
  // One Unpack and one Pack: slicing each step would make the gradient quadratic in the length.
  const unpacked = sequences.map((sequence) => executeOp("Unpack", [sequence], { num: length }));
  const outputs: Tensor[] = [];
  let carried = initial;
  for (let time = 0; time < length; time++) {
    const previous = carried;
    const slices = unpacked.map((steps) => steps[time]);
    carried = tidy(() => advance(slices, previous).map((value) => value.share()));
    if (keepsHistory) outputs.push(carried[0].share());
    dispose(time === 0 ? slices : [slices, previous]);
  }
  return { carried, history: keepsHistory ? op("Pack", [outputs], { axis: 1 }) : undefined };
}

const forAnyShapes = (graph: Graph): Graph => ({
  ...graph,
  inputs: graph.inputs.map(({ dtype }) => ({ dtype, shape: null })),
});

function scanInLoop(
  sequences: readonly Tensor[],
  initial: readonly Tensor[],
  advance: Advance,
  keepsHistory: boolean,
  length: Size,
): Scanned {
  const [{ dtype, shape }] = initial;
  const listType = { element_dtype: dtype };
  // TFLite's converter refuses a list whose elements may have any shape.
  const stepShape = op("Shape", [initial[0]]);
  const lists = keepsHistory
    ? [op("TensorListReserve", [stepShape, scalarOf(length)], listType)]
    : [];
  const variables = [scalarOf(0), scalarOf(length), ...initial, ...lists];
  const body = trace(
    variables.map(({ spec }) => spec),
    ([time, end, ...rest]) => {
      const slices = sequences.map((sequence) => gather(sequence, time));
      const next = advance(slices, rest.slice(0, initial.length));
      const written = rest
        .slice(initial.length)
        .map((list) => op("TensorListSetItem", [list, time, next[0]]));
      return [op("AddV2", [time, 1]), end, ...next, ...written];
    },
    { name: "rnn_step", keepDynamic: true },
  );
  try {
    if (body.writes.length > 0) unsupported("a cell cannot assign variables inside a loop.");
    const { inputs, outputs } = body.graph;
    const cond = trace(inputs, ([time, end]) => [op("Less", [time, end])], { name: "rnn_more" });
    // What the step captured goes round the loop unchanged.
    const passedOn = range(variables.length, inputs.length);
    const results = executeOp("While", [[...variables, ...body.captures]], {
      cond: forAnyShapes(cond.graph),
      body: forAnyShapes({ ...body.graph, outputs: [...outputs, ...passedOn] }),
    }).slice(2);
    const carried = initial.map((value, index) => assumeShape(results[index], value.shape));
    if (!keepsHistory) return { carried, history: undefined };
    const stacked = op("TensorListStack", [results[initial.length], stepShape], listType);
    return {
      carried,
      history: moveAxis(assumeShape(stacked, [sequences[0].shape[0], ...shape]), 0, 1),
    };
  } finally {
    body.dispose();
  }
}
