import { type Lowering, linearLowerings } from "@tfn/compiler";
import { opTable } from "@tfn/core/internal";
import { colorLowerings } from "./color.ts";
import { copyLowerings } from "./copies.ts";
import { diagonalLowerings } from "./diagonals.ts";
import { elementwiseLowerings } from "./elementwise.ts";
import { indexingLowerings } from "./indexing.ts";
import { linalgLowerings } from "./linalg.ts";
import { poolLowerings } from "./pool.ts";
import { randomLowerings } from "./random.ts";
import { reductionLowerings } from "./reductions.ts";
import { resizeLowerings } from "./resize.ts";
import { searchingLowerings } from "./searching.ts";
import { spectralLowerings } from "./spectral.ts";
import { suppressionLowerings } from "./suppression.ts";

export const LOWERINGS: ReadonlyMap<string, Lowering> = opTable<Lowering>(
  elementwiseLowerings,
  reductionLowerings,
  linalgLowerings,
  spectralLowerings,
  colorLowerings,
  suppressionLowerings,
  resizeLowerings,
  randomLowerings,
  searchingLowerings,
  indexingLowerings,
  diagonalLowerings,
  copyLowerings,
  linearLowerings,
  poolLowerings,
);
