import type { Implementation } from "../dispatch/implementation.ts";
import { opTable } from "../rules/rule.ts";
import { aliasKernels } from "./aliases.ts";
import { codecKernels } from "./codec.ts";
import { controlFlowKernels } from "./control-flow.ts";
import { onDemandKernels } from "./on-demand.ts";
import { randomKernels } from "./random.ts";
import { segmentKernels } from "./segments.ts";
import { setKernels } from "./sets.ts";
import { shapeKernels } from "./shapes.ts";
import { crossKernels } from "./sparse/cross.ts";
import { exampleKernels } from "./sparse/example.ts";
import { raggedKernels } from "./sparse/ragged.ts";
import { sparseKernels } from "./sparse/sparse.ts";
import { applyKernels } from "./state/apply.ts";
import { optionalKernels } from "./state/optional.ts";
import { tableKernels } from "./state/table.ts";
import { tensorArrayKernels } from "./state/tensor-array.ts";
import { tensorListKernels } from "./state/tensor-list.ts";
import { variableKernels } from "./state/variable.ts";
import { stringIndexingKernels } from "./string-indexing.ts";
import { suppressionKernels } from "./suppression.ts";
import { encodingKernels } from "./text/encoding.ts";
import { formatKernels } from "./text/format.ts";
import { regexKernels } from "./text/regex.ts";
import { stringKernels } from "./text/strings.ts";
import { unicodeKernels } from "./text/unicode.ts";

export { numbersIn } from "./elements.ts";

export const HOST_KERNELS: ReadonlyMap<string, Implementation> = opTable<Implementation>(
  aliasKernels,
  codecKernels,
  onDemandKernels,
  suppressionKernels,
  randomKernels,
  exampleKernels,
  crossKernels,
  raggedKernels,
  sparseKernels,
  regexKernels,
  unicodeKernels,
  stringKernels,
  encodingKernels,
  formatKernels,
  tableKernels,
  optionalKernels,
  applyKernels,
  variableKernels,
  tensorArrayKernels,
  tensorListKernels,
  setKernels,
  segmentKernels,
  shapeKernels,
  stringIndexingKernels,
  controlFlowKernels,
);
