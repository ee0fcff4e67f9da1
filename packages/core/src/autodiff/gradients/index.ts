import { opTable } from "../../rules/rule.ts";
import type { Gradient, GradientTable } from "../gradient.ts";
import { binaryGradients } from "./binary.ts";
import { colorGradients } from "./color.ts";
import { controlFlowGradients } from "./control-flow.ts";
import { imageGradients } from "./images.ts";
import { linalgGradients } from "./linalg.ts";
import { movementGradients } from "./movement.ts";
import { normalizationGradients } from "./normalization.ts";
import { productGradients } from "./products.ts";
import { rareGradients } from "./rare.ts";
import { reductionGradients } from "./reductions.ts";
import { spectralGradients } from "./spectral.ts";
import { unaryGradients } from "./unary.ts";
import { windowGradients } from "./windows.ts";

let table: GradientTable | undefined;

/** Built on first use, so that a bundler can leave it all out of a program that never differentiates. */
export function gradientTable(): GradientTable {
  table ??= opTable<Gradient | null>(
    unaryGradients(),
    binaryGradients(),
    reductionGradients(),
    movementGradients(),
    productGradients(),
    windowGradients(),
    normalizationGradients(),
    imageGradients(),
    colorGradients(),
    spectralGradients(),
    linalgGradients(),
    controlFlowGradients(),
    rareGradients(),
  );
  return table;
}
