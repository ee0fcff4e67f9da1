import type { Implementations } from "../../dispatch/implementation.ts";
import { audioKernels } from "./audio.ts";
import { lstmKernels } from "./block-lstm.ts";
import { csvKernels } from "./csv.ts";
import { ctcKernels } from "./ctc.ts";
import { ctcLossKernels } from "./ctc-loss.ts";
import { datasetKernels } from "./datasets.ts";
import { gammaKernels } from "./gamma.ts";
import { imageKernels } from "./images.ts";
import { linalgKernels } from "./linalg.ts";
import { loopGradientKernels } from "./loop-gradients.ts";
import { quantizeKernels } from "./quantize.ts";
import { raggedKernels } from "./ragged.ts";
import { scriptKernels } from "./scripts.ts";
import { sequenceExampleKernels } from "./sequence-example.ts";
import { serializationKernels } from "./serialization.ts";
import { setKernels } from "./sets.ts";
import { sparseKernels } from "./sparse.ts";
import { sparseMathKernels } from "./sparse-math.ts";

export const kernels: Implementations = {
  ...audioKernels,
  ...lstmKernels,
  ...csvKernels,
  ...ctcKernels,
  ...quantizeKernels,
  ...raggedKernels,
  ...sparseKernels,
  ...datasetKernels,
  ...gammaKernels,
  ...imageKernels,
  ...linalgKernels,
  ...scriptKernels,
  ...serializationKernels,
  ...setKernels,
  ...ctcLossKernels,
  ...loopGradientKernels,
  ...sequenceExampleKernels,
  ...sparseMathKernels,
};
