import type { Implementations } from "../../implementation.ts";
import { audioKernels } from "./audio.ts";
import { lstmKernels } from "./block-lstm.ts";
import { csvKernels } from "./csv.ts";
import { ctcKernels } from "./ctc.ts";
import { quantizeKernels } from "./quantize.ts";
import { raggedKernels } from "./ragged.ts";
import { sparseKernels } from "./sparse.ts";

export const kernels: Implementations = {
  ...audioKernels,
  ...lstmKernels,
  ...csvKernels,
  ...ctcKernels,
  ...quantizeKernels,
  ...raggedKernels,
  ...sparseKernels,
};
