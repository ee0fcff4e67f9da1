import { opTable } from "@tfn/core/internal";
import type { Lowering } from "../lowering.ts";
import { denseLowerings } from "./dense.ts";
import { poolLowerings } from "./pool.ts";

export const LOWERINGS: ReadonlyMap<string, Lowering> = opTable<Lowering>(
  denseLowerings,
  poolLowerings,
);
