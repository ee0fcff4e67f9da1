import type { OperatorDef } from "../file/file.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { IMAGES } from "./images.ts";
import { INDEXING } from "./indexing.ts";
import { MEDIAPIPE } from "./mediapipe.ts";
import { MOVEMENT } from "./movement.ts";
import type { Translation } from "./operation.ts";
import { PRODUCTS } from "./products.ts";
import { STATE } from "./state.ts";

const BUILTIN = new Map(
  Object.entries({ ...ARITHMETIC, ...IMAGES, ...INDEXING, ...MOVEMENT, ...PRODUCTS, ...STATE }),
);
const CUSTOM = new Map(Object.entries(MEDIAPIPE));

export const translationOf = ({ op, isCustom }: OperatorDef): Translation | undefined =>
  (isCustom ? CUSTOM : BUILTIN).get(op);
