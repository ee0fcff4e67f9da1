import type { Implementation } from "../implementation.ts";
import { opTable } from "../rules/rule.ts";
import { crossDecompositions } from "./cross.ts";
import { localResponseDecompositions } from "./local-response.ts";
import { movementDecompositions } from "./movement.ts";

export const DECOMPOSITIONS: ReadonlyMap<string, Implementation> = opTable<Implementation>(
  crossDecompositions,
  movementDecompositions,
  localResponseDecompositions,
);
