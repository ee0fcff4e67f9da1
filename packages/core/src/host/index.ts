import type { Implementation } from "../dispatch/implementation.ts";
import { opTable } from "../rules/rule.ts";
import { aliasKernels } from "./aliases.ts";
import { controlFlowKernels } from "./control-flow.ts";
import { onDemandKernels } from "./on-demand.ts";
import { randomKernels } from "./random.ts";
import { segmentKernels } from "./segments.ts";
import { setKernels } from "./sets.ts";
import { shapeKernels } from "./shapes.ts";
import { optionalKernels } from "./state/optional.ts";
import { tableKernels } from "./state/table.ts";
import { tensorArrayKernels } from "./state/tensor-array.ts";
import { tensorListKernels } from "./state/tensor-list.ts";
import { variableKernels } from "./state/variable.ts";
import { stringIndexingKernels } from "./string-indexing.ts";
import { suppressionKernels } from "./suppression.ts";
import { formatKernels } from "./text/format.ts";
import { stringKernels } from "./text/strings.ts";

export { numbersIn } from "./elements.ts";

export const HOST_KERNELS: ReadonlyMap<string, Implementation> = opTable<Implementation>(
  aliasKernels,
  onDemandKernels,
  suppressionKernels,
  randomKernels,
  stringKernels,
  formatKernels,
  tableKernels,
  optionalKernels,
  variableKernels,
  tensorArrayKernels,
  tensorListKernels,
  setKernels,
  segmentKernels,
  shapeKernels,
  stringIndexingKernels,
  controlFlowKernels,
);
