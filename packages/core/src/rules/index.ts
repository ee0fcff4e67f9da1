import type { Node } from "../registry/graph.ts";
import { hasTrait } from "../registry/traits.ts";
import { type DType, isFloat } from "../tensor/dtype.ts";
import { colorRules } from "./color.ts";
import { convolutionRules } from "./convolution.ts";
import { diagonalRules } from "./diagonals.ts";
import { elementwiseRules } from "./elementwise.ts";
import { identityRules } from "./identity.ts";
import { indexingRules } from "./indexing.ts";
import { linalgRules } from "./linalg.ts";
import { poolRules } from "./pool.ts";
import { productRules } from "./product.ts";
import { randomRules } from "./random.ts";
import { rearrangingRules } from "./rearranging.ts";
import { reductionRules } from "./reduction.ts";
import { resizeRules } from "./resize.ts";
import { opTable, type Rule } from "./rule.ts";
import { searchingRules } from "./searching.ts";
import { shapeRules } from "./shapes.ts";
import { slicingRules } from "./slicing.ts";
import { sparseRules } from "./sparse.ts";
import { spectralRules } from "./spectral.ts";
import { stateRules } from "./state.ts";
import { suppressionRules } from "./suppression.ts";
import { textRules } from "./text.ts";

export const RULES: ReadonlyMap<string, Rule> = opTable(
  elementwiseRules,
  reductionRules,
  linalgRules,
  spectralRules,
  colorRules,
  suppressionRules,
  resizeRules,
  randomRules,
  sparseRules,
  textRules,
  stateRules,
  searchingRules,
  indexingRules,
  diagonalRules,
  rearrangingRules,
  slicingRules,
  shapeRules,
  convolutionRules,
  poolRules,
  productRules,
  identityRules,
);

const INFALLIBLE = [
  elementwiseRules,
  reductionRules,
  rearrangingRules,
  slicingRules,
  shapeRules,
  convolutionRules,
  poolRules,
  productRules,
];

/** Whether the op is known to accept any elements, once its rule has accepted the shapes. */
export function cannotFail({ op, attrs }: Pick<Node, "op" | "attrs">): boolean {
  const checksIntegers = (hasTrait(op, "divides") || op === "Pow") && !isFloat(attrs.T as DType);
  return (
    !checksIntegers && !hasTrait(op, "checksElements") && INFALLIBLE.some((rules) => op in rules)
  );
}
