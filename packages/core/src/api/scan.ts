/** A loop over the rows of sequences, as recurrent layers and their gradients have. */
import { applyOp } from "../dispatch/dispatch.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { activeTrace } from "../dispatch/symbolic.ts";
import { loopCall, type Parameter } from "../graph/loop-call.ts";
import { COUNTED_LOOP } from "../registry/counted-loop.ts";
import { TfnError } from "../support/errors.ts";
import { dispose, tidy } from "../tensor/lifetime.ts";
import { sameShape, specOf } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { traceClosure } from "./closure.ts";

/** Gives the next states, and then a row of each history. */
export type ScanStep = (rows: Tensor[], states: Tensor[], turn: Tensor) => readonly Tensor[];

export interface Scan {
  /** An int32 scalar, and its value, which may be a free size. */
  readonly count: Tensor;
  readonly length: number;
  readonly sequences: readonly Tensor[];
  readonly initial: readonly Tensor[];
  readonly reverse?: boolean;
}

/** Records a CountedLoop. Gives the last states, and then the histories. Use inside `tidy`. */
export function traceScan(
  { count, length, sequences, initial, reverse = false }: Scan,
  step: ScanStep,
): Tensor[] {
  const given = [count, ...initial, ...sequences];
  const types = given.map(({ spec }, at) => ({
    spec: at > initial.length ? specOf(spec.dtype, spec.shape.slice(1)) : spec,
  }));
  const { graph, captures, writes, resultSpecs } = traceClosure(types, ([turn, ...rest]) =>
    step(rest.splice(initial.length), rest, turn),
  );
  const keepsType = ({ dtype, shape }: Tensor, at: number): boolean =>
    dtype === resultSpecs[at]?.dtype &&
    (resultSpecs[at].size === -1 || sameShape(shape, resultSpecs[at].shape));
  if (!initial.every(keepsType)) throw new TfnError("TRACING", "A loop's state changes its shape.");

  const pass = (arg: Tensor, id: number): Parameter<Tensor> => ({ id, dtype: arg.dtype, arg });
  const [first, ...rest] = [...given, ...captures].map(pass);
  const invariants = rest.splice(given.length - 1);
  // A variable that the step assigns is one more state. If it is never read, any unused id will do.
  const assigned = writes.map(
    (variable, at) => invariants.find(({ arg }) => arg === variable) ?? pass(variable, -1 - at),
  );
  const outputs = [...graph.outputs];
  outputs.splice(initial.length, 0, ...outputs.splice(resultSpecs.length));
  const carried = [...initial, ...writes];
  const rows = resultSpecs.slice(initial.length);
  const { inputs, attrs } = loopCall(
    { ...graph, name: "step", outputs },
    {
      count: first,
      sequences: rest.splice(initial.length),
      states: [...rest, ...assigned],
      invariants: invariants.filter((invariant) => !assigned.includes(invariant)),
    },
    {
      reverse,
      Tout: [...carried, ...rows].map(({ dtype }) => dtype),
      output_shapes: [
        ...carried.map(({ shape }) => shape),
        ...rows.map(({ ranked, shape }) => (ranked ? [length, ...shape] : null)),
      ],
    },
  );
  const results = applyOp(COUNTED_LOOP, inputs, attrs);
  const values = results.splice(initial.length, writes.length);
  for (const [at, variable] of writes.entries()) variable.assign(values[at]);
  return results;
}

/** Gives the next states. */
type Advance = (rows: Tensor[], states: readonly Tensor[]) => Tensor[];

function stepByStep(
  sequences: readonly Tensor[],
  initial: readonly Tensor[],
  advance: Advance,
  recorded: number | undefined,
): Tensor[] {
  const length = Number(sequences[0].shape[0]);
  if (length === 0 && recorded !== undefined) {
    const { shape, dtype } = initial[recorded];
    return [...initial, op("Fill", [[0, ...shape], 0], { T: dtype })];
  }
  // One Unpack and one Pack: slicing each step would make the gradient quadratic in the length.
  const unpacked = sequences.map((x) => (length ? executeOp("Unpack", [x], { num: length }) : []));
  const history: Tensor[] = [];
  let states = initial;
  for (let turn = 0; turn < length; turn++) {
    const previous = states;
    const rows = unpacked.map((all) => all[turn]);
    states = tidy(() => advance(rows, previous).map((value) => value.share()));
    if (recorded !== undefined) history.push(states[recorded].share());
    dispose(turn === 0 ? rows : [rows, previous]);
  }
  return recorded === undefined ? [...states] : [...states, op("Pack", [history])];
}

/**
 * Loops over the first axis of `sequences`. Gives the last states and then, if `recorded` names one,
 * its value after each turn. A trace calls `advance` once, unless that throws TRACING. Use inside `tidy`.
 */
export function scan(
  sequences: readonly Tensor[],
  initial: readonly Tensor[],
  advance: (...args: [...Parameters<Advance>, isOnce: boolean]) => Tensor[],
  recorded?: number,
): Tensor[] {
  const [length] = sequences[0].shape;
  if (activeTrace() && length !== 0) {
    try {
      const count = op("GatherV2", [op("Shape", [sequences[0]]), 0, 0]);
      return traceScan({ count, length, sequences, initial }, (rows, states) => {
        const next = advance(rows, states, true);
        return recorded === undefined ? next : [...next, next[recorded]];
      });
    } catch (error) {
      // Such as a step with a gradient of its own, which a tape has to see at each turn.
      if ((error as TfnError).code !== "TRACING" || length === -1) throw error;
    }
  }
  return stepByStep(sequences, initial, (rows, states) => advance(rows, states, false), recorded);
}
