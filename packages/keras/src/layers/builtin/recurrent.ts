import {
  cast,
  fill,
  reshape,
  type Shape,
  type Tensor,
  tidy,
  variable,
  where,
  withMask,
} from "@tfn/core";
import {
  eagerly,
  formatShape,
  invalid,
  isLess,
  op,
  reduce,
  sameShape,
  unsupported,
} from "@tfn/core/internal";
import { type Cell, scanCell } from "../cell.ts";
import { builtin, exactRank, type LayerFactory, optionsFor } from "../define.ts";
import type { CallContext, FileForm, Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { expandToRank, moveAxis, sliceAlong } from "../math.ts";
import { type ConfigOf, Field, required, type Schema, snakeCase } from "../options.ts";
import {
  buildCell,
  cellFile,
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
import { without } from "./fields.ts";

export const loopOptions = {
  returnSequences: false,
  returnState: false,
  goBackwards: false,
  stateful: false,
  /** Kept for Keras. It changes nothing. */
  unroll: false,
  zeroOutputForMask: false,
  /** Sequences and their masks, in and out, have the steps first and the batch second. */
  timeMajor: false,
};
export type LoopConfig = ConfigOf<typeof loopOptions>;

/** Only Keras 2 has the last. */
export const RECURRENT_PARAMETERS = ["sequences", "initialState", "mask", "training", "constants"];

/** How many of the last inputs are the argument `constants`, which a custom cell gets at every step. */
export const constantsOptions = { numConstants: 0 };

export const timeAxisOf = ({ timeMajor }: LoopConfig): number => (timeMajor ? 0 : 1);

interface LoopCall {
  readonly states: Tensor[];
  readonly constants: Tensor[] | undefined;
  readonly mask: Tensor | undefined;
}

/** The states and then the constants come after the sequence, or as arguments. */
export function loopCallOf(layer: Layer, inputs: Tensor[], { args, masks }: CallContext): LoopCall {
  const { numConstants = 0 } = layer.config as { numConstants?: number };
  const listed = (given: unknown): Tensor[] | undefined =>
    given ? ([given].flat(2) as Tensor[]) : undefined;
  const end = inputs.length - (args.constants ? 0 : numConstants);
  const states = listed(args.initialState) ?? inputs.slice(1, end);
  const constants = listed(args.constants) ?? (numConstants ? inputs.slice(end) : undefined);
  // Keras 3 does not look for a mask on the sequence when it is given an initial state too.
  const isSeen =
    masks[0] && (args.mask || states.length === 0 || layer.differs("seesMaskBesideState"));
  return { states, constants, mask: isSeen ? masks[0] : undefined };
}

function checkStates(states: readonly Tensor[], zeros: readonly Tensor[]): void {
  const fits = (state: Tensor, at: number): boolean => sameShape(state.shape, zeros[at].shape);
  if (states.length === zeros.length && states.every(fits)) return;
  const [given, wanted] = [states, zeros].map((list) =>
    list.map(({ shape }) => formatShape(shape)).join(", "),
  );
  invalid(`the states must have shapes ${wanted}, but have ${given}.`);
}

/** Reverses the order of runs of states that have these lengths. */
function reverseRuns(states: readonly Tensor[], lengths: readonly number[]): Tensor[] {
  const rest = [...states];
  return lengths
    .map((length) => rest.splice(0, length))
    .reverse()
    .flat();
}

function addStates(layer: Layer, zeros: readonly Tensor[]): void {
  const options = { name: `${layer.path}/state`, trainable: false };
  for (const { shape, dtype } of zeros) {
    layer.states.push(eagerly(() => tidy(() => variable(fill(shape, 0, dtype), options))));
  }
}

function startingStates(layer: Layer, given: Tensor[], zeros: Tensor[]): readonly Tensor[] {
  const kept = layer.states;
  const states = [given, kept, zeros].find(({ length }) => length > 0) as Tensor[];
  checkStates(states, zeros);
  if (given.length === 0 || kept.length === 0 || !layer.differs("prefersKeptState")) return states;
  const hasRun = kept
    .map((state) => reduce("Any", op("NotEqual", [reshape(state, [-1]), 0]), 0))
    .reduce((a, b) => op("LogicalOr", [a, b]));
  return given.map((state, at) => where(hasRun, kept[at], state));
}

/** What the output is at a masked step: zero, the output before it, or the state that it leaves alone. */
function maskedOutputOf(layer: Layer<LoopConfig>, isFromZero: boolean): "zero" | "last" | "state" {
  const isZeroed =
    layer.config.zeroOutputForMask &&
    !(layer.className.startsWith("ConvLSTM") && layer.differs("repeatsMaskedFrames"));
  // From zero states, the last output is the kept state.
  if ((isFromZero && !isZeroed) || layer.differs("outputsStateWhenMasked")) return "state";
  return isZeroed ? "zero" : "last";
}

/** Keras 2 does so in the layers that it could give to cuDNN. */
function dropsStepsApart(layer: Layer): boolean {
  const config = layer.config as Schema;
  const suitsCuDnn =
    (layer.className === "LSTM" || (layer.className === "GRU" && config.resetAfter)) &&
    config.activation === "tanh" &&
    config.recurrentActivation === "sigmoid" &&
    config.useBias &&
    !config.recurrentDropout &&
    !config.unroll;
  return Boolean(suitsCuDnn) && layer.differs("dropsStepsApart");
}

export function buildLoop(layer: Layer<LoopConfig>, shape: Shape, cell: Cell): Forward {
  const { config } = layer;
  const time = timeAxisOf(config);
  if (config.stateful && shape[1 - time] < 0)
    invalid("a stateful layer needs an input with a batchSize.");
  const timeFirst = (x: Tensor): Tensor =>
    moveAxis(config.goBackwards ? op("ReverseV2", [x, [time]]) : x, time, 0);
  const stepMasks = (mask: Tensor, length: number, rank: number): Tensor => {
    const steps = timeFirst(cast(mask, "bool"));
    // In TF.js a mask outlives a layer that shortens its sequence.
    const isLonger = isLess(length, steps.shape[0]) && layer.differs("seesEndedMask");
    return expandToRank(isLonger ? sliceAlong(steps, 0, { stop: length }) : steps, rank + 1, -1);
  };
  const { stateCounts = [] } = cell;
  const reordered = (states: readonly Tensor[], counts: readonly number[]): Tensor[] =>
    states.length > 0 && counts.length > 1 && layer.differs("reversesStackedStates")
      ? reverseRuns(states, counts)
      : [...states];

  return (inputs, context) => {
    const { training, masks } = context;
    const call = loopCallOf(layer, inputs, context);
    const steps = timeFirst(inputs[0]);
    const dropped = steps.shape.slice(dropsStepsApart(layer) ? 0 : 1);
    const projected = cell.projector(dropped, training)(steps);
    const zeros = zeroStates(cell, projected.shape.slice(1), projected);
    if (config.stateful && layer.states.length === 0) addStates(layer, zeros);
    const given = call.states.map((state) => cast(state, projected.dtype));
    const initial = startingStates(layer, reordered(given, stateCounts.toReversed()), zeros);

    const step = cell.stepper(initial, training, call.constants);
    const mask = call.mask && stepMasks(call.mask, steps.shape[0], zeros[0].rank);
    const masked = mask && maskedOutputOf(layer, initial === zeros);
    // Where the output is not simply one of the states, it is carried after them.
    const hasOwnOutput = (masked && masked !== "state") || steps.shape[0] === 0;
    const outputAt = hasOwnOutput ? initial.length : cell.outputState;
    const results = scanCell(
      mask ? [projected, mask] : [projected],
      hasOwnOutput ? [...initial, zeros[cell.outputState]] : initial,
      ([x, isUsed], carried) => {
        const next = step(x, carried.slice(0, initial.length));
        if (!isUsed) return next;
        const kept = next.map((state, index) => where(isUsed, state, carried[index]));
        if (!hasOwnOutput) return kept;
        const masking = masked === "zero" ? 0 : carried[outputAt];
        return [...kept, where(isUsed, next[cell.outputState], masking)];
      },
      config.returnSequences ? outputAt : undefined,
    );
    layer.states.forEach((state, index) => void state.assign(results[index]));
    // The cell may have a dtype of its own.
    const states = initial.map((_, index) => cast(results[index], layer.dtype));
    const output = config.returnSequences
      ? withMask(cast(moveAxis(results.at(-1) as Tensor, 0, time), layer.dtype), masks[0])
      : cast(results[outputAt], layer.dtype);
    return config.returnState ? [output, ...reordered(states, stateCounts)] : output;
  };
}

function loopOverCell(layer: Layer<LoopConfig>, member: Layer, shape: Shape): Forward {
  const stepShape = shape.toSpliced(timeAxisOf(layer.config), 1);
  const loop = buildLoop(layer, shape, buildCell(layer.addLayer("cell", member), stepShape));
  // The loop goes round a built-in cell's own call, which is where a penalty is added.
  const cells = member.family().filter(({ kind }) => kind.module && /Cells?$/.test(kind.className));
  return (inputs, context) => {
    const penalized = context.training && cells.find((cell) => cell.activityRegularizer);
    if (penalized) {
      unsupported(
        `its cell "${penalized.name}" has an activity_regularizer. Give that to this layer instead.`,
      );
    }
    return loop(inputs, context);
  };
}

function writeLoop(layer: Layer<Schema>): Schema | string {
  if (layer.config.timeMajor) return "it is time_major";
  if (layer.config.numConstants) return "it passes constants to its cell";
  return without(cellFile.write(layer), "timeMajor", "numConstants");
}

const loopFile: FileForm<Schema> = {
  harmless: [...cellFile.harmless, "useCudnn"],
  // Keras 2's convolutional loop takes time_major, and does nothing with it.
  read: (options, writer, className) =>
    className.startsWith("ConvLSTM")
      ? without(options, "timeMajor")
      : cellFile.read(options, writer, className),
  write: writeLoop,
};

const cellOption = new Field<Layer | readonly Layer[], Layer, true>((value, name) =>
  Array.isArray(value) ? stackedRNNCells({ cells: value }) : required<Layer>().parse(value, name),
);

const rnnOptions = { cell: cellOption, ...loopOptions, ...constantsOptions };

/** Runs `cell`, or a list of stacked cells, over `[batch, steps, ...features]`. */
export const rnn = builtin("RNN", rnnOptions, {
  ranks: [3, Infinity],
  parameters: RECURRENT_PARAMETERS,
  file: {
    ...loopFile,
    // TF.js repeats the cell's options among the loop's.
    read: (options, writer) =>
      writer === "tfjs" ? optionsFor({ schema: rnnOptions }, options) : options,
  },
  build: (layer, [shape]) => loopOverCell(layer, layer.config.cell, shape),
});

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
      parameters: RECURRENT_PARAMETERS,
      file: loopFile as FileForm<unknown>,
      build(layer, [shape]) {
        const name = snakeCase(makeCell.className);
        const cell = (makeCell as LayerFactory)({
          ...optionsFor(makeCell, layer.config),
          name,
          dtype: layer.common.dtype,
        });
        return loopOverCell(layer as Layer<LoopConfig>, cell, shape);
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
