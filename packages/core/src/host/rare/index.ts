import type { Implementations } from "../../implementation.ts";
import { audioKernels } from "./audio.ts";
import { ctcKernels } from "./ctc.ts";
import { quantizeKernels } from "./quantize.ts";
import { raggedKernels } from "./ragged.ts";
import { sparseKernels } from "./sparse.ts";

export const kernels: Implementations = {
  ...audioKernels,
  ...ctcKernels,
  ...quantizeKernels,
  ...raggedKernels,
  ...sparseKernels,
};
