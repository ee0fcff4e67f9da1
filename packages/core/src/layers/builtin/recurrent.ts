import { invalid } from "../../errors.ts";
import { op } from "../../execute-op.ts";
import { tidy } from "../../lifetime.ts";
import { formatShape, type Shape, sameShape } from "../../shape.ts";
import { eagerly } from "../../symbolic.ts";
import type { Tensor } from "../../tensor.ts";
import { variable } from "../../variable.ts";
import { scan } from "../cell.ts";
import { builtin, exactRank, type LayerFactory, optionsFor } from "../define.ts";
import type { CallContext, Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { withMask } from "../mask.ts";
import { cast, expandToRank, moveAxis, select } from "../math.ts";
import { type ConfigOf, Field, required, type Schema, snakeCase } from "../options.ts";
import { fill, sizesOf } from "../sizes.ts";
import {
  buildCell,
  convLstmCell,
  convLstmOptions,
  gruCell,
  gruOptions,
  lstmCell,
  lstmOptions,
  simpleRNNCell,
  simpleRNNOptions,
  stackedRNNCells,
  zeroStates,
} from "./cells.ts";

const loopOptions = {
  returnSequences: false,
  returnState: false,
  goBackwards: false,
  stateful: false,
  /** Kept for Keras. Whether a loop is unrolled is tfn's own choice. */
  unroll: false,
  zeroOutputForMask: false,
};
export type LoopConfig = ConfigOf<typeof loopOptions>;

/** The states come after the sequence, or as the argument `initialState`. */
export const initialStateOf = (inputs: Tensor[], { args }: CallContext): Tensor[] =>
  args.initialState ? ([args.initialState].flat(2) as Tensor[]) : inputs.slice(1);

/** Keras 3 does not look for a mask on the sequence when it is given an initial state too. */
export function stepMaskOf(
  layer: Layer,
  inputs: Tensor[],
  context: CallContext,
): Tensor | undefined {
  const isSeen =
    layer.followsKeras2 || context.args.mask || initialStateOf(inputs, context).length === 0;
  return isSeen ? context.masks[0] : undefined;
}

function checkStates(states: readonly Tensor[], zeros: readonly Tensor[]): void {
  const fits = (state: Tensor, at: number): boolean => sameShape(state.shape, zeros[at].shape);
  if (states.length === zeros.length && states.every(fits)) return;
  const [given, wanted] = [states, zeros].map((list) =>
    list.map(({ shape }) => formatShape(shape)).join(", "),
  );
  invalid(`the states must have shapes ${wanted}, but have ${given}.`);
}

function buildLoop(
  layer: Layer<LoopConfig>,
  member: Layer,
  [batch, , ...features]: Shape,
): Forward {
  const { config } = layer;
  const cell = buildCell(layer.addLayer("cell", member), [batch, ...features]);
  if (config.stateful && batch < 0) invalid("a stateful layer needs an input with a batchSize.");
  const timeFirst = (x: Tensor): Tensor =>
    moveAxis(config.goBackwards ? op("ReverseV2", [x, [1]]) : x, 1, 0);

  return (inputs, context) => {
    const { training, masks } = context;
    const steps = timeFirst(inputs[0]);
    const projected = cell.projector(sizesOf(steps).slice(1), training)(steps);
    const zeros = zeroStates(cell, sizesOf(projected).slice(1), projected);
    if (config.stateful && layer.states.length === 0) {
      const options = { name: `${layer.path}/state`, trainable: false };
      for (const { shape, dtype } of zeros) {
        layer.states.push(eagerly(() => tidy(() => variable(fill(shape, 0, dtype), options))));
      }
    }
    const given = initialStateOf(inputs, context).map((state) => cast(state, layer.dtype));
    const initial = [given, layer.states, zeros].find(({ length }) => length > 0) as Tensor[];
    checkStates(initial, zeros);

    const step = cell.stepper(initial, training);
    const used = stepMaskOf(layer, inputs, context);
    const mask = used && expandToRank(timeFirst(cast(used, "bool")), zeros[0].rank + 1, -1);
    const { carried, history } = scan(
      mask ? [projected, mask] : [projected],
      [zeros[cell.outputState], ...initial],
      ([x, isUsed], [previous, ...states]) => {
        const next = step(x, states);
        const output = next[cell.outputState];
        if (!isUsed) return [output, ...next];
        const kept = next.map((state, index) => select(isUsed, state, states[index]));
        if (config.zeroOutputForMask) return [select(isUsed, output, 0), ...kept];
        // From zero states, the repeated output is the kept state.
        return [
          initial === zeros ? kept[cell.outputState] : select(isUsed, output, previous),
          ...kept,
        ];
      },
      config.returnSequences,
    );
    const [last, ...states] = carried;
    layer.states.forEach((state, index) => void state.assign(states[index]));
    const output = config.returnSequences ? withMask(history as Tensor, masks[0]) : last;
    return config.returnState ? [output, ...states] : output;
  };
}

const cellOption = new Field<Layer | readonly Layer[], Layer, true>((value, name) =>
  Array.isArray(value) ? stackedRNNCells({ cells: value }) : required<Layer>().parse(value, name),
);

/** Runs `cell`, or a list of stacked cells, over `[batch, steps, ...features]`. */
export const rnn = builtin(
  "RNN",
  { cell: cellOption, ...loopOptions },
  { ranks: [3, Infinity], build: (layer, [shape]) => buildLoop(layer, layer.config.cell, shape) },
);

/** A layer that takes its cell's options as its own. */
const looping = <S extends Schema>(
  className: string,
  options: S,
  makeCell: LayerFactory<S>,
  rank = 3,
) =>
  builtin(
    className,
    { ...options, ...loopOptions },
    {
      ranks: exactRank(rank),
      build(layer, [shape]) {
        const name = snakeCase(makeCell.className);
        const cell = (makeCell as LayerFactory)({
          ...optionsFor(makeCell, layer.config),
          name,
          dtype: layer.common.dtype,
        });
        return buildLoop(layer as Layer<LoopConfig>, cell, shape);
      },
    },
  );

/** A fully connected recurrent layer of `units`. It takes and gives what `lstm` does. */
export const simpleRNN = looping("SimpleRNN", simpleRNNOptions, simpleRNNCell);
/** A gated recurrent unit of `units`. It takes and gives what `lstm` does. */
export const gru = looping("GRU", gruOptions, gruCell);
/**
 * A long short-term memory of `units`, over `[batch, steps, features]`. It gives the last step's
 * output, or with `returnSequences` every step's; `returnState` adds the states. It takes the
 * argument `initialState`.
 *
 * @example
 * tfn.layers.lstm({ units: 32, returnSequences: true });
 */
export const lstm = looping("LSTM", lstmOptions, lstmCell);
const convLstm = (rank: number) =>
  looping(`ConvLSTM${rank}D`, convLstmOptions(rank), convLstmCell(rank), rank + 3);

/** An LSTM over a series of sequences, with convolutions in place of matrix products. */
export const convLstm1d = convLstm(1);
/** An LSTM over a series of images, with convolutions in place of matrix products. */
export const convLstm2d = convLstm(2);
/** An LSTM over a series of volumes, with convolutions in place of matrix products. */
export const convLstm3d = convLstm(3);
