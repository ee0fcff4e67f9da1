/** The fused recurrent ops. Their states last from one run to the next. */

import type { Value } from "../../tensorflow/emitter.ts";
import { activate, narrow, type Operation, type Translations } from "../ops/operation.ts";
import { scan } from "../ops/scan.ts";
import {
  type Cell,
  type CellPorts,
  LSTM_PORTS,
  type LstmOptions,
  lstmCell,
  product,
  settle,
  simpleCell,
} from "./cells.ts";
import { integerLstmCell } from "./integer-lstm.ts";

const SIMPLE: CellPorts = { weights: 1, states: 4 };

const onlyLstmCell = (op: Operation, options: LstmOptions): Cell =>
  integerLstmCell(op, options) ??
  lstmCell(op, { ...LSTM_PORTS, weights: LSTM_PORTS.input }, options);

function keep(op: Operation, port: number, state: Value): void {
  op.scope.assign(op.input(port), narrow(op.to, state, op.input(port)));
}

const statesOf = (cell: Cell): Value[] => cell.statePorts.map((port) => cell.read(port));

function runOnce(op: Operation, cell: Cell): Value {
  const states = cell.step(
    op.to,
    cell.project(cell.read(0), undefined),
    statesOf(cell),
    (value) => value,
  );
  cell.statePorts.forEach((port, index) => void keep(op, port, states[index]));
  return states[0];
}

interface Pass {
  readonly isTimeMajor: boolean;
  readonly isBackward?: boolean;
  readonly x?: Value | undefined;
  readonly auxiliary?: Value | undefined;
}

function runOver(op: Operation, cell: Cell, pass: Pass): Value {
  const { to } = op;
  const swap = (x: Value): Value => (pass.isTimeMajor ? x : to.transpose(x, [1, 0, 2]));
  const turn = (x: Value): Value => (pass.isBackward ? to.one("ReverseV2", [x, to.ints([0])]) : x);
  const sequence = turn(swap(cell.project(pass.x ?? cell.read(0), pass.auxiliary)));
  const { outputs, states } = scan(to, sequence, statesOf(cell), cell.step);
  cell.statePorts.forEach((port, index) => void keep(op, port, states[index]));
  return swap(turn(outputs));
}

/** A second input goes to both cells if they have weights for it. Otherwise it is the backward cell's own. */
function runBothWays(
  op: Operation,
  cells: readonly Cell[],
  { isTimeMajor, mergesOutputs }: { isTimeMajor: boolean; mergesOutputs: boolean },
  secondPort: number,
  hasOwnWeights: boolean,
): Value[] {
  const isGiven = op.has(secondPort) && !op.input(secondPort).shape.includes(0);
  const second = isGiven ? op.real(secondPort) : undefined;
  const outputs = cells.map((cell, index) => {
    const isBackward = index === 1;
    const inputs = hasOwnWeights ? { auxiliary: second } : { x: isBackward ? second : undefined };
    return runOver(op, cell, { isTimeMajor, isBackward, ...inputs });
  });
  return mergesOutputs ? [op.to.concat(outputs, 2)] : outputs;
}

/** One matrix for everything. It also gives what it joins and what it sums. */
function basicLstm(op: Operation): Value[] {
  const { to } = op;
  const joined = to.concat([op.real(0), op.real(1)], -1);
  const sums = to.plus(product(to, joined, op.weights(2)), op.real(3));
  const [admit, candidate, forget, reveal] = to
    .split(sums, 4, -1)
    .map((sum, gate) => to.math(gate === 1 ? "Tanh" : "Sigmoid", sum));
  const cell = to.plus(to.times(admit, candidate), to.times(forget, op.real(4)));
  const output = to.times(reveal, to.math("Tanh", cell));
  if (op.input(1).isVariable) keep(op, 1, output);
  if (op.input(4).isVariable) keep(op, 4, cell);
  return [output, cell, joined, sums];
}

/** Each filter remembers its last few values, and weighs them by their age. */
function svdf(op: Operation): Value {
  const { to } = op;
  const { rank, activation } = op.options("SVDF");
  const [filters, memory] = op.shapeOf(2, 2);
  const newest = settle(to, product(to, op.real(0), op.weights(1)), op.input(4));
  const older = to.slice(to.reshape(op.real(4), [-1, filters, memory]), [0, 0, 1], [-1, -1, -1]);
  const state = to.concat([older, to.expand(newest, 2)], 2);
  keep(op, 4, to.reshape(state, [-1, filters * memory]));
  const weighed = to.reshape(to.times(state, op.weights(2)), [-1, filters / rank, rank * memory]);
  const sums = to.reduce("Sum", weighed, 2);
  // The integer kernel leaves the activation to the range of its output.
  return activate(
    to,
    op.has(3) ? to.plus(sums, op.real(3)) : sums,
    op.output().scaling ? 0 : activation,
  );
}

export const RECURRENT: Translations = {
  RNN: (op) => runOnce(op, simpleCell(op, SIMPLE, op.options("RNN").activation)),
  UNIDIRECTIONAL_SEQUENCE_RNN(op) {
    const options = op.options("SequenceRNN");
    return runOver(op, simpleCell(op, SIMPLE, options.activation), options);
  },
  BIDIRECTIONAL_SEQUENCE_RNN(op) {
    const options = op.options("BidirectionalSequenceRNN");
    const cells = [
      { weights: 1, states: 4, auxiliary: 10 },
      { weights: 5, states: 8, auxiliary: 11 },
    ].map((ports) => simpleCell(op, ports, options.activation));
    return runBothWays(op, cells, options, 9, op.has(10));
  },
  LSTM(op) {
    const options = op.options("LSTM");
    return options.isBasic ? basicLstm(op) : runOnce(op, onlyLstmCell(op, options));
  },
  UNIDIRECTIONAL_SEQUENCE_LSTM(op) {
    const options = op.options("UnidirectionalSequenceLSTM");
    return runOver(op, onlyLstmCell(op, options), options);
  },
  BIDIRECTIONAL_SEQUENCE_LSTM(op) {
    const options = op.options("BidirectionalSequenceLSTM");
    const cells = [
      { weights: 1, states: 35, auxiliary: 40 },
      { weights: 18, states: 37, auxiliary: 44 },
    ].map((ports) => lstmCell(op, ports, options));
    return runBothWays(op, cells, options, 39, op.has(41));
  },
  SVDF: svdf,
};
