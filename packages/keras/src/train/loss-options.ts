/** Every loss's name, options and defaults. They stand apart so that `compile` can check them without the losses' code. */

const COMMON = { reduction: "sum_over_batch_size", sampleWeight: null } as const;
const OF_LOGITS = { ...COMMON, labelSmoothing: 0 };
const CROSSENTROPY = { ...OF_LOGITS, fromLogits: false };

const FOCAL = { ...CROSSENTROPY, alpha: 0.25, gamma: 2 };

export const LOSS_OPTIONS = {
  binaryCrossentropy: CROSSENTROPY,
  binaryFocalCrossentropy: { ...FOCAL, applyClassBalancing: false },
  categoricalCrossentropy: CROSSENTROPY,
  categoricalFocalCrossentropy: FOCAL,
  categoricalHinge: COMMON,
  cosineSimilarity: COMMON,
  ctc: COMMON,
  dice: { ...COMMON, axis: null as number | readonly number[] | null },
  hinge: COMMON,
  huber: { ...COMMON, delta: 1 },
  klDivergence: COMMON,
  logCosh: COMMON,
  meanAbsoluteError: COMMON,
  meanAbsolutePercentageError: COMMON,
  meanSquaredError: COMMON,
  meanSquaredLogarithmicError: COMMON,
  poisson: COMMON,
  sigmoidCrossEntropy: OF_LOGITS,
  softmaxCrossEntropy: OF_LOGITS,
  sparseCategoricalCrossentropy: {
    ...COMMON,
    fromLogits: false,
    ignoreClass: null as number | null,
  },
  squaredHinge: COMMON,
};

export type LossName = keyof typeof LOSS_OPTIONS;
