/** Where Keras 2 and TF.js mean something else than Keras 3 does. A layer follows its file's writer. */

/** A TF.js file that was converted from Keras has the writer that the Keras file had. */
export type Writer = "keras3" | "keras2" | "tfjs";

/** Such as "keras3.5". */
export type Release = `keras${2 | 3}.${number}`;

/** A writer as it is now, or one of its earlier releases. */
export type Lineage = Writer | Release;

export const isLineage = (value: unknown): value is Lineage =>
  typeof value === "string" && /^(keras[23](\.\d+)?|tfjs)$/.test(value);

export const writerOf = (lineage: Lineage): Writer => lineage.split(".")[0] as Writer;

const minorOf = (lineage: Lineage): number => Number(lineage.split(".")[1] ?? Infinity);

interface Row {
  readonly writers: readonly Writer[];
  /** One more writer did so too, until this release. */
  readonly before?: Release;
  /** What a layer of theirs does. It completes "Layer x comes from Keras 2, where it ...". */
  readonly does: string;
  /**
   * It shows only in training or at the edges, so a .keras file may hold the layer. The file notes
   * the layer's lineage, which tfn follows and Keras ignores.
   */
  readonly isPortable?: boolean;
}

const BOTH = ["keras2", "tfjs"] as const;

const DIFFERENCES = {
  legacyHardSigmoid: { writers: BOTH, does: "means a slope of 0.2 by hard_sigmoid" },
  gruResetsBefore: { writers: BOTH, does: "resets before the product, unless told otherwise" },
  refusesNegativeIds: { writers: BOTH, does: "refuses negative ids", isPortable: true },
  mergesMasksByAll: { writers: BOTH, does: "masks a step that any of its inputs masks" },
  seesMaskBesideState: { writers: BOTH, does: "uses its sequence's mask beside an initial state" },
  keepsConsumedMasks: {
    writers: BOTH,
    before: "keras3.8",
    does: "leaves its inputs' masks for later layers",
  },
  attendsWhenAllMasked: {
    writers: BOTH,
    before: "keras3.10",
    does: "attends to every step if all are masked",
  },
  attendsWithoutMasks: { writers: [], before: "keras2.10", does: "ignores its inputs' masks" },
  mergesWithoutMasks: { writers: [], before: "keras3.4", does: "ignores its inputs' masks" },
  repeatsInBothDirections: {
    writers: [],
    before: "keras2.4",
    does: "repeats its last outputs at a masked step",
  },
  keepsMasksInside: { writers: ["tfjs"], does: "passes on no mask that its own layers made" },
  upsamplesFromCorners: { writers: ["tfjs"], does: "interpolates without half-pixel centres" },
  poolsMaskedSteps: { writers: ["tfjs"], does: "averages masked steps too" },
  masksByArithmetic: { writers: BOTH, does: "weights by a mask, not selects", isPortable: true },
  mergesFirstMask: { writers: ["tfjs"], does: "passes on only its first input's mask" },
  outputsStateWhenMasked: { writers: ["tfjs"], does: "gives its state at a masked step" },
  repeatsMaskedFrames: { writers: ["keras2"], does: "repeats its last frame at a masked step" },
  reversesStackedStates: { writers: ["tfjs"], does: "lists the last cell's states first" },
  prefersKeptState: { writers: ["keras2"], does: "uses an initial state only after a reset" },
  dropsGatesAlike: { writers: ["tfjs"], does: "has one dropout mask", isPortable: true },
  dropsStepsApart: {
    writers: ["keras2"],
    does: "draws a dropout mask for each step",
    isPortable: true,
  },
  distributesAtOnce: { writers: ["keras2"], does: "pools the steps' statistics", isPortable: true },
  distributesMasks: { writers: ["keras2"], does: "passes on its inner layer's mask" },
  fusesImageNorm: { writers: ["keras2"], does: "learns an unbiased variance", isPortable: true },
  normalizesMaskedSteps: { writers: ["tfjs"], does: "learns from masked steps", isPortable: true },
  sparesProjections: { writers: BOTH, does: "penalises only its output", isPortable: true },
  ignoresDepthwiseDilation: { writers: ["tfjs"], does: "ignores its dilation" },
  floorsLengthAtMillionth: {
    writers: ["keras2"],
    does: "divides by 1e-6 or more",
    isPortable: true,
  },
  floorsSquaredLength: { writers: ["tfjs"], does: "divides by 3e-4 or more", isPortable: true },
  encodesInOwnDtype: { writers: BOTH, does: "gives ids, bins and counts in its own dtype" },
  resizesToFloats: { writers: BOTH, does: "gives floats for an image of integers" },
  contrastsEitherWay: { writers: BOTH, does: "lowers contrast too, given a lone factor" },
  contrastsBatchAlike: { writers: BOTH, does: "draws one factor for a batch", isPortable: true },
  endsMaskWhenPassing: { writers: ["keras2"], does: "ends its input's mask" },
  seesEndedMask: { writers: ["tfjs"], does: "uses a mask that an earlier layer ended" },
  wrapsInInnerDtype: { writers: BOTH, does: "gives the dtype of the layer that it wraps" },
  ignoresIntegerDtype: { writers: BOTH, does: "casts no input to a dtype that is not a float" },
  lacksNewActivations: { writers: BOTH, does: "leaves the names of newer activations to users" },
  keepsTrainingArgument: { writers: BOTH, does: "obeys its own `training` before its model's" },
  ignoresTrainingArgument: { writers: ["tfjs"], does: "ignores its own `training`" },
  freezesWrappedLayers: { writers: BOTH, does: "freezes the layers inside it when it is frozen" },
  ignoresFrozenModel: { writers: BOTH, does: "trains the trainable layers of a frozen model" },
  sumsActivityOverBatch: {
    writers: [],
    before: "keras3.14",
    does: "does not divide its activity penalty by the batch's size",
    isPortable: true,
  },
  penalizesFrozenWeights: {
    writers: BOTH,
    does: "counts the regularisers of frozen weights in the loss",
    isPortable: true,
  },
  padsBinaryCrossentropy: {
    writers: ["keras2"],
    does: "adds 1e-7 to clipped probabilities before the binary cross-entropy's logarithm",
    isPortable: true,
  },
  floorsCosineLengthHigher: {
    writers: ["keras2"],
    does: "takes a vector's length to be at least 1e-6 in the cosine loss, not 1e-7",
    isPortable: true,
  },
  averagesMetricsOverSteps: {
    writers: ["keras2"],
    does: "averages a metric over all steps of all sequences, not example by example",
    isPortable: true,
  },
  logsByLayerNames: {
    writers: ["keras2"],
    does: "names its logs after its output layers, even if the outputs are in a dictionary",
    isPortable: true,
  },
  logsLoneOutputLoss: {
    writers: ["keras2"],
    does: "logs an output's own loss even if no other output has one",
    isPortable: true,
  },
} as const satisfies Record<string, Row>;

export type Difference = keyof typeof DIFFERENCES;

export const rowOf = (difference: Difference): Row => DIFFERENCES[difference];

const precedes = (lineage: Lineage, { before }: Row): boolean =>
  before !== undefined &&
  writerOf(before) === writerOf(lineage) &&
  minorOf(lineage) < minorOf(before);

/** Whether some rule has changed since. */
export const isOutdated = (release: Release): boolean =>
  Object.values<Row>(DIFFERENCES).some((row) => precedes(release, row));

export function differs(lineage: Lineage, difference: Difference): boolean {
  const row = rowOf(difference);
  return row.writers.some((writer) => lineage.startsWith(writer)) || precedes(lineage, row);
}
