import type { Implementation } from "../dispatch/implementation.ts";
import { opTable } from "../rules/rule.ts";
import { crossDecompositions } from "./cross.ts";
import { fakeQuantizationDecompositions } from "./fake-quantization.ts";
import { localResponseDecompositions } from "./local-response.ts";
import { movementDecompositions } from "./movement.ts";
import { normalizationDecompositions } from "./normalization.ts";
import { textDecompositions } from "./text.ts";

export const DECOMPOSITIONS: ReadonlyMap<string, Implementation> = opTable<Implementation>(
  textDecompositions,
  fakeQuantizationDecompositions,
  normalizationDecompositions,
  crossDecompositions,
  movementDecompositions,
  localResponseDecompositions,
);
