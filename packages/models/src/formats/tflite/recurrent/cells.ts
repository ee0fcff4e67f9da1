/** The cells of the fused recurrent ops. */

import { DTYPES } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { TensorDef } from "../file/tensors.ts";
import { activate, type Operation } from "../ops/operation.ts";
import type { Step } from "../ops/scan.ts";
import type { Writer } from "../ops/writer.ts";

export interface Cell {
  /** The inputs that hold its states, the output first. */
  readonly statePorts: readonly number[];
  /** The input or a state, in the form that it computes with. */
  read(port: number): Value;
  /** What the inputs add to each step, for all steps at once. */
  project(x: Value, auxiliary: Value | undefined): Value;
  readonly step: Step;
}

/** Where a cell's inputs start: an op may hold two cells. */
export interface CellPorts {
  readonly weights: number;
  readonly states: number;
  readonly auxiliary?: number;
  readonly norms?: number;
}

export const product = (to: Writer, x: Value, weights: Value): Value =>
  to.one("BatchMatMulV2", [x, weights], { adj_y: true });

/** Rounds as storing in `tensor` would. The result is still in float32. */
export function settle(to: Writer, x: Value, tensor: TensorDef | undefined): Value {
  if (!tensor?.scaling) return x;
  const [[scale], [zeroPoint]] = [tensor.scaling.scales, tensor.scaling.zeroPoints];
  const { bytes, kind } = DTYPES[tensor.dtype];
  const count = 2 ** (8 * bytes);
  const lowest = (kind === "int" ? -count / 2 : 0) - zeroPoint;
  const steps = to.math("Rint", to.math("RealDiv", x, scale));
  return to.times(to.clip(steps, lowest, lowest + count - 1), scale);
}

export function simpleCell(op: Operation, ports: CellPorts, activation: number): Cell {
  const { to } = op;
  const recurrent = op.weights(ports.weights + 1);
  return {
    statePorts: [ports.states],
    read: (port) => op.real(port),
    project(x, auxiliary) {
      const sums = to.plus(product(to, x, op.weights(ports.weights)), op.real(ports.weights + 2));
      return auxiliary
        ? to.plus(sums, product(to, auxiliary, op.weights(ports.auxiliary as number)))
        : sums;
    },
    step: (to, x, [state], outer) => [
      activate(to, to.plus(product(to, state, outer(recurrent)), x), activation),
    ],
  };
}

export interface LstmOptions {
  readonly activation: number;
  readonly cellClip: number;
  readonly projectionClip: number;
  /** Each unit sees only its own output. */
  readonly isDiagonal?: boolean;
}

const [INPUT, FORGET, CANDIDATE, OUTPUT] = [0, 1, 2, 3];
/** Where each of an LSTM's parts starts among the op's inputs. The candidate has no peephole. */
export const LSTM_PORTS = {
  input: 1,
  recurrent: 5,
  peepholes: 9,
  biases: 12,
  projection: 16,
  states: 18,
  norms: 20,
} as const;
const {
  recurrent: RECURRENT,
  peepholes: PEEPHOLES,
  biases: BIASES,
  projection: PROJECTION,
} = LSTM_PORTS;
const NORM_EPSILON = 1e-8;
/** The integer kernels hold a gate's sum in 16 bits, 12 of them behind the point. */
const MOST_INTEGER_SUM = 8;
/** Of the tensors that are there for their scales, the one for the output before its projection. */
export const HIDDEN = 4;

const clipped = (to: Writer, x: Value, bound: number): Value =>
  bound > 0 ? to.clip(x, -bound, bound) : x;

function normalize(to: Writer, x: Value): Value {
  const centred = to.minus(x, to.reduce("Mean", x, -1, true));
  const variance = to.reduce("Mean", to.math("Square", centred), -1, true);
  return to.times(centred, to.math("Rsqrt", to.plus(variance, NORM_EPSILON)));
}

export function lstmCell(op: Operation, ports: CellPorts, options: LstmOptions): Cell {
  const { to } = op;
  const first = ports.weights;
  const shift = first - LSTM_PORTS.input;
  // Without an input gate, what is let in is what is forgotten.
  const gates = op.has(first) ? [INPUT, FORGET, CANDIDATE, OUTPUT] : [FORGET, CANDIDATE, OUTPUT];
  const portsFrom = (start: number): number[] => gates.map((gate) => start + gate);
  const optional = (port: number): Value | undefined => (op.has(port) ? op.real(port) : undefined);
  const perGate = <T>(make: (gate: number) => T): Map<number, T> =>
    new Map(gates.map((gate) => [gate, make(gate)]));
  const isInteger = op.input(0).scaling !== undefined;
  const hasNorms = ports.norms !== undefined && op.has(ports.norms + FORGET);
  const norms = perGate((gate) => (hasNorms ? op.real((ports.norms as number) + gate) : undefined));
  const biases = perGate((gate) =>
    hasNorms ? op.real(shift + BIASES + gate) : op.bias(shift + BIASES + gate, first + gate),
  );
  const peepholes = perGate((gate) =>
    gate === CANDIDATE ? undefined : optional(shift + PEEPHOLES + Math.min(gate, CANDIDATE)),
  );
  const recurrent = op.stackedWeights(portsFrom(shift + RECURRENT));
  const projection = op.has(shift + PROJECTION) ? op.weights(shift + PROJECTION) : undefined;
  const projectionBias = optional(shift + PROJECTION + 1);

  const step: Step = (to, x, [output, cell], outer) => {
    const fedBack = options.isDiagonal
      ? to.times(to.one("Tile", [output, to.ints([1, gates.length])]), outer(recurrent))
      : product(to, output, outer(recurrent));
    const sums = to.split(to.plus(fedBack, x), gates.length, 1);
    function sumOf(gate: number, seen: Value): Value {
      const [peephole, norm] = [peepholes.get(gate), norms.get(gate)];
      let sum = sums[gates.indexOf(gate)];
      if (peephole) sum = to.plus(sum, to.times(seen, outer(peephole)));
      if (norm)
        sum = to.plus(to.times(normalize(to, sum), outer(norm)), outer(biases.get(gate) as Value));
      return isInteger ? clipped(to, sum, MOST_INTEGER_SUM) : sum;
    }
    const opening = (gate: number, seen: Value): Value => to.math("Sigmoid", sumOf(gate, seen));
    const forget = opening(FORGET, cell);
    const admit = gates.includes(INPUT) ? opening(INPUT, cell) : to.minus(1, forget);
    const candidate = activate(to, sumOf(CANDIDATE, cell), options.activation);
    const mixed = to.plus(to.times(forget, cell), to.times(admit, candidate));
    const nextCell = settle(to, clipped(to, mixed, options.cellClip), op.input(ports.states + 1));
    let next = to.times(opening(OUTPUT, nextCell), activate(to, nextCell, options.activation));
    if (projection) {
      next = product(
        to,
        settle(to, next, isInteger ? op.def.intermediates[HIDDEN] : undefined),
        outer(projection),
      );
      next = clipped(
        to,
        projectionBias ? to.plus(next, outer(projectionBias)) : next,
        options.projectionClip,
      );
    }
    return [settle(to, next, op.input(ports.states)), nextCell];
  };

  return {
    statePorts: [ports.states, ports.states + 1],
    read: (port) => op.real(port),
    project(x, auxiliary) {
      let sums = product(to, x, op.stackedWeights(portsFrom(first)));
      if (!hasNorms) sums = to.plus(sums, to.concat([...biases.values()], 0));
      if (!auxiliary) return sums;
      return to.plus(
        sums,
        product(to, auxiliary, op.stackedWeights(portsFrom(ports.auxiliary as number))),
      );
    },
    step,
  };
}
