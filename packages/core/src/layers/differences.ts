/** Where Keras 2 and TF.js mean something else than Keras 3 does. A layer follows its file's writer. */

/** A TF.js file that was converted from Keras has the writer that the Keras file had. */
export type Writer = "keras3" | "keras2" | "tfjs";

interface Row {
  readonly writers: readonly Writer[];
  /** What a layer of theirs does. It completes "Layer x comes from Keras 2, where it ...". */
  readonly does: string;
  /** Keras 3 gives the same results wherever they give any, so a .keras file can hold the layer. */
  readonly isPortable?: boolean;
}

const BOTH = ["keras2", "tfjs"] as const;

export const DIFFERENCES = {
  legacyHardSigmoid: { writers: BOTH, does: "means a slope of 0.2 by hard_sigmoid" },
  gruResetsBefore: { writers: BOTH, does: "resets before the product, unless told otherwise" },
  refusesNegativeIds: { writers: BOTH, does: "refuses negative ids", isPortable: true },
  mergesMasksByAll: { writers: BOTH, does: "masks a step that any of its inputs masks" },
  seesMaskBesideState: { writers: BOTH, does: "uses its sequence's mask beside an initial state" },
  keepsConsumedMasks: { writers: BOTH, does: "leaves its inputs' masks for later layers" },
  attendsWhenAllMasked: { writers: BOTH, does: "attends to every step if all are masked" },
  upsamplesFromCorners: { writers: ["tfjs"], does: "interpolates without half-pixel centres" },
  poolsMaskedSteps: { writers: ["tfjs"], does: "averages masked steps too" },
} as const satisfies Record<string, Row>;

export type Difference = keyof typeof DIFFERENCES;

export const differs = (writer: Writer, difference: Difference): boolean =>
  (DIFFERENCES[difference] as Row).writers.includes(writer);
