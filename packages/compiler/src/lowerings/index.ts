import { opTable } from "@tfn/core/internal";
import type { Lowering } from "../lowering.ts";
import { copyLowerings } from "./copies.ts";
import { denseLowerings } from "./dense.ts";
import { diagonalLowerings } from "./diagonals.ts";
import { indexingLowerings } from "./indexing.ts";
import { poolLowerings } from "./pool.ts";
import { searchingLowerings } from "./searching.ts";

export const LOWERINGS: ReadonlyMap<string, Lowering> = opTable<Lowering>(
  searchingLowerings,
  indexingLowerings,
  diagonalLowerings,
  copyLowerings,
  denseLowerings,
  poolLowerings,
);
