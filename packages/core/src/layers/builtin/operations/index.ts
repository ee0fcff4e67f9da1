/** The keras.ops functions that can be nodes of a model, by their class names. */
import { COMPOSITE_OPERATIONS } from "./composite.ts";
import { IMAGE_OPERATIONS } from "./images.ts";
import { NETWORK_OPERATIONS } from "./network.ts";
import { NUMPY_OPERATIONS } from "./numpy.ts";
import type { Table } from "./operands.ts";
import { SIGNAL_OPERATIONS } from "./signal.ts";
import { STATISTICS_OPERATIONS } from "./statistics.ts";
import { TENSORFLOW_OPERATIONS } from "./tensorflow.ts";

export const OPERATIONS: Readonly<Table> = {
  ...NUMPY_OPERATIONS,
  ...COMPOSITE_OPERATIONS,
  ...STATISTICS_OPERATIONS,
  ...NETWORK_OPERATIONS,
  ...SIGNAL_OPERATIONS,
  ...IMAGE_OPERATIONS,
  ...TENSORFLOW_OPERATIONS,
};

/** Options that the tables do not read, each with the one value that they are right for. */
export const ASSUMED_OPTIONS: Readonly<Record<string, Readonly<Record<string, unknown>>>> = {
  DotProductAttention: { attnLogitsSoftCap: null },
  Cumsum: { exclusive: false, reverse: false },
  Quantile: { method: "linear" },
  Percentile: { method: "linear" },
  SparseCategoricalCrossentropy: { axis: -1 },
};

/** Where Keras keeps the classes that are not in its NumPy module. */
const MODULES = Object.entries({
  "ops.core": /^(Cast|SaturateCast|ConvertToTensor|StopGradient|Slice|SliceUpdate|Unstack)$/,
  "ops.math": /^(Rsqrt|Erf|TopK|Logsumexp|Logdet|Segment|CDist|ExtractSequences)|FT/,
  "ops.linalg": /^(Norm|Det|Inv|Solve\w*|Cholesky|Eigh|Qr|SVD)$/,
  "ops.image": /^(Resize|ExtractPatches|AffineTransform)$|RGB|Images/,
  "activations.activations": /^(ReLU|Mish)$/,
  "ops.nn":
    /elu|Silu|Sigmoid|Soft|Shrink|Hard|Sparse|Pool|Depth|Conv|entropy|Hot|^(Elu|Glu|Threshold|Moments|Normalize|Squareplus|\w+Norm|DotProductAttention)$/,
});

export const moduleOf = (className: string): string =>
  `keras.src.${MODULES.find(([, pattern]) => pattern.test(className))?.[0] ?? "ops.numpy"}`;
