import type { OperatorDef } from "./file/file.ts";
import { ARITHMETIC } from "./ops/arithmetic.ts";
import { CONTROL_FLOW } from "./ops/control-flow.ts";
import { detect } from "./ops/detection.ts";
import { flex, flexOpOf, TENSORFLOW_CUSTOM } from "./ops/flex.ts";
import { IMAGES } from "./ops/images.ts";
import { INDEXING } from "./ops/indexing.ts";
import { LISTS } from "./ops/lists.ts";
import { MEDIAPIPE } from "./ops/mediapipe.ts";
import { MOVEMENT } from "./ops/movement.ts";
import type { Translation } from "./ops/operation.ts";
import { PRODUCTS } from "./ops/products.ts";
import { STATE } from "./ops/state.ts";
import { WARPING } from "./ops/warping.ts";
import { RECURRENT } from "./recurrent/ops.ts";
import { STABLEHLO } from "./stablehlo/ops.ts";

export const BUILTIN_OPS: ReadonlyMap<string, Translation> = new Map(
  [
    ARITHMETIC,
    CONTROL_FLOW,
    IMAGES,
    INDEXING,
    MOVEMENT,
    PRODUCTS,
    RECURRENT,
    STABLEHLO,
    STATE,
  ].flatMap(Object.entries),
);

export const CUSTOM_OPS: ReadonlyMap<string, Translation> = new Map(
  [LISTS, MEDIAPIPE, TENSORFLOW_CUSTOM, WARPING, { TFLite_Detection_PostProcess: detect }].flatMap(
    Object.entries,
  ),
);

export const translationOf = (operator: OperatorDef): Translation | undefined =>
  flexOpOf(operator) ? flex : (operator.isCustom ? CUSTOM_OPS : BUILTIN_OPS).get(operator.op);
