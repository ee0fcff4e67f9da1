/** What the built-in layers have yet to declare themselves. */
import type { LayerKind } from "../../layers/kind.ts";

const PARAMETERS: [RegExp, string][] = [
  [/^(RNN|LSTM|GRU|SimpleRNN|ConvLSTM.D|Bidirectional)$/, "sequences initialState mask training"],
  [
    /^(MultiHead|GroupedQuery)Attention$/,
    "query value key queryMask valueMask keyMask attentionMask returnAttentionScores training useCausalMask",
  ],
  [/^(Additive)?Attention$/, "inputs mask training returnAttentionScores useCausalMask"],
  [/^(Softmax|GlobalAveragePooling1D)$/, "inputs mask"],
  [/^ReversibleEmbedding$/, "inputs reverse"],
  [/Cell(s)?$/, "inputs states training"],
];

export const parametersOf = ({ parameters, className }: LayerKind<never>): readonly string[] =>
  parameters ??
  PARAMETERS.find(([pattern]) => pattern.test(className))?.[1].split(" ") ?? [
    "inputs",
    "training",
    "mask",
  ];

export const UNDECLARED_OPTIONS =
  `scoreMode boundingBoxFormat dataFormat renormClipping renormMomentum synchronized
  numConstants sparse loraAlpha loraRank groups filters kernelConstraint kernelInitializer kernelRegularizer
  gptqUnpackedColumnSize inputLength implementation vocabularyDtype alpha theta keyShape queryShape valueShape
  fillMode reverseDtype noiseShape encoding oovMethod seed vocabularySize hasInputVocabulary`.split(
    /\s+/,
  );
