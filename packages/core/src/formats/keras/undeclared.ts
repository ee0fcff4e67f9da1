/** What the built-in layers have yet to declare themselves. */
export const UNDECLARED_OPTIONS =
  `scoreMode boundingBoxFormat dataFormat renormClipping renormMomentum synchronized
  numConstants sparse loraAlpha loraRank groups filters kernelConstraint kernelInitializer kernelRegularizer
  gptqUnpackedColumnSize inputLength implementation vocabularyDtype alpha theta keyShape queryShape valueShape
  fillMode reverseDtype noiseShape encoding oovMethod seed vocabularySize hasInputVocabulary`.split(
    /\s+/,
  );
