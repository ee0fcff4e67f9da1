/** Writes a loop over time, in the form that the compiler turns inside its kernels. */

import type { Value } from "../../tensorflow/emitter.ts";
import { Writer } from "./writer.ts";

/** `outer` brings in a value from outside the loop. It gives the next states, the first of which is the output. */
export type Step = (
  to: Writer,
  x: Value,
  states: readonly Value[],
  outer: (value: Value) => Value,
) => Value[];

/** The shape of each item along the first axis. */
export const itemShapeOf = (to: Writer, items: Value): Value =>
  to.slice(to.one("Shape", [items]), [1], [-1]);

export const stackList = (to: Writer, list: Value, shape: Value, dtype: Value["dtype"]): Value =>
  to.one("TensorListStack", [list, shape], { element_dtype: dtype });

/** `sequence` is [steps, batch, features]. Gives each step's output, and the last states. */
export function scan(
  to: Writer,
  sequence: Value,
  initial: readonly Value[],
  step: Step,
): { outputs: Value; states: Value[] } {
  const [steps] = to.sizesOf(sequence, 3);
  const { dtype } = initial[0];
  const shape = to.one("Shape", [initial[0]]);
  const empty = to.one("TensorListReserve", [shape, steps], { element_dtype: dtype });
  const carried = [to.ints(0), empty, ...initial];

  const body = new Writer();
  body.name = to.name;
  const [counter, list, ...states] = carried.map((value) => body.input(value));
  const captured = new Map<Value, Value>();
  const outer = (value: Value): Value =>
    captured.get(value) ?? (captured.set(value, body.input(value)).get(value) as Value);
  outer(steps);
  const next = step(body, body.gather(outer(sequence), counter), states, outer);
  const filled = body.one("TensorListSetItem", [list, counter, next[0]]);

  const args = [...carried, ...captured.keys()];
  const cond = new Writer();
  const parameters = args.map((value) => cond.input(value));
  const results = to.emit("StatelessWhile", args, {
    cond: cond.finish(`${to.name}/cond`, [
      cond.math("Less", parameters[0], parameters[carried.length]),
    ]),
    body: body.finish(`${to.name}/body`, [
      body.plus(counter, 1),
      filled,
      ...next,
      ...captured.values(),
    ]),
  });
  return {
    outputs: stackList(to, results[1], shape, dtype),
    states: results.slice(2, carried.length),
  };
}
