import type { Implementation } from "../implementation.ts";
import { opTable } from "../rules/rule.ts";

export const DECOMPOSITIONS: ReadonlyMap<string, Implementation> = opTable<Implementation>();
