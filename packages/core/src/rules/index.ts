import { convolutionRules } from "./convolution.ts";
import { diagonalRules } from "./diagonals.ts";
import { identityRules } from "./identity.ts";
import { indexingRules } from "./indexing.ts";
import { poolRules } from "./pool.ts";
import { productRules } from "./product.ts";
import { rearrangingRules } from "./rearranging.ts";
import { opTable, type Rule } from "./rule.ts";
import { searchingRules } from "./searching.ts";
import { shapeRules } from "./shapes.ts";
import { slicingRules } from "./slicing.ts";
import { sparseRules } from "./sparse.ts";
import { stateRules } from "./state.ts";
import { textRules } from "./text.ts";

export const RULES: ReadonlyMap<string, Rule> = opTable(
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
