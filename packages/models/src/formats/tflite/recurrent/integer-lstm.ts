/**
 * An int8 LSTM, rounded exactly as TFLite rounds it. Elsewhere a result may be a step off, but here
 * such steps feed back, and grow.
 */

import type { Value } from "../../tensorflow/emitter.ts";
import type { Scaling } from "../file/tensors.ts";
import type { Operation } from "../ops/operation.ts";
import type { Step } from "../ops/scan.ts";
import type { Term, Writer } from "../ops/writer.ts";
import { type Cell, HIDDEN, LSTM_PORTS, type LstmOptions, product } from "./cells.ts";
import { type Curve, FRACTION_BITS, ONE, tableOf } from "./fixed-point.ts";

const {
  input: INPUT,
  recurrent: RECURRENT,
  peepholes: PEEPHOLES,
  biases: BIASES,
  projection: PROJECTION,
  states: STATES,
  norms: NORMS,
} = LSTM_PORTS;
const GATES = [0, 1, 2, 3];
/** Of a gate's sum, which is an int16. */
const GATE_WHOLE_BITS = 3;
const MOST_CELL_WHOLE_BITS = 6;
const MULTIPLIER_BITS = 31;

const saturate = (to: Writer, x: Value): Value => to.clip(x, -ONE - 1, ONE);
const wide = (to: Writer, numbers: readonly number[]): Value => to.numbers(numbers, "int64");

/** Halves go away from zero. */
function shiftDown(to: Writer, x: Value, bits: readonly number[]): Value {
  const halves = wide(
    to,
    bits.map((each) => (each > 0 ? 2 ** (each - 1) : 0)),
  );
  const ifNegative = to.times(to.math("RightShift", x, 63), wide(to, bits.map(Math.sign)));
  return to.math("RightShift", to.plus(to.plus(x, halves), ifNegative), wide(to, bits));
}

/** Multiplies by a fraction of 31 bits, and then by a power of two. Both round. */
function rescale(to: Writer, x: Value, factors: readonly number[]): Value {
  const exponents = factors.map((factor) => Math.floor(Math.log2(Math.fround(factor))) + 1);
  const multipliers = factors.map(
    (factor, at) => Math.fround(factor) * 2 ** (MULTIPLIER_BITS - Math.min(exponents[at], 0)),
  );
  const products = to.plus(to.times(x, wide(to, multipliers)), 2 ** (MULTIPLIER_BITS - 1));
  const shifts = exponents.map((exponent) => Math.max(-exponent, 0));
  return shiftDown(to, to.math("RightShift", products, MULTIPLIER_BITS), shifts);
}

function lookUp(to: Writer, curve: Curve, x: Value, wholeBits = GATE_WHOLE_BITS): Value {
  return to.cast(to.gather(to.constant(tableOf(curve, wholeBits)), to.plus(x, ONE + 1)), "int64");
}

/** Undefined unless the op is int8, and has none of the parts that Keras's layer lacks. */
export function integerLstmCell(op: Operation, { cellClip }: LstmOptions): Cell | undefined {
  const scalingAt = (port: number): Scaling => op.def.inputs[port]?.scaling as Scaling;
  const matrices = GATES.flatMap((gate) => [INPUT + gate, RECURRENT + gate]);
  const hidden = op.def.intermediates[HIDDEN]?.scaling;
  const cellScale = scalingAt(STATES + 1)?.scales[0];
  const cellBits = FRACTION_BITS + Math.round(Math.log2(cellScale));
  const isPlain =
    [0, STATES, ...matrices].every(
      (port) =>
        op.def.inputs[port]?.dtype === "int8" &&
        scalingAt(port)?.scales.length === 1 &&
        scalingAt(port).scales[0] > 0,
    ) && ![PEEPHOLES + 1, PROJECTION, NORMS + 1].some((port) => op.has(port));
  if (!isPlain || !hidden || !(cellBits >= 0 && cellBits <= MOST_CELL_WHOLE_BITS)) return undefined;
  const [units] = op.shapeOf(RECURRENT, 2);

  const matrixAt = (first: number): Value =>
    op.to.cast(
      op.to.concat(
        GATES.map((gate) => op.stored(first + gate)),
        0,
      ),
      "float32",
    );
  /** Sums of whole numbers are exact in float32, up to 2^24. */
  function contribution(
    to: Writer,
    x: Value,
    port: number,
    first: number,
    matrix: Value,
    bias: Term,
  ): Value {
    const { scales, zeroPoints } = scalingAt(port);
    const sums = product(to, to.minus(to.cast(x, "float32"), zeroPoints[0]), matrix);
    const factors = GATES.flatMap((gate) =>
      Array<number>(units).fill(
        scalingAt(first + gate).scales[0] * scales[0] * 2 ** (FRACTION_BITS - GATE_WHOLE_BITS),
      ),
    );
    return rescale(to, to.plus(to.cast(sums, "int64"), bias), factors);
  }

  const recurrent = matrixAt(RECURRENT);
  const step: Step = (to, x, [output, cell], outer) => {
    const sums = saturate(
      to,
      to.plus(x, contribution(to, output, STATES, RECURRENT, outer(recurrent), 0)),
    );
    const [admit, forget, candidate, reveal] = to
      .split(sums, GATES.length, 1)
      .map((sum, gate) => lookUp(to, gate === 2 ? "tanh" : "sigmoid", sum));
    const kept = shiftDown(to, to.times(forget, to.cast(cell, "int64")), [FRACTION_BITS]);
    const added = shiftDown(to, to.times(admit, candidate), [FRACTION_BITS + cellBits]);
    const mixed = saturate(to, to.plus(kept, added));
    const bound = Math.min(Math.trunc(Math.fround(cellClip / cellScale)), ONE);
    const next = bound > 0 ? to.clip(mixed, -bound, bound) : mixed;
    const shown = to.times(reveal, lookUp(to, "tanh", next, cellBits));
    const levels = to.plus(
      rescale(to, shown, [2 ** (-2 * FRACTION_BITS) / hidden.scales[0]]),
      hidden.zeroPoints[0],
    );
    return [to.cast(to.clip(levels, -128, 127), "int8"), to.cast(next, "int16")];
  };

  return {
    statePorts: [STATES, STATES + 1],
    read: (port) => op.stored(port),
    project(x) {
      const { to } = op;
      const bias = to.cast(
        to.concat(
          GATES.map((gate) => op.stored(BIASES + gate)),
          0,
        ),
        "int64",
      );
      return saturate(to, contribution(to, x, 0, INPUT, matrixAt(INPUT), bias));
    },
    step,
  };
}
