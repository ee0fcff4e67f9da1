/** The fused recurrent cells of TensorFlow 1's speech and text models. */
import { tensor } from "../../dispatch/create.ts";
import { executeOp, op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { add, mul, sub } from "../../ops/arithmetic.ts";
import { type Call, checkRank, forOps } from "../../rules/rule.ts";
import { tidy } from "../../tensor/lifetime.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkIndex, checkSameShape, numbersIn, range } from "../elements.ts";
import { stack } from "../state/list.ts";

type Cell = Call<unknown, { forget_bias?: number; cell_clip: number; use_peephole: boolean }>;

function blockLstm([limit, x, ...rest]: readonly Tensor[], { op: name, attrs }: Cell): Tensor[] {
  const { forget_bias = 0, cell_clip, use_peephole } = attrs;
  const [startCell, startOutput, kernel, intoInput, intoForget, intoOutput, bias] = rest;
  checkRank("seq_len_max", limit, 0);
  const [steps, batch, features] = checkRank("x", x, 3);
  const state = [batch, checkRank("cs_prev", startCell, 2)[1]];
  checkSameShape("cs_prev", startCell, state);
  checkSameShape("h_prev", startOutput, state);
  checkSameShape("w", kernel, [features + state[1], 4 * state[1]]);

  const gate = (sum: Tensor, cell: Tensor, peephole: Tensor): Tensor =>
    op("Sigmoid", [use_peephole ? add(sum, mul(cell, peephole)) : sum]);
  function advance(step: number, before: Tensor, output: Tensor): Tensor[] {
    const joined = op("ConcatV2", [[op("GatherV2", [x, step, 0]), output], 1]);
    const sums = op("BiasAdd", [op("MatMul", [joined, kernel]), bias]);
    const [first, second, third, last] = executeOp("Split", [1, sums], { num_split: 4 });
    const [forgetting, proposed] = name === "BlockLSTMV2" ? [second, third] : [third, second];
    const input = gate(first, before, intoInput);
    const forget = gate(add(forgetting, forget_bias), before, intoForget);
    const candidate = op("Tanh", [proposed]);
    const sum = add(mul(candidate, input), mul(before, forget));
    const cell = cell_clip > 0 ? op("ClipByValue", [sum, -cell_clip, cell_clip]) : sum;
    const [out, squashed] = [gate(last, cell, intoOutput), op("Tanh", [cell])];
    return [input, cell, forget, out, candidate, squashed, mul(squashed, out)];
  }

  const rows: Tensor[][] = [];
  for (const step of range(checkIndex(numbersIn(limit)[0], steps + 1, "seq_len_max"))) {
    const previous = rows.at(-1);
    rows.push(tidy(() => advance(step, previous?.[1] ?? startCell, previous?.[6] ?? startOutput)));
  }
  // Steps past the limit are zeros.
  return range(7).map((port) =>
    stack(
      x.dtype,
      state,
      range(steps).map((step) => rows[step]?.[port]),
    ),
  );
}

const LSTMBlockCell = implement(([x, ...rest], call: Cell) =>
  blockLstm([tensor(1n), op("ExpandDims", [x, 0]), ...rest], call).map((steps) =>
    op("Squeeze", [steps], { squeeze_dims: [0] }),
  ),
);

const GRUBlockCell = implement(([x, state, gateKernel, kernel, gateBias, bias]) => {
  const units = checkRank("h_prev", state, 2)[1];
  checkSameShape("b_ru", gateBias, [2 * units]);
  checkSameShape("b_c", bias, [units]);
  const project = (kept: Tensor, weights: Tensor, offsets: Tensor): Tensor =>
    op("BiasAdd", [op("MatMul", [op("ConcatV2", [[x, kept], 1]), weights]), offsets]);
  const gates = op("Sigmoid", [project(state, gateKernel, gateBias)]);
  const [reset, update] = executeOp("Split", [1, gates], { num_split: 2 });
  const candidate = op("Tanh", [project(mul(state, reset), kernel, bias)]);
  return [reset, update, candidate, add(mul(update, sub(state, candidate)), candidate)];
});

export const lstmKernels: Implementations = {
  ...forOps("BlockLSTM BlockLSTMV2", implement(blockLstm)),
  LSTMBlockCell,
  GRUBlockCell,
};
