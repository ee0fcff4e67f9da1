import { convolutionRules } from "./convolution.ts";
import { identityRules } from "./identity.ts";
import { poolRules } from "./pool.ts";
import { productRules } from "./product.ts";
import { opTable, type Rule } from "./rule.ts";

export const RULES: ReadonlyMap<string, Rule> = opTable(
  convolutionRules,
  poolRules,
  productRules,
  identityRules,
);
