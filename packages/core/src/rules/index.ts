import { identityRules } from "./identity.ts";
import { opTable, type Rule } from "./rule.ts";

export const RULES: ReadonlyMap<string, Rule> = opTable(identityRules);
